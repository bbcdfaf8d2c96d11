from functools import partial

import numpy as np
import pytest
from scipy.optimize import differential_evolution
from scipy.stats import ks_2samp

from benchmarks.functions import HALF_WIDTHS, median_best, shifted_sphere
from geoml import registry
from geoml.messages import InputError
from geoml.optimizers.base import Optimizer
from geoml.optimizers.levy import levy_steps
from geoml.tuning.driver import SearchError, minimise

every_optimizer = pytest.mark.parametrize("name", registry.names("optimizer"))
OUR_OWN = [name for name, cls in registry.components("optimizer").items() if not cls.extra]

# Ranges round the medians that the authors' algorithms give, in the order of HALF_WIDTHS.
EXPECTED = {
    "hho": [(0, 1e-90), (1e-3, 0.1), (0, 1e-12), (0, 1e-14), (50, 500)],
    "woa": [(0, 1e-70), (27, 29), (0, 1e-12), (0, 1e-14), (1000, 5000)],
    "cuckoo": [(4, 20), (200, 900), (80, 130), (4, 11), (9, 50)],
    "pso": [(0.03, 0.5), (40, 300), (30, 70), (0.04, 1.5), (0.03, 0.5)],
}


def search(name, function, dimensions=2, seed=0, **settings):
    optimizer = registry.get("optimizer", name)(**settings)
    return minimise(function, dimensions, optimizer, np.random.default_rng(seed))


def bowl(points):
    return np.sum((points - 0.4) ** 2, axis=1)


def spy_on(function):
    seen = []

    def spy(points):
        seen.extend(points.copy())
        return function(points)

    return spy, seen


@pytest.mark.parametrize("name", EXPECTED)
def test_medians_on_the_standard_functions(name):
    for function, (low, high) in zip(HALF_WIDTHS, EXPECTED[name], strict=True):
        assert low <= median_best(name, function, seeds=7) <= high, function.__name__


@pytest.mark.parametrize("name", ["gwo", "ssa", "ga", "de", "cmaes"])
def test_random_search_is_beaten_on_the_shifted_sphere(name):
    found, control = (median_best(n, shifted_sphere, 3, evaluations=3000) for n in (name, "random"))
    assert found < control / 3


def test_tpe_beats_random_search_on_a_few_settings():
    found, control = (search(name, bowl, 4, evaluations=100) for name in ("tpe", "random"))
    assert found.fitness < control.fitness / 3


def test_de_is_as_good_as_scipys():
    def scipys(seed):
        rng = np.random.default_rng(seed)
        start = rng.uniform(-1, 1, (30, 6))
        settings = {"mutation": 0.5, "recombination": 0.9, "tol": 0, "polish": False}
        settings |= {"updating": "deferred", "vectorized": True, "init": start, "rng": rng}
        box = [(-1, 1)] * 6
        return differential_evolution(
            lambda p: bowl(p.T), box, strategy="rand1bin", maxiter=60, **settings
        ).fun

    ours = [search("de", bowl, 6, seed, iterations=60).fitness for seed in range(7)]
    assert np.median(np.log10(ours)) == pytest.approx(
        np.median(np.log10([scipys(seed) for seed in range(7)])), abs=0.5
    )


def test_cmaes_starts_again_when_it_has_converged():
    spy, seen = spy_on(bowl)
    assert search("cmaes", spy, population=8, iterations=200).fitness < 1e-12
    assert bowl(np.array(seen[800:])).max() > 0.1


def test_levy_steps_are_mantegnas():
    rng = np.random.default_rng(0)
    u, v = rng.standard_normal((2, 100_000))
    assert (
        ks_2samp(levy_steps((100_000,), rng), 0.6965745 * u / np.abs(v) ** (1 / 1.5)).pvalue > 0.01
    )


@every_optimizer
@pytest.mark.parametrize("budget", [1, 7, 20, 65])
def test_a_budget_of_evaluations_is_spent_exactly(name, budget):
    spy, seen = spy_on(bowl)
    found = search(name, spy, population=20, evaluations=budget)
    assert len(seen) == found.evaluations == max(found.history) == budget
    assert found.fitness == bowl(np.array(seen)).min() == bowl(found.point[None])[0]


