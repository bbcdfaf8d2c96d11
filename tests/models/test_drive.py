from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import Ridge

import geoml
from geoml import InputError
from geoml.evaluation.bands import Band
from geoml.models.drive.blending import _weights
from geoml.models.drive.rules import Surveys
from geoml.predictors import Chain
from geoml.study.final_model import tracker_of
from geoml.study.trial import run_trial
from tests.drives import drive, drive_study
from tests.monitoring import taught
from tests.support import QUICK_HHO, planned

SAID = ["predicted", "lower", "upper"]
PCA_HHO_ELM = {
    "reducer": "pca",
    "learner": {"name": "elm", "hidden": 4, "C": 10},
    "optimizer": QUICK_HHO,
}
WINDOW = {"features": {"name": "window", "before": 2, "after": 0}}


def walked(config, label=None):
    """The test predictions of one model, without the time that the others take."""
    plan = planned(config)
    label = label or plan.recipes[0].label
    trials = [t for t in plan.trials if t.method.recipe.label == label and t.purpose == "score"]
    outcomes = [run_trial(replace(trial, explain=False)) for trial in trials]
    assert [outcome.error for outcome in outcomes] == [""] * len(trials)
    rows = pd.concat(outcome.tables["predictions"] for outcome in outcomes)
    return rows[rows.part == "test"].reset_index(drop=True)


def final(config):
    plan = planned(config)
    outcome = run_trial(plan.trials[-1])
    return tracker_of(plan.trials[-1].method, outcome.model, outcome.held_out, 0.9)


def rmse(rows):
    return np.sqrt(np.mean((rows.predicted - rows.measured) ** 2))


@pytest.mark.parametrize(
    ("recipe", "ahead"),
    [({"learner": "auto"}, 1), ({"learner": "auto"}, 3), (PCA_HHO_ELM, 1), (WINDOW, 1)],
)
@pytest.mark.usefixtures("without_baselines")
def test_the_walk_is_predict_and_update_row_by_row(tmp_path, run, recipe, ahead):
    frame, test = drive(22), {"name": "walk", "test": 4}
    walk = walked(drive_study(tmp_path / "whole", frame, split=test, ahead=ahead, **recipe))
    quick = {"name": "walk", "test": 1}
    model = geoml.load(run(drive_study(tmp_path, frame[: 19 - ahead], split=quick, **recipe)))
    for ring, expected in zip(range(18, 22), walk[SAID].to_numpy(), strict=True):
        said = model.predict(frame[ring : ring + 1].drop(columns="y"))
        assert np.allclose(said[[f"y_{name}" for name in SAID]].to_numpy()[0], expected, 0, 1e-9)
        model = model.update(frame[ring + 1 - ahead : ring + 2 - ahead])
    if ahead == 1:
        assert np.allclose(pd.read_csv(model.run / "checks.csv")[SAID], walk[SAID], 0, 1e-9)


@pytest.mark.parametrize(("learner", "ahead"), [("auto", 1), ("auto", 3), ("ridge", 2)])
def test_no_later_target_changes_an_earlier_prediction(tmp_path, learner, ahead):
    frame, settings = drive(24), {"split": {"name": "walk", "test": 8}, "ahead": ahead}
    changed = frame.assign(y=frame.y + 1000 * (frame.ring >= 19))
    one, other = (
        walked(drive_study(tmp_path, each, learner=learner, **settings))[["along", *SAID]]
        for each in (frame, changed)
    )
    unaware = one.along < 19 + ahead
    assert one[unaware].equals(other[unaware])
    assert (one.predicted != other.predicted)[~unaware].all()


@pytest.mark.parametrize("ahead", [1, 3])
def test_a_learner_is_refitted_on_the_rows_far_enough_behind(tmp_path, ahead):
    frame = drive(40).assign(y=lambda rings: rings.y.mask(rings.ring % 4 == 0))
    config = drive_study(tmp_path, frame, ahead=ahead)
    linear, last = walked(config), walked(config, "last value")
    assert list(linear.along) == list(frame.dropna().ring[9:])
    for row, ring in enumerate(linear.along):
        known = frame[frame.ring <= ring - ahead].dropna()
        weights = np.linalg.lstsq(known[["a", "b"]].assign(one=1), known.y)[0]
        inputs = [*frame.loc[frame.ring == ring, ["a", "b"]].iloc[0], 1]
        assert linear.predicted[row] == pytest.approx(weights @ inputs)
        assert last.predicted[row] == pytest.approx(known.y.iloc[-1])


