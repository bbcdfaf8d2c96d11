"""Is one model better than another? Paired tests that fit the way the rows were split.

A model's test predictions pass as a data frame with the columns `seed, fold, point, row, order`
and `error`. `order` runs with time, or else with the file. For classes the error is 1 for a wrong
class and 0 for the right one. Scores are RMSE, or the share of wrong classes.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from geoml.arrays import Ints

ALPHA = 0.05
BLOCKS = 4  # few and long, so that they stay nearly independent when errors drift slowly
ENOUGH_SPLITS = 5  # fewer say too little about their own spread

Design = Literal["resampled", "blocks", "fixed", "forward"]
Test = Literal["splits", "folds", "rows", "blocks"]
Outcome = Literal["better", "worse", "cannot tell"]


@dataclass(frozen=True)
class Evidence:
    """The standard error of a difference, and the count of units that it was measured on."""

    error: float
    test: Test
    count: int


@dataclass(frozen=True)
class Comparison:
    """Two scores on common test rows, of which the lower is the better."""

    ours: float
    theirs: float
    interval: tuple[float, float]  # of the difference; infinite where the rows are too few
    evidence: Evidence
    partial: bool  # one of the two models lacks some of the other's predictions

    @property
    def difference(self) -> float:
        return self.ours - self.theirs

    @property
    def outcome(self) -> Outcome:
        if self.interval[0] <= 0 <= self.interval[1]:
            return "cannot tell"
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
    # Only a resampled split depends on the seed. Elsewhere any seeds pair with any others.
    keys = ["seed", "fold", "point", "row"] if design == "resampled" else ["fold", "point", "row"]
    pair = _common(ours, theirs, keys)
    if pair[0].empty:
        return None
    partial = len(pair[0]) < len(ours) or len(pair[1]) < len(theirs)
    scores = [_score(side.groupby(["seed", "fold"])["loss"].mean(), classes) for side in pair]

    if design == "resampled":
        evidence = _over_splits(pair, scores[0] - scores[1], rows, classes)
    elif design == "blocks":
        evidence = _over_folds(pair, scores, classes)
    else:
        evidence = _with_seed_noise(_over_test_set(pair, design == "forward", classes), scores)

    first, second = (float(score.mean()) for score in scores)
    margin = np.inf
    if evidence.count > 1:
        quantile = stdtrit(evidence.count - 1, 1 - ALPHA / 2 / comparisons)
        margin = max(quantile * evidence.error, 1e-9 * (first + second))  # rounding is no lead
    return Comparison(first, second, _interval(first, second, margin, classes), evidence, partial)


def _interval(ours: float, theirs: float, margin: float, classes: bool) -> tuple[float, float]:
    """The difference give or take a margin, which for RMSE is laid off on a log scale.

    A large RMSE varies more than a small one, so a symmetric interval round a wide lead would
    reach back to zero. With g the scores' geometric mean and r their log ratio, the difference is
    2 g sinh(r / 2), and its slope in r is their plain mean (the delta method).
    """
    if classes or not 0 < margin < np.inf:
        return ours - theirs - margin, ours - theirs + margin
    ours, theirs = np.maximum([ours, theirs], 1e-6 * (ours + theirs))
    reach = min(margin / ((ours + theirs) / 2), 100)
    ratios = np.log(ours / theirs) + np.array([-reach, reach])
    low, high = 2 * np.sqrt(ours * theirs) * np.sinh(ratios / 2)
    return float(low), float(high)


def _common(ours: pd.DataFrame, theirs: pd.DataFrame, keys: list[str]) -> list[pd.DataFrame]:
    """The predictions that both made, each with its `loss` and the number of its `case`."""
    both = pd.concat([ours, theirs], ignore_index=True)
    both["loss"] = both["error"] ** 2
    both["case"] = both.groupby(["order", "point", "row"]).ngroup()
    key = both.groupby(keys).ngroup().to_numpy()
    is_ours = np.arange(len(both)) < len(ours)
    shared = np.isin(key, key[is_ours]) & np.isin(key, key[~is_ours])
    return [both[shared & is_ours], both[shared & ~is_ours]]


def _score(mean_loss: Any, classes: bool) -> Any:
    return mean_loss if classes else np.sqrt(mean_loss)


def _over_splits(
    pair: list[pd.DataFrame], differences: pd.Series, rows: int, classes: bool
) -> Evidence:
    """The corrected resampled t-test (Nadeau & Bengio 2003).

    Splits share their rows, so the variance has a floor that no number of seeds lowers.
    """
    ours = pair[0]
    tested = len(ours) / len(differences)
    # Rows that always go together, such as a group's, are one piece of evidence at most.
    split = pd.util.hash_pandas_object(ours[["seed", "fold"]], index=False)
    count = min(len(differences), split.groupby(ours["case"]).sum().nunique())
    overlap = tested / max(rows - tested, 1)
    correction = 1 / count + overlap

    if len(differences) < ENOUGH_SPLITS:  # the rows tell how much one split's score varies
        found = _over_test_set(pair, False, classes)
        growth = np.sqrt(correction * ours["case"].nunique() / tested)
        return replace(found, error=found.error * growth)
    least = _jackknife(_cases(pair), classes) * np.sqrt(1 + overlap)  # what endless seeds leave
    return Evidence(max(differences.std() * np.sqrt(correction), least), "splits", count)


def _over_folds(pair: list[pd.DataFrame], scores: list[pd.Series], classes: bool) -> Evidence:
    """The same correction for contiguous folds, which every seed repeats."""
    ours, theirs = (score.groupby("fold").mean() for score in scores)
    count = len(ours)
    error = (ours - theirs).std() * np.sqrt(1 / count + 1 / max(count - 1, 1))
    return Evidence(max(error, _jackknife(_cases(pair), classes)), "folds", count)


def _over_test_set(pair: list[pd.DataFrame], forward: bool, classes: bool) -> Evidence:
    """One set of test rows: a t-test on its rows, or on blocks where neighbours err alike."""
    steps = _cases(pair).groupby("order").sum()  # points that are read together move together
    count = len(steps)
    gains = (steps["ours"] - steps["theirs"]) / steps["count"]
    alike = max(_autocorrelation(gains), 0)
    by_row = _jackknife(steps, classes) * np.sqrt((1 + alike) / (1 - alike))

    errors = (side.groupby("order")["error"].mean() for side in pair)
    if not forward and max(map(_autocorrelation, errors)) <= 2 / np.sqrt(count):
        return Evidence(by_row, "rows", count)
    blocks = steps.groupby(_block_numbers(count)).sum()
    # A few block means can agree by luck, so the rows set a floor under their spread.
    return Evidence(max(_jackknife(blocks, classes), by_row), "blocks", len(blocks))


def _with_seed_noise(evidence: Evidence, scores: list[pd.Series]) -> Evidence:
    """On fixed rows, seeds add doubt about a model's mean score, and never evidence."""
    seeds = [score.groupby("seed").mean() for score in scores]
    noise = sum(score.var() / len(score) for score in seeds if len(score) > 1)
    return replace(evidence, error=np.sqrt(evidence.error**2 + noise))


