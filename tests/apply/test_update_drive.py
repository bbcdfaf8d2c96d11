import numpy as np
import pandas as pd
import pytest

import geoml
from geoml import InputError
from tests.drives import drive, drive_study
from tests.support import invoke

QUICK = {"split": {"name": "walk", "test": 2}}
WHOLE = drive(30)
ASKED = drive(33, seed=5)[30:].drop(columns="y")


@pytest.fixture
def trained(tmp_path, run, without_baselines):
    def train(frame, dataset=None, folder="site", **settings):
        return geoml.load(run(drive_study(tmp_path / folder, frame, dataset, **QUICK | settings)))

    return train


def checks(model):
    return pd.read_csv(model.run / "checks.csv", dtype={"point": str})


def test_the_growing_workbook_gives_each_ring_once(trained, tmp_path):
    model = trained(WHOLE[:16], learner="auto")
    before = model.predict(ASKED)
    for end in (18, 20, 20):
        WHOLE[:end].to_excel(tmp_path / "site.xlsx", index=False)
        output = invoke("update", model.run, tmp_path / "site.xlsx").output
    assert "Nothing is new" in output and list(checks(model).along) == [17, 18, 19, 20]
    assert not model.undo().predict(ASKED).equals(before)
    assert model.undo().predict(ASKED).equals(before)


def test_a_corrected_ring_leaves_no_trace(trained):
    mistyped = WHOLE[:16].assign(y=lambda rings: rings.y.mask(rings.ring == 12, 450))
    model = trained(mistyped, learner="auto").update(WHOLE[:16])
    assert "1 rows were corrected" in " ".join(model.notes)
    anew = trained(WHOLE[:16], folder="anew", learner="auto")
    pd.testing.assert_frame_equal(model.predict(ASKED), anew.predict(ASKED))


def test_a_ring_that_is_surveyed_later_is_checked_then(trained):
    model = trained(WHOLE[:16]).update(WHOLE.assign(y=WHOLE.y[:18]))
    assert list(checks(model).along) == [17, 18]
    model = model.update(WHOLE)
    assert list(checks(model).along) == list(range(17, 31))
    assert np.allclose(model.predict(ASKED).y_predicted, trained(WHOLE).predict(ASKED).y_predicted)


def test_the_log_and_the_survey_may_come_in_separate_files(trained):
    model = trained(WHOLE[:16]).update(WHOLE[16:20].drop(columns="y"))
    said = model.predict(WHOLE[17:18]).y_predicted.item()
    model.update(WHOLE.loc[[17], ["ring", "y"]])
    assert checks(model).predicted.item() == pytest.approx(said)
    with pytest.raises(InputError, match=r"no column a, b.*row 3"):
        model.update(WHOLE.loc[[19, 20], ["ring", "y"]])


@pytest.mark.parametrize("features", [None, {"name": "window", "before": 2, "after": 0}])
def test_a_ring_with_a_blank_input_is_checked_no_more_leniently_than_predict_said(
    trained, features
):
    rings = WHOLE[:23].assign(a=WHOLE.a.mask(WHOLE.ring == 22))
    model = trained(rings[:20], features=features).update(rings[20:21])
    said = model.predict(rings[21:22].drop(columns="y"))[["y_predicted", "y_lower", "y_upper"]]
    made = checks(model.undo().update(rings))[["predicted", "lower", "upper"]]
    assert made.predicted[1] == pytest.approx(said.y_predicted.item())
    assert said.y_lower.item() < made.lower[1] < made.upper[1] < said.y_upper.item()


def test_a_ring_that_was_left_out_is_still_known(trained):
    frame = WHOLE[:16].assign(a=WHOLE.a.mask(WHOLE.ring == 3))
    assert "Nothing is new" in " ".join(trained(frame, {"missing": "drop"}).update(frame).notes)


def test_a_log_is_averaged_by_ring_in_the_order_of_driving(trained):
    model = trained(WHOLE[:16])
    log = pd.concat([WHOLE[16:20].eval(f"a = a + {off}") for off in (-0.5, 0.5)])[::-1]
    said = model.predict(WHOLE[16:17]).y_predicted.item()
    assert list(checks(model.update(log)).along) == [17, 18, 19, 20]
    assert checks(model).predicted[0] == pytest.approx(said)


def test_interpolated_targets_are_not_learned(trained):
    surveys = drive(90).assign(y=lambda rings: rings.y.where(rings.ring % 5 == 1))[:86]
    frame = surveys.assign(y=surveys.y.interpolate())
    model = trained(frame[:71]).update(frame[71:81]).update(frame)
    assert list(checks(model).along) == [76, 81, 86]


def test_numbers_that_start_again_begin_a_drive_that_goes_on(trained):
    model, second = trained(WHOLE), drive(3, seed=1, level=6)
    first = model.predict(second[:1].drop(columns="y"), limits=100)
    assert "nothing has been measured on this drive" in first.y_limit_reason[0]
    for ring in range(3):
        model = model.update(second[ring : ring + 1])
    assert list(checks(model).point) == ["2"] * 3
    assert "Nothing is new" in " ".join(model.update(pd.concat([WHOLE, second])).notes)


@pytest.mark.parametrize("by", ["column", "chainage"])
def test_twin_tunnels_are_kept_apart(trained, by):
    def named(side, rings):
        if by == "column":
            return rings.assign(line=side)
        return rings.assign(ring=[f"{side[0].upper()}K1+{ring:03}" for ring in rings.ring])

    left, right = named("left", drive(12)), named("right", drive(12, seed=1, level=30))
    dataset = {"drive": "line"} if by == "column" else {}
    model = trained(pd.concat([left[:10], right[:10]]), dataset, learner="auto")
    model.update(left[10:11]).update(right[10:11]).update(left[11:])
    assert list(checks(model).point) == ["left", "right", "left"]
    assert (checks(model).measured - checks(model).predicted).abs().max() < 8


def test_a_ring_without_a_position_is_never_clear_nor_learned(trained):
    model, rows = trained(WHOLE[:20]), WHOLE[18:22].assign(ring=[21, None, 900, 22], a=0, b=0)
    reasons = model.predict(rows.drop(columns="y"), limits=100).y_limit_reason.str.partition(": ")[
        2
    ]
    assert list(reasons) == [
        "",
        "its position is blank",
        "it lies too far from any measurement",
        "",
    ]
    with pytest.raises(InputError, match="'ring' is blank in row"):
        model.update(rows[:2])
    model = model.update(rows)  # as in training, a few are left out and named
    assert "1 row(s) without a position" in " ".join(model.notes) and len(checks(model)) == 3
    with pytest.raises(InputError, match="ring"):
        model.predict(rows.drop(columns="ring"))