def test_a_swarm_searches_now_and_then_and_its_layer_is_refitted_in_between(tmp_path):
    frame = drive(35)
    models = [final(drive_study(tmp_path / "first", frame[:30], **PCA_HHO_ELM))]
    rings = final(drive_study(tmp_path, frame, learner="linear")).known
    for ring in range(30, 35):
        models.append(taught(models[-1], rings.take(np.array([ring]))))
    assert [each.model.rule.found.rows for each in models] == [30] * 5 + [35]
    found, known = models[0].model.rule.found, frame[:34]
    scores = Chain((*found.scaling, *found.reduction))(known[["a", "b"]].to_numpy())
    layer = found.settings["weights"].reshape(4, -1)
    H, mean = expit(scores @ layer[:, :-1].T + layer[:, -1]), known.y.mean()
    ridge = Ridge(alpha=1 / 10, fit_intercept=False).fit(H, known.y - mean)
    assert np.allclose(models[4].predict(models[4].known).predicted, mean + ridge.predict(H))


def test_auto_follows_the_ground_that_inputs_do_not_show(tmp_path):
    config = drive_study(tmp_path, drive(60), learner="auto", compare_with=["linear"])
    assert rmse(walked(config)) < 0.5 * rmse(walked(config, "linear"))


@pytest.mark.parametrize("sense", [1, -1])
def test_intervals_widen_with_distance_from_the_last_measurement(tmp_path, sense):
    model = final(drive_study(tmp_path, drive(25).eval(f"ring = ring * {sense}"), learner="auto"))
    rows = model.known.take(np.zeros(5, int))
    said = model.predict(replace(rows, places=sense * np.array([26.0, 27, 30, 45, 200])))
    assert (np.diff(said.scale) > 0).all() and said.scale[0] == 1
    assert (said.upper - said.lower)[3] > 1.5 * (said.upper - said.lower)[0]


def test_intervals_follow_recent_errors():
    errors = np.random.default_rng(0).normal(size=400) * np.repeat([1, 4], 200)
    record = pd.DataFrame({"predicted": 5.0, "measured": 5 + errors, "point": "", "scale": 1.0})
    record = record.assign(lower=np.nan, upper=np.nan)
    rough, calm = (Band.following(rows, False, 0.9) for rows in (record, record[::-1]))
    widths = [np.ptp([*bands.columns(record[:1], 0.9).values()]) for bands in (rough, calm)]
    assert widths == pytest.approx([3.29 * 4, 3.29 * 1.3], rel=0.3)
    lower, upper = (end[0] for end in rough.columns(record[:1], 0.9).values())
    assert [rough.chance_below(record[:1], end)[0] for end in (lower, upper)] == pytest.approx(
        [0.05, 0.95]
    )


def test_misses_widen_the_intervals_and_a_lucky_run_narrows_them_a_little():
    record = pd.DataFrame(
        {"predicted": 0.0, "measured": np.linspace(-1, 1, 40), "point": "", "scale": 1.0}
    )
    blank, lucky, missing = (
        np.ptp(Band.following(record.assign(lower=-end, upper=end), False, 0.9).scores[""])
        for end in (np.nan, 2, 0.7)
    )
    assert lucky == pytest.approx(0.75 * blank) and missing > 2 * blank


def test_weights_go_to_the_member_that_was_right_lately():
    errors = np.random.default_rng(0).normal(size=(100, 1, 4))
    errors[:50, :, 0] /= 5
    errors[50:, :, 2] /= 5
    assert _weights(errors)[2] > 0.6 and _weights(errors[::-1])[0] > 0.6


