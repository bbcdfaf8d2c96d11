"""The models that `auto` weighs against each other, for each kind of problem."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from geoml.arrays import Ints
from geoml.features.hst import AGEING, SEASON, WATER
from geoml.learners.base import Learner
from geoml.learners.linear import Logistic, Ridge, least_squares
from geoml.learners.portfolio.network import networks
from geoml.learners.portfolio.processes import LearnedProcess, MonotoneProcess
from geoml.learners.portfolio.transforms import (
    TargetTransform,
    as_measured,
    compressed_target,
    logged,
    logged_target,
    ranked,
    unskewed,
    unskewed_target,
)
from geoml.learners.portfolio.trees import boosting, forest
from geoml.predictors import Affine, Chain, Columns, Predictor, sum_of
from geoml.tuning.problem import Problem

LARGE = 5000  # rows, past which leaves grow with the table and the slowest members are left out
BOOSTING, NETWORKS = "gradient boosting", "BP networks"
FORESTS = ("random forest", "extra trees")

# A member is prepared once for a problem. It can then be fitted on any of the problem's rows: on
# part of them to be validated, and on all of them to predict.
Fitter = Callable[[Ints], Predictor]
Member = Callable[[Problem, int], Fitter]  # from the problem and a seed


def members_for(problem: Problem) -> dict[str, Member]:
    """The members that suit a problem, by the names under which a run reports them."""
    if problem.Y.shape[1] > 1:
        members = _for_classes(problem)
    elif problem.timed and 0 < len(problem.ageing) < problem.X.shape[1]:
        members = _for_dams(problem)
    else:
        members = _for_timed_rows(problem) if problem.timed else _for_tables(problem)
        members |= {
            "extra trees": _ensemble(_extra_trees, 100 if problem.timed else 50, 20),
            BOOSTING: _unprepared(_boosting),
        }
    slow = (BOOSTING, NETWORKS) if len(problem.X) > LARGE else ()
    return {name: member for name, member in members.items() if name not in slow}


def _for_tables(problem: Problem) -> dict[str, Member]:
    matern = (
        partial(LearnedProcess, "matern", True) if problem.monotone is None else MonotoneProcess
    )
    members = {
        "power law and Matern": _with_target(logged_target, _with_inputs(logged, matern)),
        NETWORKS: _with_inputs(as_measured, _ensemble(networks, 2, 1)),
    }
    if problem.monotone is not None:
        return members | {
            "Matern": _with_inputs(as_measured, matern),
            "Matern, unskewed": _with_target(unskewed_target, _with_inputs(unskewed, matern)),
            "ridge": _from_learner(Ridge()),
        }
    kernels = _kernels()
    return members | {
        "Gaussian": kernels["Gaussian"],
        "Laplacian and linear": _with_inputs(
            as_measured, partial(LearnedProcess, "laplacian", True)
        ),
        "Matern of the logarithm": _with_target(
            compressed_target, _with_inputs(unskewed, partial(LearnedProcess, "matern", False))
        ),
        "Laplacian on ranks": _with_target(unskewed_target, kernels["Laplacian on ranks"]),
    }


def _for_timed_rows(problem: Problem) -> dict[str, Member]:
    """The target is not transformed here, since later rows may lie beyond its training range."""
    monotone = {"Matern and linear": _with_inputs(unskewed, MonotoneProcess)}
    kernels = _kernels() if problem.monotone is None else monotone
    return {name: _prepared_per_fit(member) for name, member in kernels.items()} | {
        # An output of 0 is persistence where the target is a change, and else the mean.
        "zero": _unprepared(lambda part, _: Affine(np.zeros((part.X.shape[1], 1)))),
        "ridge": _from_learner(Ridge()),
        "random forest": _ensemble(_random_forest, 50, 15),
    }


def _for_classes(problem: Problem) -> dict[str, Member]:
    trees, kernels = 200 if len(problem.X) <= LARGE else 50, _kernels()
    return {
        "random forest": _ensemble(_random_forest, trees, 40),
        "extra trees": _ensemble(_extra_trees, trees, 40),
        "Matern and linear": kernels["Matern and linear"],
        "Laplacian on ranks": kernels["Laplacian on ranks"],
        "logistic": _from_learner(Logistic()),
    }


def _for_dams(problem: Problem) -> dict[str, Member]:
    """A kernel cannot extrapolate a trend, so each is fitted to the residuals of a linear model."""
    linear, kernels = _linear_on(np.arange(problem.X.shape[1])), _kernels()
    matern = kernels["Matern and linear"]
    members = {
        "linear": linear,
        "ageing, then Matern": _on_residuals_of(_unprepared(_ageing_part), matern),
    }
    members |= {
        f"linear, then {name}": _on_residuals_of(linear, each) for name, each in kernels.items()
    }
    classical = np.flatnonzero([name in (*WATER, *SEASON, *AGEING) for name in problem.names])
    if 0 < len(classical) < problem.X.shape[1]:
        hst = _linear_on(classical)
        members |= {"linear HST": hst, "linear HST, then Matern": _on_residuals_of(hst, matern)}
    # Trees hold a trend at its last level, which suits a dam that has stopped ageing.
    return members | {"extra trees": _ensemble(_extra_trees, 100, 20)}


def _kernels() -> dict[str, Member]:
    return {
        "Gaussian": _with_inputs(as_measured, partial(LearnedProcess, "gaussian", False)),
        "Matern and linear": _with_inputs(unskewed, partial(LearnedProcess, "matern", True)),
        "Laplacian on ranks": _with_inputs(ranked, partial(LearnedProcess, "laplacian", False)),
    }


def _forest(bagged: bool, part: Problem, trees: int, seed: int) -> Predictor:
    inputs = "sqrt" if part.Y.shape[1] > 1 else None  # tried at a split, as in scikit-learn
    leaf = 1 + len(part.X) // LARGE
    return forest(part, trees, seed, bagged, max_features=inputs, min_samples_leaf=leaf)


_extra_trees, _random_forest = partial(_forest, False), partial(_forest, True)


def _boosting(part: Problem, seed: int) -> Predictor:
    """Shallow trees on random rows and inputs, at a rate high enough for 50 trees to converge."""
    settings = {"max_depth": 4, "max_features": 0.5, "min_samples_leaf": 2}
    return boosting(part, 50, seed, rate=0.12, sample=0.7, **settings)


def _linear_on(columns: Ints) -> Member:
    return _unprepared(
        lambda part, _: Chain((Columns(columns), least_squares(part.X[:, columns], part.Y)))
    )


def _ageing_part(part: Problem, seed: int) -> Predictor:
    """The ageing terms alone of a linear fit on all inputs."""
    return Chain((Columns(part.ageing), Affine(least_squares(part.X, part.Y).weights[part.ageing])))


def _unprepared(fit: Callable[[Problem, int], Predictor]) -> Member:
    """Make a member of a function that fits a model and has nothing to prepare."""
    return lambda problem, seed: lambda rows: fit(problem.on(rows), seed)


def _from_learner(learner: Learner) -> Member:
    return _unprepared(lambda part, _: learner.solve(part).predictor)


def _ensemble(fit: Callable[[Problem, int, int], Predictor], size: int, few: int) -> Member:
    """The mean of `size` random models. On validation folds, `few` are enough."""

    def prepare(problem: Problem, seed: int) -> Fitter:
        return lambda rows: fit(
            problem.on(rows), size if len(rows) == len(problem.X) else few, seed
        )

    return prepare


def _with_inputs(transform_for: Callable[[Problem], Predictor], member: Member) -> Member:
    """The member, on transformed inputs."""

    def prepare(problem: Problem, seed: int) -> Fitter:
        transform = transform_for(problem)
        fitter = member(replace(problem, X=transform(problem.X)), seed)
        return lambda rows: Chain((transform, fitter(rows)))

    return prepare


def _with_target(transform: Callable[[Problem], TargetTransform], member: Member) -> Member:
    """The member, learning a transformed target."""

    def prepare(problem: Problem, seed: int) -> Fitter:
        forward, inverse = transform(problem)
        fitter = member(replace(problem, Y=forward(problem.Y)), seed)
        return lambda rows: Chain((fitter(rows), inverse))

    return prepare


def _prepared_per_fit(member: Member) -> Member:
    """Prepare the member again for each fit, so that it learns nothing from later rows."""
    return _unprepared(lambda part, seed: member(part, seed)(np.arange(len(part.X))))


def _on_residuals_of(first: Member, second: Member) -> Member:
    """The first member, plus the second fitted to its residuals without the ageing inputs."""

    def fit(part: Problem, seed: int) -> Predictor:
        rows = np.arange(len(part.X))
        trend = first(part, seed)(rows)
        steady, residuals = part.detrended(trend)
        return sum_of(trend, Chain((steady, second(residuals, seed)(rows))))

    return _unprepared(fit)