@pytest.mark.parametrize(
    "names, cost", [("pso woa gwo cmaes tpe random", 50), ("ssa ga de", 60), ("cuckoo", 110)]
)
def test_cost_of_iterations(names, cost):
    for name in names.split():
        assert search(name, bowl, population=10, iterations=5).evaluations == cost


def test_the_budget_that_runs_out_first_stops_the_search():
    assert search("pso", bowl, population=10, iterations=5, evaluations=999).evaluations == 50
    assert search("pso", bowl, population=10, iterations=99, evaluations=35).evaluations == 35
    assert search("pso", bowl, population=10, evaluations=2000).evaluations == 2000
    assert search("pso", bowl, population=10).evaluations == 1000


@pytest.mark.parametrize("name", ["pso", "woa"])
def test_the_schedule_follows_a_budget_of_evaluations(name):
    by_iterations = search(name, bowl, population=10, iterations=32)
    assert search(name, bowl, population=10, evaluations=320).history == by_iterations.history


@every_optimizer
def test_a_goal_stops_the_search(name):
    found = search(name, bowl, goal=0.002)
    assert found.fitness <= 0.002 < min(list(found.history.values())[:-1], default=1)
    assert found.evaluations < search(name, bowl).evaluations


@pytest.mark.parametrize("name", [*OUR_OWN, "cmaes"])
@pytest.mark.parametrize("population", [4, 20])
def test_points_stay_in_the_box_and_the_history_only_improves(name, population):
    spy, seen = spy_on(lambda points: -points.sum(axis=1))
    found = search(name, spy, population=population, iterations=30)
    assert np.abs(seen).max() <= 1
    assert np.all(np.diff(list(found.history.values())) <= 0)


@every_optimizer
def test_a_seed_decides_the_search(name):
    first, again, other = (search(name, bowl, seed=seed, iterations=9) for seed in (1, 1, 2))
    assert first.history == again.history != other.history


@every_optimizer
@pytest.mark.parametrize("bad", [np.nan, -np.inf])
def test_scores_that_are_not_finite_rank_last(name, bad):
    found = search(name, lambda points: np.where(points[:, 0] < 0, bad, bowl(points)))
    assert found.point == pytest.approx([0.4, 0.4], abs=0.05)


@every_optimizer
def test_a_candidate_that_raises_spares_its_batch(name):
    def fussy(points):
        if (points[:, 0] < 0).any():
            raise ValueError("negative")
        return bowl(points)

    assert search(name, fussy, iterations=40).point == pytest.approx([0.4, 0.4], abs=0.08)


@every_optimizer
def test_when_all_fail_one_error_gives_the_first_cause(name):
    causes = iter(range(10**6))

    def broken(points):
        raise ValueError(f"cause {next(causes)}")

    with pytest.raises(SearchError, match=r"all 50 .* ValueError: cause 0$"):
        search(name, broken, evaluations=50)
    with pytest.raises(SearchError, match="not finite"):
        search(name, lambda points: points[:, 0] * np.nan, evaluations=50)


@pytest.mark.parametrize(
    "name, setting",
    [
        (name, setting)
        for name, cls in registry.components("optimizer").items()
        for setting in registry.parameters(cls)
        if setting not in registry.parameters(Optimizer)
    ],
)
def test_each_setting_matters(name, setting):
    usual = search(name, bowl, 5, iterations=30)
    assert search(name, bowl, 5, iterations=30, **{setting: 0.7}).fitness != usual.fitness


@pytest.mark.parametrize("bounds", [(5, 1), (1, np.inf), (np.nan, 1)])
def test_bounds_must_be_finite_and_in_order(bounds):
    with pytest.raises(InputError, match="bounds of 'C'"):
        registry.get("optimizer", "hho")(bounds={"C": bounds})


@pytest.mark.parametrize(
    "default",
    [
        {"multivariate": False},
        {"constant_liar": False},
        {"n_startup_trials": 3, "n_ei_candidates": 5},
    ],
)
def test_tpe_does_not_follow_optunas_defaults(default, monkeypatch):
    samplers = pytest.importorskip("optuna").samplers
    usual = search("tpe", bowl, 3, evaluations=30)
    monkeypatch.setattr(samplers, "TPESampler", partial(samplers.TPESampler, **default))
    assert search("tpe", bowl, 3, evaluations=30).history == usual.history
