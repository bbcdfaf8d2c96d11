"""The probability that any of several targets passes its limit."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from geoml.apply.assessment import Assessment
from geoml.arrays import Floats
from geoml.data.limit import Limit
from geoml.models.base import Model
from geoml.predictors import in_blocks

FEWEST_PAIRED = 30  # held-out rows that have an error in every target


def chance_beyond_any(assessments: Mapping[str, Assessment], limits: Mapping[str, Limit]) -> Floats:
    """Each target keeps its own probability; held-out rows show how their errors go together.

    With too few of those, it is the sum of the probabilities, which is never too low.
    """
    tails = np.array(
        [
            [
                assessments[name].chance_beyond(*side)
                for side in ((limit.low, np.inf), (-np.inf, limit.high))
            ]
            for name, limit in limits.items()
        ]
    )  # (targets, 2, rows)
    each = tails.sum(axis=1)
    least, most = each.max(axis=0), each.sum(axis=0).clip(max=1)
    errors = pd.concat([_errors(assessments[name].model) for name in limits], axis=1).dropna()
    if len(limits) == 1 or len(errors) < FEWEST_PAIRED:
        return most
    ranks = (errors.rank().to_numpy() - 0.5) / len(errors)  # (held-out rows, targets)

    def overlap(block: Floats) -> Floats:
        """What is left of the sum once a row that passes two limits counts once."""
        passes = (ranks < block[:, :1]) | (ranks > 1 - block[:, 1:])
        return (passes.any(axis=2).sum(axis=1) + 1e-9) / (passes.sum(axis=(1, 2)) + 1e-9)

    return (each.sum(axis=0) * in_blocks(overlap, tails.T, ranks.size)).clip(least, most)


def _errors(model: Model) -> pd.Series:
    """Held-out errors as shares of their intervals, by row."""
    if model.held_out is None or model.classes:
        return pd.Series(dtype=float)
    keys = (
        ["point", "place"] if model.one_row_a_place and "place" in model.held_out else ["position"]
    )
    held = model.held_out.drop_duplicates(keys, keep="last").set_index(keys)
    return (held["measured"] - held["predicted"]) / (held["upper"] - held["lower"] + 1e-12)
