"""Is one model better than another, on the test rows that both predicted?

A model's test predictions pass as a data frame with the columns `seed, fold, point, row, order`
and `error`. `order` runs with time, or along the drive or the file; rows that are no evidence
apart from each other, such as a group's, share one value. Where a further
column `independent` is true, as for a table of tests, the sequence of `order` is not used.

For classes the error is 1 for a wrong class and 0 for the right one. A score is the RMSE, or the
share of wrong classes, over all of a seed's rows, averaged over seeds: as in summary.csv. A further
column `worst` may mark the rows of the class that matters most.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from geoml.evaluation.margins import (
    LEAST_RATIO,
    LOSSES,
    Margin,
    gap,
    independent_errors,
    independent_share,
    jackknife,
    t_margin,
    variance_ratio_margin,
)

ALPHA = 0.05
BLOCKS = 5  # few and long, so that they stay nearly independent when errors drift slowly
ENOUGH_SPLITS = 5  # fewer shuffled splits say too little about their own spread
# Rows count as unordered above this effective share, which is a lag-1 autocorrelation under 1/3.
UNORDERED = 0.5
ROUNDING = 1e-9  # a gap this small is no lead
WIDEST = 100  # a margin on the log of a ratio is cut here, before it overflows
# With just enough rows for significance, a test succeeds half of the time. With twice as many, it
# succeeds four times in five.
ROWS_FOR_POWER = 2

Design = Literal["resampled", "blocks", "fixed", "forward"]
Outcome = Literal["better", "worse", "mixed", "cannot tell"]


@dataclass(frozen=True)
class Comparison:
    """Two scores on the same test rows, of which the lower is the better."""

    ours: float
    theirs: float
    interval: tuple[float, float]  # of the difference; infinite where the rows are too few
    rows: int  # each counted once, however many seeds tested it
    partial: bool = False  # one of the two models lacks some of the other's predictions
    more_rows: float = 0  # the test rows to add to settle a "cannot tell", if the gap is real
    catches: int = 0  # 1 if ours clearly catches more of the worst class, and -1 if clearly fewer

    @property
    def difference(self) -> float:
        return self.ours - self.theirs

    @property
    def outcome(self) -> Outcome:
        if self.interval[0] <= 0 <= self.interval[1]:
            return "cannot tell"
        if self.difference * self.catches > 0:  # the more accurate model misses more of the worst
            return "mixed"
        return "better" if self.difference < 0 else "worse"


def compare(
    ours: pd.DataFrame,
    theirs: pd.DataFrame,
    design: Design,
    *,
    rows: int,
    classes: bool = False,
    comparisons: int = 1,
) -> Comparison | None:
    """Compare two models that were split from `rows` rows; None if they share no test row.

    The interval is one of `comparisons` that hold together with 95% confidence (Bonferroni).
    """
    pair = shared_rows(ours, theirs, design)
    if pair[0].empty:
        return None
    partial = len(pair[0]) < len(ours) or len(pair[1]) < len(theirs)
    seeds = [(side["error"] ** 2).groupby(side["seed"]).mean() for side in pair]
    seeds = [loss if classes else loss**0.5 for loss in seeds]
    first, second = (score.mean() for score in seeds)
    cases = _cases(pair, design)
    overlap = _overlap(pair[0], rows) if design in ("resampled", "blocks") else 0
    noise, alpha = _seed_noise(seeds, design, classes), ALPHA / comparisons
    independent = all("independent" in side and side["independent"].all() for side in pair)
    margins = [_drift_margin(cases, design, classes, alpha, independent)]
    for unit in _units(pair[0], cases, design, independent):
        sums = cases.groupby(unit)[LOSSES].sum()
        variance = jackknife(sums, classes) ** 2 * (1 + overlap) + noise
        margins.append(t_margin(np.sqrt(variance), len(sums), alpha))
    below = max(ROUNDING, *(margin.below for margin in margins))
    above = max(ROUNDING, *(margin.above for margin in margins))

    centre = float(gap(first, second, classes))
    ends = np.array([centre - below, centre + above])
    if not classes and np.isfinite(ends).all():
        # Two scores with geometric mean g and log ratio r differ by 2 g sinh(r / 2).
        size = np.sqrt(np.prod(np.maximum([first, second], LEAST_RATIO * (first + second))))
        ends = 2 * size * np.sinh(ends.clip(-WIDEST, WIDEST) / 2)
    shortfall = (below if centre > 0 else above) / max(abs(centre), ROUNDING**2)
    more = len(cases) * (ROWS_FOR_POWER * shortfall**2 - 1) if shortfall >= 1 else 0
    interval = float(ends[0]), float(ends[1])
    catches = _catches(*pair) if "worst" in ours and "worst" in theirs else 0
    return Comparison(float(first), float(second), interval, len(cases), partial, more, catches)


def caught(errors: pd.DataFrame) -> pd.Series:
    """For each test row of the worst class, the share of seeds in which it was predicted so."""
    worst = errors[errors["worst"]]
    return (worst["error"] == 0).groupby([worst["point"], worst["row"]]).mean()


def _catches(ours: pd.DataFrame, theirs: pd.DataFrame) -> int:
    """A one-sided sign test on the cases that one model caught more often than the other.

    It only withholds a verdict, so it asks for less evidence: five cases to none will do.
    """
    from scipy.special import bdtr

    lead = caught(ours) - caught(theirs)
    won, lost = int((lead > 0).sum()), int((lead < 0).sum())
    return int(np.sign(won - lost)) if bdtr(min(won, lost), won + lost, 0.5) < ALPHA else 0


def shared_rows(ours: pd.DataFrame, theirs: pd.DataFrame, design: Design) -> list[pd.DataFrame]:
    """Each model's predictions of the test rows that the other predicted too.

    Only a resampled split depends on the seed. Elsewhere any seeds pair with any others, on the
    rows that all of them predicted.
    """
    both = pd.concat([ours, theirs], keys=[0, 1], names=["side", None]).reset_index("side")
    if design == "resampled":
        keys, needed = ["seed", "fold", "point", "row"], 2
    else:
        keys, needed = ["fold", "point", "row"], ours["seed"].nunique() + theirs["seed"].nunique()
    shared = (both.groupby(keys)["side"].transform("size") == needed).to_numpy()
    return [ours[shared[: len(ours)]], theirs[shared[len(ours) :]]]


def _cases(pair: list[pd.DataFrame], design: Design) -> pd.DataFrame:
    """Each test row once, in order, with both models' losses and errors averaged over seeds.

    A row that more shuffled splits tested weighs more, as it does in the score.
    """
    keys = ["point", "row"] if design == "resampled" else ["fold", "point", "row"]
    ours, theirs = (
        side.assign(loss=side["error"] ** 2).groupby(keys)[["loss", "error"]].mean()
        for side in pair
    )
    splits = pd.util.hash_pandas_object(pair[0][["seed", "fold"]], index=False)
    own = pair[0].assign(splits=splits).groupby(keys)
    count = own.size() / own.size().mean()
    cases = pd.DataFrame(
        {
            "order": own["order"].first(),
            "count": count,
            "ours": ours["loss"] * count,
            "theirs": theirs["loss"] * count,
            "our_error": ours["error"],
            "their_error": theirs["error"],
            "splits": own["splits"].sum(),  # the same for rows that were always tested together
        }
    )
    cases = cases.reset_index().sort_values("order", kind="stable", ignore_index=True)
    steps = pd.factorize(cases["order"])[0]
    return cases.assign(block=steps * BLOCKS // (steps.max() + 1))


def _units(
    tested: pd.DataFrame, cases: pd.DataFrame, design: Design, independent: bool
) -> list[str]:
    """The columns of `_cases` by which rows are grouped for a t-test. Each gives one margin."""
    if design == "blocks":
        return ["order", "fold"]
    # Rows that the user chose may be in no order, and five blocks of those only waste evidence.
    runs = cases["our_error"], cases["their_error"], cases["ours"] - cases["theirs"]
    independent |= design == "fixed" and min(map(independent_share, runs)) > UNORDERED
    enough = design == "resampled" and len(tested.groupby(["seed", "fold"])) >= ENOUGH_SPLITS
    return ["order"] + ([] if independent else ["block"]) + (["splits"] if enough else [])


def _overlap(tested: pd.DataFrame, rows: int) -> float:
    """The share by which variance grows because models trained on each other's test rows.

    It is the number of test rows over that of training rows (after Nadeau & Bengio 2003).
    """
    size = tested.groupby(["seed", "fold"]).size().mean()
    return float(size / max(rows - size, 1))


def _seed_noise(seeds: list[pd.Series], design: Design, classes: bool) -> float:
    """The variance that the choice of seeds adds to the gap. Seeds only widen the interval."""
    if not classes:
        seeds = [scores / (scores.mean() or 1) for scores in seeds]
    if design == "resampled":
        seeds = [seeds[0] - seeds[1]]
    return sum(scores.var() / len(scores) for scores in seeds if len(scores) > 1)


def _drift_margin(
    cases: pd.DataFrame, design: Design, classes: bool, alpha: float, independent: bool
) -> Margin:
    """The margin from the effective sample size, which is smaller when errors are correlated."""
    if classes:
        steps = cases.groupby("order")[LOSSES].sum()
        share = independent_share((steps["ours"] - steps["theirs"]) / steps["count"])
        worth = max(len(steps) * (1 if independent else share), min(len(steps), BLOCKS))
        return t_margin(jackknife(steps, classes) * np.sqrt(len(steps) / worth), worth, alpha)
    ours, theirs = cases["our_error"], cases["their_error"]
    counts = [independent_errors(side, cases) for side in (ours, theirs)]
    if independent:
        counts = [cases["order"].nunique()] * 2
    elif design == "resampled":  # a file sorted by its target makes only the mean's errors drift
        counts = [max(counts)] * 2
    sizes = np.sqrt(ours @ ours) * np.sqrt(theirs @ theirs)
    return variance_ratio_margin(counts[0], counts[1], ours @ theirs / (sizes or 1), alpha)
