"""The models that `auto` weighs against each other, for each kind of problem."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from geoml.arrays import Floats, Ints
from geoml.features.hst import AGEING, SEASON, WATER
from geoml.kernels import KernelKind
from geoml.learners.base import Learner
from geoml.learners.bp import BP
from geoml.learners.extra_trees import ExtraTrees
from geoml.learners.gradient_boosting import GradientBoosting
from geoml.learners.linear import least_squares
from geoml.learners.logistic import Logistic
from geoml.learners.portfolio.process import learn_process
from geoml.learners.portfolio.warps import as_measured, ranked, target_logarithm, unskewed
from geoml.learners.random_forest import RandomForest
from geoml.learners.ridge import Ridge
from geoml.predictors import Affine, Chain, Columns, Predictor, WeightedSum
from geoml.tuning.problem import Problem

LARGE = 5000  # rows, past which leaves grow with the table and the slowest members are left out
FOREST = "random forest"

Fit = Callable[[Problem], Predictor]


@dataclass(frozen=True)
class Member:
    fit: Fit
    rehearse: Fit  # a cheaper likeness, for the validation folds


def members_for(problem: Problem, seed: int) -> dict[str, Member]:
    if problem.Y.shape[1] > 1:
        return _for_classes(problem, seed)
    if problem.timed and 0 < len(problem.ageing) < problem.X.shape[1]:
        return _for_dams(problem, seed)
    members = _kernels(problem, seed) | _trees(problem, seed)
    if problem.timed:
        # An output of 0 is persistence where the target is a change, and else the mean.
        members["zero"] = _plain(lambda rows: Affine(np.zeros((rows.X.shape[1], 1))))
        members["ridge"] = _plain(_fit_of(Ridge()))
    elif np.ptp(problem.Y) > 0:
        members["Matern of the log target"] = _of_logarithm(problem, seed)
        if len(problem.X) <= LARGE:
            members["BP networks"] = _plain(partial(_networks, seed))
    return members


def _kernels(problem: Problem, seed: int) -> dict[str, Member]:
    return {
        "Gaussian": _process("gaussian", as_measured, problem, seed),
        "Matern and linear": _process("matern", unskewed, problem, seed, linear=True),
        "Laplacian on ranks": _process("laplacian", ranked, problem, seed),
    }


def _trees(problem: Problem, seed: int) -> dict[str, Member]:
    leaf = 1 + len(problem.X) // LARGE
    members = {"extra trees": _forest(ExtraTrees(leaf=leaf, random_state=seed), 20)}
    if len(problem.X) <= LARGE:
        boosting = GradientBoosting(
            trees=50, rate=0.12, depth=4, sample=0.7, share=0.5, leaf=2, random_state=seed
        )
        members["gradient boosting"] = _plain(_fit_of(boosting))
        members[FOREST] = _forest(RandomForest(trees=50, random_state=seed), 15)
    return members


def _for_classes(problem: Problem, seed: int) -> dict[str, Member]:
    leaf = 1 + len(problem.X) // LARGE
    trees = 400 if leaf == 1 else 100
    forest = RandomForest(task="classification", trees=trees, leaf=leaf, random_state=seed)
    return {
        FOREST: _forest(forest, 40),
        **_kernels(problem, seed),
        "logistic": _plain(_fit_of(Logistic())),
    }


def _for_dams(problem: Problem, seed: int) -> dict[str, Member]:
    """No kernel can carry a trend on, so each gets only what a linear model leaves."""
    linear, kernels = _linear_on(np.arange(problem.X.shape[1])), _kernels(problem, seed)
    matern = kernels["Matern and linear"].fit
    fits = {"linear": linear, "ageing, then Matern": _after(_ageing_part, matern)}
    fits |= {f"linear, then {name}": _after(linear, each.fit) for name, each in kernels.items()}
    classical = np.flatnonzero([name in (*WATER, *SEASON, *AGEING) for name in problem.names])
    if 0 < len(classical) < problem.X.shape[1]:
        hst = _linear_on(classical)
        fits |= {"linear HST": hst, "linear HST, then Matern": _after(hst, matern)}
    # Trees hold a trend at its last level, which suits a dam that has stopped ageing.
    trees = _forest(ExtraTrees(leaf=1 + len(problem.X) // LARGE, random_state=seed), 20)
    return {name: _plain(fit) for name, fit in fits.items()} | {"extra trees": trees}


def _plain(fit: Fit) -> Member:
    return Member(fit, fit)


def _fit_of(learner: Learner) -> Fit:
    return lambda problem: learner.solve(problem).predictor


def _forest(forest: ExtraTrees | RandomForest, few: int) -> Member:
    return Member(_fit_of(forest), _fit_of(replace(forest, trees=few)))


def _linear_on(columns: Ints) -> Fit:
    return lambda rows: Chain((Columns(columns), least_squares(rows.X[:, columns], rows.Y)))


def _process(
    kind: KernelKind,
    warp_for: Callable[[Floats], Predictor],
    problem: Problem,
    seed: int,
    linear: bool = False,
) -> Member:
    """Lengths are learned once for all folds, but in time never from the rows that judge."""
    shared = None
    if not problem.timed:
        warp = warp_for(problem.X)
        shared = warp, learn_process(kind, linear, replace(problem, X=warp(problem.X)), seed)

    def fit(rows: Problem) -> Predictor:
        warp = shared[0] if shared else warp_for(rows.X)
        rows = replace(rows, X=warp(rows.X))
        process = shared[1] if shared else learn_process(kind, linear, rows, seed)
        return Chain((warp, process.fit(rows, seed)))

    return _plain(fit)


def _of_logarithm(problem: Problem, seed: int) -> Member:
    forth, back = target_logarithm(problem.Y[:, 0])
    inner = _process("matern", unskewed, replace(problem, Y=forth(problem.Y)), seed)
    return _plain(lambda rows: Chain((inner.fit(replace(rows, Y=forth(rows.Y))), back)))


def _networks(seed: int, rows: Problem) -> Predictor:
    """A response to a mix of inputs, such as a ratio, suits a network better than a kernel."""
    warp = as_measured(rows.X)
    rows = replace(rows, X=warp(rows.X))
    pair = tuple(BP(decay=0.5, random_state=seed + k).solve(rows).predictor for k in (0, 1))
    return Chain((warp, WeightedSum(pair, (0.5, 0.5))))


def _ageing_part(rows: Problem) -> Predictor:
    return Chain((Columns(rows.ageing), Affine(least_squares(rows.X, rows.Y).weights[rows.ageing])))


def _after(fit_trend: Fit, fit: Fit) -> Fit:
    def both(rows: Problem) -> Predictor:
        trend = fit_trend(rows)
        steady = Columns(np.setdiff1d(np.arange(rows.X.shape[1]), rows.ageing))
        rest = fit(replace(rows, X=steady(rows.X), Y=rows.Y - trend(rows.X)))
        return WeightedSum((trend, Chain((steady, rest))), (1.0, 1.0))

    return both
