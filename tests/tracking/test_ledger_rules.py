"""Seeded properties of the ledger, on a synthetic site that meets every kind of mishap."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

import geoml
from geoml.apply.checks import checks_table
from tests.support import study, table

START, TRAINED, POINTS, RED = pd.Timestamp("2024-01-01"), 30, ("A", "B"), 30
MISHAPS = ["none", "none", "past red", "twice", "gap code", "future", "last year", "new zero"]


def reading(point, day):
    """Each point rests at -15, far from red and from zero."""
    return round(-15 + np.random.default_rng([ord(point), day]).normal(0, 0.05), 3)


def rows_of(point, day, value):
    return [{"time": START + pd.Timedelta(days=day), "point": point, "y": value}]


def quietly_run(config):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("geoml.report.page.write_report", lambda run: None)
        return geoml.run(config, config.parent / "runs", 1).path


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    rows = [
        row for p in POINTS for day in range(TRAINED) for row in rows_of(p, day, reading(p, day))
    ]
    keys = {"features": "lags", "learner": "auto", "split": "time", "interval": 0.9}
    roles = {"time": "time", "point": "point"}
    folder = tmp_path_factory.mktemp("site")
    return quietly_run(study(folder, pd.DataFrame(rows), roles, triggers={"red": RED}, **keys))


def survey(day, mishaps, zeroed):
    """One day's rows, and the points whose zero has been lost by then."""
    rows, zeroed = [], set(zeroed)
    for point, mishap in zip(POINTS, mishaps, strict=True):
        zeroed |= {point} if mishap == "new zero" else set()
        value = round(reading(point, day) + 15 * (point in zeroed), 3)
        when = {"future": day + 40_000, "last year": day - 366}.get(mishap, day)
        rows += rows_of(point, when, {"past red": -35, "gap code": -9999}.get(mishap, value))
        rows += rows_of(point, day, -36) if mishap == "twice" else []
    return rows, zeroed


def test_no_point_is_green_or_clear_while_something_waits_for_a_person(trained):
    class Site(RuleBasedStateMachine):
        """Beside geoml, it keeps a plain list of what should be open at each point."""

        def __init__(self):
            super().__init__()
            self.folder = Path(tempfile.mkdtemp())
            self.model = geoml.load(shutil.copytree(trained, self.folder / "run"))
            self.states = [{"day": TRAINED, "zeroed": set(), "open": set(), "given": []}]

        @rule(days=st.lists(st.tuples(*[st.sampled_from(MISHAPS)] * 2), min_size=1, max_size=3))
        def update(self, days):
            state, rows = dict(self.states[-1]), []
            for mishaps in days:
                day, was_zeroed = state["day"], state["zeroed"]
                today, state["zeroed"] = survey(day, mishaps, was_zeroed)
                rows, state["day"] = rows + today, day + 1
                for point, mishap in zip(POINTS, mishaps, strict=True):
                    matter = {"twice": "past red", "future": "misdated", "last year": "misdated"}
                    is_step = mishap == "new zero" and point not in was_zeroed
                    if mishap not in ("future", "last year"):
                        state["open"] = state["open"] - {(point, "gap code")}
                    if is_step or mishap not in ("none", "new zero"):
                        state["open"] = state["open"] | {(point, matter.get(mishap, mishap))}
            state["given"] = state["given"] + [row["y"] for row in rows]
            self.check(self.model.update(pd.DataFrame(rows)), state)

        @rule(point=st.sampled_from(POINTS))
        def acknowledge(self, point):
            state = dict(self.states[-1])
            state["open"] = state["open"] - {(point, "past red"), (point, "new zero")}
            self.check(self.model.event("acknowledge", point, by="Engineer"), state)

        @rule(point=st.sampled_from(POINTS))
        def void_what_is_held(self, point):
            state = dict(self.states[-1])
            if {(point, "misdated"), (point, "gap code")} & state["open"]:
                state["open"] = state["open"] - {(point, "misdated"), (point, "gap code")}
                self.check(self.model.event("void", point, by="Surveyor"), state)

        @precondition(lambda self: len(self.states) > 1)
        @rule()
        def undo(self):
            self.states.pop()
            self.check(self.model.undo(), self.states.pop())

        def check(self, model, state):
            self.model, self.states = model, [*self.states, state]
            status = model.status(as_of="latest").set_index("point")["status"]
            doubted = model.forecast(1, limits=RED).set_index("point")["y_beyond_limit"]
            for point, matter in state["open"]:
                assert status[point] != "green" and doubted[point], matter
                assert status[point] == "red" or matter != "past red"
            kept = checks_table(model.saved)["measured"].fillna(-9999)
            assert sorted(kept) == sorted(state["given"])

        def teardown(self):
            shutil.rmtree(self.folder)

    run_state_machine_as_test(Site, settings=settings(max_examples=8, stateful_step_count=6))


@settings(max_examples=6)
@given(days=st.lists(st.tuples(*[st.sampled_from(MISHAPS)] * 2), min_size=3, max_size=5))
def test_the_batching_of_readings_changes_nothing(trained, days):
    zeroed, surveys = set(), []
    for day, mishaps in enumerate(days, start=TRAINED):
        rows, zeroed = survey(day, mishaps, zeroed)
        surveys.append(pd.DataFrame(rows))
    with tempfile.TemporaryDirectory() as folder:
        daily, once = (geoml.load(shutil.copytree(trained, Path(folder, n))) for n in "ab")
        for rows in surveys:
            daily = daily.update(rows)
        once = once.update(pd.concat(surveys))
        pd.testing.assert_frame_equal(*(each.status(as_of="latest") for each in (daily, once)))
        pd.testing.assert_frame_equal(*(each.forecast(2, limits=RED) for each in (daily, once)))


@pytest.mark.parametrize("seed", range(4))
def test_no_test_that_the_user_gave_is_overwritten_or_dropped(tmp_path, seed):
    rng, known = np.random.default_rng(seed), table(40)
    model = geoml.load(quietly_run(study(tmp_path, known)))
    for _ in range(3):
        repeats = known.sample(rng.integers(1, 6), replace=True, random_state=rng)
        repeats = repeats.assign(y=(repeats.y * rng.normal(1, 0.05, len(repeats))).round(4))
        new = pd.concat([repeats, table(2, seed=rng.integers(1, 999))])
        known = pd.concat([known, new], ignore_index=True)
        model = model.update(known.sample(frac=1, random_state=rng) if rng.random() < 0.5 else new)
        assert sorted(model.saved.targets["y"].known.measured) == sorted(known.y)