def _cases(pair: list[pd.DataFrame]) -> pd.DataFrame:
    """Each test row once, in order, with both models' losses averaged over seeds."""
    ours, theirs = (side.groupby(["case", "order"])["loss"].mean() for side in pair)
    return pd.DataFrame({"ours": ours, "theirs": theirs, "count": 1})


def _block_numbers(count: int) -> Ints:
    return np.arange(count) * min(BLOCKS, count) // count


def _jackknife(units: pd.DataFrame, classes: bool) -> float:
    """The standard error of the difference in score, by leaving out each unit in turn.

    For a mean this is the t-test's own standard error; for RMSE it also passes through the root.
    """
    sums = units[["ours", "theirs", "count"]].to_numpy(float)
    count, total = len(sums), sums.sum(axis=0)
    if count < 2:
        return np.inf
    rest = np.maximum(total - sums, 0)
    ours, theirs = _score(rest[:, :2] / rest[:, 2:], classes).T
    variance = (count - 1) * np.var(ours - theirs)
    if classes:  # one more win for each side, or a few wins and no loss would look certain
        variance += 2 / total[2] ** 2
    return float(np.sqrt(variance))


def _autocorrelation(values: pd.Series) -> float:
    centred = (values - values.mean()).to_numpy()
    spread = centred @ centred
    return min(float(centred[1:] @ centred[:-1] / spread), 0.99) if spread > 0 else 0.0