def test_the_distance_is_to_the_nearest_measurement_of_the_same_drive():
    surveys = Surveys.of(np.array(list("aaab"), object), np.array([10.0, 15, 20, 31]))
    places = np.array([[0.0], [12], [14], [20], [30]])
    assert np.allclose(surveys.distance("a")(places)[:, 0], [2, 0.4, 0.2, 0, 2])


def test_auto_keeps_to_monotone_although_the_rings_do_not(tmp_path):
    frame = drive(25).eval("y = y + 6 * sin(3 * b)")
    directions = {"a": "increasing", "b": "decreasing"}
    model = final(drive_study(tmp_path, frame, learner="auto", monotone=directions))
    for name, sign in (("a", 1), ("b", -1)):
        for place in (12.0, 26.0, 60.0):
            rows = model.known.take(np.full(200, 3))
            swept = rows.frame.assign(**{name: np.linspace(-5, 5, 200)})
            said = model.predict(replace(rows, frame=swept, places=np.full(200, place))).predicted
            assert (sign * np.diff(said) >= -1e-9).all() and np.ptp(said) > 1


def test_a_new_drive_starts_from_the_others_and_finds_its_own_level(tmp_path):
    frame = pd.concat([drive(14, seed, level) for seed, level in enumerate([0, 8, -8])])
    split = {"name": "drives", "first": 8}
    config = drive_study(tmp_path, frame, learner="auto", split=split, interval="none")
    shared, alone = walked(config), walked(config, "auto without other drives")
    assert list(shared.drive.unique()) == ["1", "2", "3"] and len(shared) == len(alone) + 3 == 24
    assert rmse(shared[shared.along > 1]) < 0.7 * rmse(alone)
    assert rmse(shared[shared.along > 4]) < 0.4 * rmse(shared[shared.along == 1])


@pytest.mark.parametrize(
    "settings",
    [{"log_target": True}, {"classes": True}, {"classes": True, "monotone": {"a": "increasing"}}],
)
def test_auto_takes_logarithms_and_classes(tmp_path, settings):
    frame, dataset, settings = drive(36), {}, dict(settings)
    if settings.pop("classes", False):
        dataset = {"classes": ["low", "high"]}
        frame["y"] = np.where(frame.a > 0, "high", "low")
    rows = walked(drive_study(tmp_path, frame, dataset, learner="auto", **settings))
    assert (rows.predicted == rows.measured).mean() > 0.8 if dataset else rmse(rows) < 2.5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dataset": {"along": None}, "ahead": 2}, "ahead is for a drive"),
        ({"dataset": {"along": None}, "split": "walk"}, "needs dataset.along"),
        ({"ahead": 10}, "leaves under 4 rings"),
        ({"split": "drives"}, "two measured drives"),
        ({"split": {"name": "ordered", "validation": 5}}, "Remove its validation"),
    ],
)
def test_settings_that_do_not_suit_are_refused(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        planned(drive_study(tmp_path, drive(), **settings))


def test_a_split_that_sees_later_rings_is_told(tmp_path):
    for split, told in (("blocks", True), ("walk", False)):
        notes = planned(drive_study(tmp_path, drive(), split=split)).notes
        assert any("later readings" in str(note) for note in notes) == told


@pytest.mark.parametrize("way", [1, -1])
def test_a_window_that_skips_rings_is_not_clear_and_their_order_does_not_matter(tmp_path, run, way):
    rings = drive(37).eval(f"ring = 100 + {way} * ring")
    split = {"name": "walk", "test": 3}
    model = geoml.load(run(drive_study(tmp_path, rings[:30], split=split, **WINDOW)))

    def answered(*rows):
        return model.predict(rings.drop(columns="y").loc[list(rows)], 1000).sort_index()

    def doubted(*rows):
        return list(answered(*rows).y_limit_reason.str.contains("do not follow on"))

    assert doubted(30, 31, 32) == [False] * 3
    assert doubted(33, 34, 35) == [True, True, False]
    pd.testing.assert_frame_equal(answered(34, 33, 32, 31, 30), answered(30, 31, 32, 33, 34))
