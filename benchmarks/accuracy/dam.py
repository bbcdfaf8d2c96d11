"""The last years of the arch dam: test RMSE, and daily use with its alarms."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

import geoml
from benchmarks.accuracy.scoring import finished_run, on_training_error, study
from geoml.data.load import load_dataset
from geoml.data.settings import DatasetSettings
from geoml.tracking.alarms import find_alarms

CB2, CB3, TEST_FROM = "CB2_236_196", "CB3_195_161", "2010-01-01"
HST = {"name": "hst", "level": "Water_Level", "datum": 196}
HTT = HST | {"name": "htt", "temperature": "Tb"}
HSTT = HTT | {"name": "hstt"}
IN_DAILY_USE = {
    "hst, linear": (HST, "linear"),
    "htt, linear": (HTT, "linear"),
    "hstt, linear": (HSTT, "linear"),
    "hstt with rain, linear": (HSTT | {"rain": "Rainfall"}, "linear"),
    "htt, auto": (HTT, "auto"),
}
STEP, LEVEL = 1.0, 0.9  # mm; of the intervals


def measure() -> Iterator[tuple[str, pd.DataFrame]]:
    yield "Arch dam on htt, tested from 2010: RMSE in mm", from_the_loads()
    settings = DatasetSettings(name="arch-dam", target=(CB2, CB3))
    record = load_dataset(settings, ("Water_Level", "Tb", "Rainfall"), with_inputs=False).frame
    record = record[record["Date"] < "2013"]
    rows = {label: in_daily_use(record, *model) for label, model in IN_DAILY_USE.items()}
    yield "Arch dam, updated from 2010", pd.DataFrame(rows).T.rename_axis("Model")


def from_the_loads() -> pd.DataFrame:
    cuckoos = {"name": "cuckoo", "population": 20, "iterations": 50}
    recipe = {"features": HST, "reducer": "pca", "learner": "kelm", "optimizer": cuckoos}
    config = {
        "dataset": {"name": "arch-dam", "target": [CB2, CB3]},
        "features": HTT,
        "learner": "auto",
        "compare_with": study("PCA-CS-KELM on hst", recipe, optimizer=on_training_error(cuckoos)),
        "split": {"name": "time", "test_from": TEST_FROM},
        "seeds": 1,
        "interval": "none",
    }
    with finished_run(config) as run:
        rmse = run.table("next_reading").pivot_table("loads_alone", "model", "target", sort=False)
    ratios = (rmse / rmse.loc["linear HST"]).add_suffix(" / linear HST")
    return rmse.join(ratios)


def in_daily_use(record: pd.DataFrame, features: dict[str, Any], learner: str) -> dict[str, float]:
    """A run on the earlier years, which then predicts the later ones and is updated with them."""
    later = record[record["Date"] >= TEST_FROM]
    dataset = {"path": "dam.csv", "time": "Date", "target": [CB2, CB3]}
    config = {"dataset": dataset, "features": features, "learner": learner, "seeds": 1}
    with tempfile.TemporaryDirectory() as folder:
        record.drop(later.index).to_csv(Path(folder, "dam.csv"), index=False)
        Path(folder, "dam.yaml").write_text(yaml.safe_dump(config), "utf-8")
        model = geoml.load(geoml.run(Path(folder, "dam.yaml"), out=folder, jobs=1).path)
        at_once, updated = model.predict(later), model.update(later).saved.targets
    found, held = {}, []
    for name, target in {"CB2": CB2, "CB3": CB3}.items():
        checks = updated[target].ledger.readings.tail(later[target].count())
        found[f"{name} RMSE, never updated"] = _rms(at_once[f"{target}_predicted"] - later[target])
        found[f"{name} RMSE"] = _rms(checks["predicted"] - checks["measured"])
        held += list(checks["measured"].between(checks["lower"], checks["upper"]))
    caught, false = _alarm_shares(
        updated[CB3].ledger.readings.reset_index(drop=True), later[CB3].count()
    )
    return found | {"Coverage": np.mean(held), "CB3 steps caught": caught, "CB3 alarms": false}


def _alarm_shares(record: pd.DataFrame, tested: int) -> tuple[float, float]:
    """Of steps, up and down at each reading, that alarm at once; and of untouched readings.

    What was said of a reading does not depend on its value, so the model need not run again.
    """
    caught = []
    for last in range(len(record) - tested, len(record)):
        for step in (STEP, -STEP):
            known = record[: last + 1]
            moved = known.assign(measured=known["measured"] + step * (known.index == last))
            caught.append(find_alarms(moved, LEVEL)["raised"].iloc[-1])
    untouched = find_alarms(record, LEVEL)["raised"].tail(tested)
    return float(np.mean(caught)), float(untouched.mean())


def _rms(errors: pd.Series) -> float:
    return float(np.sqrt((errors**2).mean()))
