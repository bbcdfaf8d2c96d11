import numpy as np
import pytest
from sklearn.linear_model import Ridge as LibraryRidge
from sklearn.model_selection import cross_val_predict

import geoml
from geoml.learners.auto import Auto
from geoml.learners.elm import ELM
from geoml.learners.linear import Ridge
from geoml.models.held_out import refitted_outputs
from geoml.optimizers.hho import HarrisHawks
from geoml.tuning.problem import Problem, Validation, enough_folds
from tests.support import QUICK_HHO, main_rows, study, table

rng = np.random.default_rng(0)
NOISE = Problem(
    rng.normal(size=(50, 20)), rng.normal(size=(50, 1)), Validation.leaving_out(np.arange(50))
)
FOLDS = NOISE.validation.folds


def test_refits_equal_the_librarys_cross_validation():
    expected = cross_val_predict(LibraryRidge(3.0), NOISE.X, NOISE.Y[:, 0], cv=FOLDS)
    outputs = refitted_outputs(Ridge(penalty=3.0), NOISE, None, FOLDS)
    for (_, held), own in zip(FOLDS, outputs, strict=True):
        assert own[:, 0] == pytest.approx(expected[held])


def test_held_out_outputs_find_nothing_in_noise():
    hawks = HarrisHawks(population=10, iterations=60, fitness="train")
    measured = np.concatenate([NOISE.Y[held] for _, held in FOLDS])
    for outputs in (
        refitted_outputs(ELM(C=100.0), NOISE, hawks, FOLDS),
        Auto().solve(NOISE).held_out(FOLDS),
    ):
        # Chance alone explains up to a tenth of so few rows; a model that saw them, most.
        assert np.std(np.concatenate(outputs) - measured) > 0.9 * measured.std()


def test_a_large_table_is_validated_on_a_spread_of_its_folds():
    folds = Validation.leaving_out(np.arange(1500)).folds
    assert [held[0] for _, held in enough_folds(folds)] == [1, 3]
    assert len(enough_folds(folds, errors=1400)) == 5


@pytest.mark.parametrize(
    "model",
    [{"learner": "auto"}, {"learner": "elm", "optimizer": QUICK_HHO}],
    ids=["auto", "swarm"],
)
def test_test_targets_change_nothing_of_their_predictions_or_intervals(tmp_path, model):
    def tested(name, frame):
        run = geoml.run(study(tmp_path / name, frame, interval=0.9, **model), tmp_path, jobs=1)
        return main_rows(run, "predictions", part="test")

    frame = table(40)
    before = tested("before", frame)
    changed = frame["y"].isin(before["measured"])
    after = tested("after", frame.assign(y=frame["y"].mask(changed, -50 * frame["y"])))
    assert (after["measured"] < 0).all() and before["upper"].notna().all()
    said = ["predicted", "lower", "upper"]
    assert after[said].equals(before[said])
