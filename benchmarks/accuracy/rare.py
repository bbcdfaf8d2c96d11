"""What `balance` gains and costs, on real cases whose worst class has been made rare."""

from collections.abc import Iterator

import pandas as pd

from benchmarks.accuracy.scoring import finished_run
from geoml.data.load import load_dataset
from geoml.data.settings import DatasetSettings

KEPT = 3  # one in so many cases of the worst class


def measure() -> Iterator[tuple[str, pd.DataFrame]]:
    rows = {}
    for name in ("rockburst-letters", "squeezing"):
        data = load_dataset(DatasetSettings(name=name))
        ((target, classes),) = data.classes.items()
        worst = data.frame[target] == classes[-1]
        frame = data.frame[~worst | (worst.cumsum() % KEPT == 0)]
        models = [
            {"label": f"{learner}{', balanced' * balance}", "learner": learner, "balance": balance}
            for learner in ("auto", "kelm")
            for balance in (False, True)
        ]
        config = {
            "dataset": {"target": target, "classes": classes, "inputs": data.inputs},
            "split": "kfold",
            "compare_with": models[1:],
        }
        with finished_run(config | models[0], frame) as run:
            tested = run.table("predictions").query("part == 'test' and role != 'baseline'")
        for model, own in tested.groupby("model", sort=False):
            right, severe = own["predicted"] == own["measured"], own["measured"] == classes[-1]
            rows[f"{name} ({worst.sum() // KEPT} of {len(frame)}): {model}"] = {
                "accuracy": right.mean(),
                "balanced accuracy": right.groupby(own["measured"]).mean().mean(),
                "worst caught": right[severe].mean(),
                "worst not ruled out": (own["upper"][severe] == classes[-1]).mean(),
            }
    yield "Rare classes", pd.DataFrame(rows).T
