"""Which models are better over many data sets: Friedman's and Nemenyi's tests (Demsar 2006)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from geoml.evaluation.significance import ALPHA


@dataclass(frozen=True)
class RankTest:
    """The tests on a table of ranks, with a row for each data set and a column for each model."""

    mean_ranks: pd.Series  # by model, the best first
    statistic: float  # Friedman's chi-square; NaN for two models, which get the sign test
    p_value: float  # of "all the models are equally good"
    critical_difference: float  # two mean ranks must lie further apart than this

    def differ(self, one: str, other: str) -> bool:
        """Nemenyi's test, which counts only once the overall test has found a difference."""
        apart = abs(self.mean_ranks[one] - self.mean_ranks[other])
        return bool(self.p_value < ALPHA and apart > self.critical_difference)

    def alike(self) -> list[list[str]]:
        """The largest groups of two or more models that cannot be told apart."""
        models = list(self.mean_ranks.index)
        groups: list[list[str]] = []
        for place, model in enumerate(models):
            group = [other for other in models[place:] if not self.differ(model, other)]
            if len(group) > 1 and not (groups and group[-1] in groups[-1]):
                groups.append(group)
        return groups


def rank_test(ranks: pd.DataFrame) -> RankTest:
    """Test a table of ranks that has a row for each data set and a column for each model."""
    sets, models = ranks.shape
    untied = ranks[ranks.nunique(axis=1) > 1]
    statistic, p_value = np.nan, 1.0
    if len(untied) and models > 2:
        statistic, p_value = stats.friedmanchisquare(*ranks.to_numpy().T)
    elif len(untied):  # the chi-square would call four wins out of four significant
        p_value = stats.binomtest(int((untied.iloc[:, 0] == 1).sum()), len(untied)).pvalue
    quantile = stats.studentized_range.ppf(1 - ALPHA, models, np.inf) / np.sqrt(2)
    critical = quantile * np.sqrt(models * (models + 1) / (6 * sets))
    mean_ranks = ranks.mean().sort_values(kind="stable")
    return RankTest(mean_ranks, float(statistic), float(p_value), float(critical))
