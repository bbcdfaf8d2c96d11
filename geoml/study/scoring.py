"""A trial's predictions as the tables of a run folder."""

from typing import Any

import numpy as np
import pandas as pd

from geoml.arrays import Floats
from geoml.data.sample import Sample
from geoml.evaluation.metrics import confusion
from geoml.evaluation.summary import VALUES
from geoml.models.table.model import class_labels


def predictions_table(sample: Sample, predictions: pd.DataFrame) -> pd.DataFrame:
    positions, data = predictions["position"].to_numpy(int), sample.data
    table: dict[str, Any] = {name: predictions[name].to_numpy() for name in ("point", "part")}
    table["row"] = data.rows[positions]
    for name in VALUES:
        values = _numbers(predictions, name)
        table[name] = class_labels(values, sample.classes) if sample.classes else values
    if data.along:  # drives are walked in turn, and scored together
        table |= {"point": "", "drive": table["point"]}
        table["along"] = data.frame[data.along].to_numpy()[positions]
    if data.time:
        table["time"] = data.frame[data.time].to_numpy()[positions]
        table["horizon"] = _numbers(predictions, "horizon")
    if (np.bincount(sample.groups) > 1).any():  # the verdict counts a group's rows as one
        table["group"] = sample.groups[positions]
    extra = [name for name in predictions if name.startswith("p_") or name in ("sd", "loads_alone")]
    return pd.DataFrame(table | {name: predictions[name].to_numpy() for name in extra})


def confusion_table(sample: Sample, tested: pd.DataFrame) -> pd.DataFrame:
    classes = sample.classes
    counts = confusion(_numbers(tested, "measured"), _numbers(tested, "predicted"), len(classes))
    pairs = pd.MultiIndex.from_product([classes, classes], names=["measured", "predicted"])
    return pairs.to_frame(index=False).assign(count=counts.ravel())


def _numbers(predictions: pd.DataFrame, name: str) -> Floats:
    if name not in predictions:
        return np.full(len(predictions), np.nan)
    return predictions[name].to_numpy(float)
