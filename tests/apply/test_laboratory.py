"""Which tests to run next, and design values from few tests."""

import numpy as np
import pandas as pd
import pytest

import geoml
from geoml.evaluation.bands import Band
from geoml.messages import InputError
from geoml.models.table.distance import distance_from, held_out_distances
from geoml.models.table.next_tests import Belief, most_informative
from geoml.study.records import manifest
from tests.support import ROOT, graded, invoke, planned, study, table

CEMENT = ROOT / "tests" / "faults" / "lab"
LIQUID_LIMITS = {"clay": 60, "silt": 35}
INPUTS = ["soil", "LL", "cement", "water"]


def mixes(count, seed=0):
    """Strength `y` peaks at 14 of cement and 40 of water; `cost` rises with the cement."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"soil": rng.choice(list(LIQUID_LIMITS), count)})
    frame["LL"] = frame.soil.map(LIQUID_LIMITS)
    frame[["cement", "water"]] = rng.uniform([2, 20], [20, 60], (count, 2)).round(1)
    return measured(frame)


def measured(frame):
    strength = "y = 1000 * exp(-((cement - 14) / 9) ** 2 - ((water - 40) / 25) ** 2)"
    return frame.eval(strength).eval("cost = 5 * cement + 0.1 * water").round(1)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    config = study(folder, mixes(20), {"target": ["y", "cost"]}, learner="ridge", interval=0.9)
    return geoml.load(geoml.run(config, out=folder, jobs=1).path)


def test_each_pick_removes_the_most_variance_by_a_plain_refit():
    rng = np.random.default_rng(0)
    X, candidates = rng.normal(size=(12, 2)), rng.normal(size=(25, 2))
    belief = Belief.of(X, np.exp(X[:, :1]) + 0.1 * rng.normal(size=(12, 1)), candidates)
    covariance, noise, picks = belief.covariance(np.arange(25)), belief.process.noise, []

    def left(tested):
        across = covariance[tested]
        told = across.T @ np.linalg.solve(across[:, tested] + noise * np.eye(len(tested)), across)
        return belief.slope @ (covariance - told).diagonal()

    for pick, share in most_informative([belief], 4).items():
        assert pick == min(set(range(25)) - set(picks), key=lambda k: left([*picks, k]))
        assert share == pytest.approx(1 - left([*picks, pick]) / left(picks))
        picks.append(pick)


@pytest.mark.parametrize(("goal", "sign"), [("highest", 1), ("lowest", -1)])
def test_a_batch_holds_one_of_the_best_candidates(lab, goal, sign):
    for seed in range(1, 4):
        candidates = mixes(300, seed)
        found = lab.suggest(5, candidates[INPUTS], goal, target="y")
        assert (sign * candidates.y[found.index]).max() >= (sign * candidates.y).quantile(0.97)
    assert list(found.order) == [1, 2, 3, 4, 5] and found.reason.str.contains("best so far").all()
    assert np.allclose(found.y_predicted, lab.predict(found[INPUTS]).y_predicted)


def test_limits_on_several_targets_are_met_together(lab):
    candidates = mixes(300, seed=1)
    meets = (candidates.y >= 750) & (candidates.cost <= 65)
    found = lab.suggest(5, candidates[INPUTS], limits=["y=750:", "cost=:65"])
    assert meets.mean() < 0.1 and meets[found.index].all()
    cheapest = lab.suggest(3, candidates[INPUTS], "lowest", "y=750:")
    assert candidates.cost[cheapest.index].max() < candidates.cost[candidates.y >= 750].median()
    hopeless = lab.suggest(1, candidates[INPUTS], limits=["y=900:", "cost=:20"])
    assert "No candidate is likely" in hopeless.attrs["notes"][0]


def test_ranges_keep_to_what_was_asked_and_to_the_combinations_tested(lab):
    found = lab.suggest(30, vary=["cement=10:30", "water=30,45"])
    assert found.cement.between(10, 30).all() and found.cement.max() > 20
    assert set(found.water) == {30, 45} and not found.duplicated(INPUTS).any()
    assert set(zip(found.soil, found.LL, strict=True)) == set(LIQUID_LIMITS.items())
    silt = lab.suggest(5, vary=["soil=Silt", "cement", "water=40"])
    assert silt[["soil", "LL", "water"]].drop_duplicates().values.tolist() == [["silt", 35, 40]]


def test_tested_and_repeated_candidates_are_left_out(lab):
    new = mixes(2, seed=1)
    found = lab.suggest(5, pd.concat([mixes(20), new, new], ignore_index=True)[INPUTS])
    assert sorted(found.index) == [20, 21] and "Only 2" in " ".join(found.attrs["notes"])


def test_an_untested_category_is_tried_first(lab):
    candidates = mixes(60, seed=1)[INPUTS]
    candidates.loc[:19, ["soil", "LL"]] = "peat", 200
    assert lab.suggest(1, candidates).soil.item() == "peat"


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "either --candidates"),
        ({"vary": "cement", "count": 0}, "--count"),
        ({"vary": "cement", "goal": "highest"}, "--target"),
        ({"vary": "cement", "goal": "best"}, "--goal"),
        ({"vary": "cement", "goal": "limit"}, "needs a --limit"),
        ({"vary": "cement=a:b"}, "cement=a:b"),
        ({"vary": "water=60:30"}, "ends are reversed"),
        ({"candidates": mixes(5, seed=1).assign(water=np.nan)}, "blank input"),
        ({"vary": "soil=peat"}, "no test has 'peat'"),
        ({"vary": "lime"}, "no column 'lime'"),
        ({"candidates": mixes(20)}, "tested already"),
    ],
)
def test_a_wrong_request_is_named(lab, asked, message):
    with pytest.raises(InputError, match=message):
        lab.suggest(**{"count": 3} | asked)


def test_the_filled_in_file_closes_the_loop(tmp_path, run):
    frame = mixes(12).drop(columns="cost").assign(water=lambda own: own.water.map("{}%".format))
    folder, out = (
        run(study(tmp_path, frame, learner="ridge", interval=0.9)).path,
        tmp_path / "next.csv",
    )
    command = ["suggest", folder, "--count", 4, "--vary", "cement", "--vary", "water=30%:50%"]
    assert invoke(*command, "--out", out).exit_code == 0
    first = pd.read_csv(out)
    water = first.water.str.rstrip("%").astype(float)
    assert water.between(30, 50).all()
    first.assign(y=measured(first.assign(water=water)).y).to_csv(out, index=False)
    assert invoke("update", folder, out).exit_code == 0
    assert len(geoml.load(folder).saved.targets["y"].known) == 16
    assert invoke(*command, "--out", tmp_path / "more.csv").exit_code == 0
    assert first.merge(pd.read_csv(tmp_path / "more.csv"), on=INPUTS).empty


def test_results_typed_into_a_batch_are_not_lost(tmp_path, run):
    frame = mixes(12).drop(columns="cost").assign(mix=[f"M{k}" for k in range(12)])
    folder, out = run(study(tmp_path, frame, {"id": "mix"})).path, tmp_path / "next.csv"
    command = ["suggest", folder, "--count", 3, "--vary", "cement", "--out", out]
    assert invoke(*command).exit_code == invoke(*command).exit_code == 0
    assert pd.read_csv(out)[["mix", "y"]].isna().all(axis=None)
    done = measured(pd.read_csv(out))
    done.assign(mix=["N1", "", ""]).to_csv(out, index=False)
    assert "holds new results" in invoke(*command).output and "y" in pd.read_csv(out)
    assert "names no id" in invoke("update", folder, out).output
    done.assign(mix=["N1", "N2", "N3"]).to_csv(out, index=False)
    assert "3 new measurements" in invoke("update", folder, out).output


def test_a_result_without_inputs_is_held_unless_its_test_is_known(tmp_path, run):
    frame = mixes(14).drop(columns="cost").assign(mix=[f"M{k}" for k in range(14)])
    model = geoml.load(run(study(tmp_path, frame[:12], {"id": "mix"})))
    model = model.update(frame[12:13].assign(y=np.nan))
    model = model.update(frame[12:].assign(**dict.fromkeys(INPUTS, np.nan)))
    assert "every input is blank" in " ".join(model.notes)
    assert list(model.saved.targets["y"].known.measured) == list(frame.y[:13])
    assert list(model.update(frame).saved.targets["y"].known.measured) == list(frame.y)


def permeabilities():
    frame = pd.DataFrame({"size": np.linspace(-3, 0, 24)})
    noise = np.random.default_rng(0).lognormal(0, 0.3, 24)
    return frame.assign(y=10 ** (2 * frame["size"] - 2) * noise)


@pytest.mark.parametrize("settings", [{"log_target": True}, {"learner": "auto"}])
def test_the_logarithm_serves_a_target_of_six_decades(tmp_path, run, settings):
    model = geoml.load(run(study(tmp_path, permeabilities(), interval=0.9, **settings)))
    ends = model.predict(pd.DataFrame({"size": [-2.5]}), quantile=[0.05, 0.95]).iloc[0]
    assert 2e-8 < ends["y_q0.05"] < 1e-7 < ends["y_q0.95"] < 5e-7


@pytest.mark.parametrize(
    ("y", "settings", "logged", "said"),
    [
        ("y", {"learner": "auto"}, True, "learns their logarithm"),
        ("y", {"learner": "auto", "log_target": False}, False, "predicted as 0"),
        ("y", {"learner": "gp"}, False, "predicted as 0"),
        ("y - y.min()", {"learner": "auto"}, False, "not above 0"),
        ("y ** 0.25", {"learner": "auto"}, False, None),
    ],
)
def test_auto_alone_takes_a_logarithm_unasked(tmp_path, y, settings, logged, said):
    plan = planned(study(tmp_path, permeabilities().eval(f"y = {y}"), **settings))
    assert [bool(m.recipe.log_target) for m in plan.methods["y"]] == [logged, False, False]
    assert manifest(plan)["data"]["logged"] == ["y"] * logged
    told = [str(note) for note in plan.notes if "orders of magnitude" in str(note)]
    assert [said in text for text in told] == [True] * bool(said)


def test_a_result_of_zero_is_held_where_logarithms_are_learned(tmp_path, run):
    model = geoml.load(run(study(tmp_path, permeabilities(), learner="auto")))
    model = model.update(pd.DataFrame({"size": [-2.91, -1.01], "y": [0, 1e-4]}))
    assert "it is not above 0" in " ".join(model.notes)
    assert len(model.saved.targets["y"].known) == 25


def test_suggestions_tell_the_smallest_decades_apart(tmp_path, run):
    frame = permeabilities().query("not -2.7 < size < -2.2")
    model = geoml.load(run(study(tmp_path, frame, learner="auto")))
    candidates = pd.DataFrame({"size": [-1.51, -2.01, -2.61, -2.99]})
    assert model.suggest(1, candidates, "lowest")["size"].tolist() == [-2.99]
    assert model.suggest(1, candidates, limits="3e-8:2e-7")["size"].tolist() == [-2.61]


def test_ids_that_start_again_replace_no_tests_and_a_footer_is_no_test(tmp_path, run):
    frame = mixes(24).drop(columns="cost").assign(id=[f"T{k % 20}" for k in range(24)])
    footer = pd.DataFrame({"id": ["Specification"], "y": [600]})
    config = study(tmp_path, pd.concat([frame[:20], footer]), dataset={"id": "id"})
    assert "1 rows lack an input" in " ".join(map(str, planned(config).notes))
    model = geoml.load(run(config)).update(frame[20:].assign(soil="clay", LL=61))
    assert "0 corrected; 4 held" in " ".join(model.notes)


def test_repeats_of_few_mixes_give_design_values_for_those_alone(tmp_path, run):
    tested, others = mixes(5).drop(columns="cost"), mixes(8, seed=1).drop(columns="cost")
    frame = pd.concat([tested] * 4)
    frame["y"] += np.linspace(0, 9, 20)
    model = geoml.load(run(study(tmp_path, frame, learner="ridge", interval=0.9)))
    between = tested.assign(cement=tested.cement.mean())[INPUTS]
    assert model.predict(tested, quantile=0.05)["y_q0.05"].notna().all()
    # The small errors of the repeats stay in the record, however many mixes follow.
    for each in (model, model.update(others)):
        found = each.predict(between, limits="9000", quantile=0.05)
        assert found["y_q0.05"].isna().all() and found.y_beyond_limit.all()
        assert found.y_design_reason.str.contains("too few different").all()


def test_the_names_of_the_first_ten_tests_are_no_input(tmp_path):
    pd.read_csv(CEMENT / "cement25.csv")[:10].to_csv(tmp_path / "first.csv", index=False)
    said = invoke("init", tmp_path / "first.csv", "--target", "UCS", "--out", tmp_path / "a.yaml")
    assert "Inputs: Cement (%), Water (%), Age (d)" in said.output


def test_classes_are_served_too(tmp_path, run):
    classes = {"classes": ["low", "mid", "high"]}
    model = geoml.load(run(study(tmp_path, graded(40), classes, learner="logistic")))
    candidates = graded(100, seed=1)
    found = model.suggest(4, candidates.drop(columns="y"), limits="mid")
    assert set(candidates.y[found.index]) == {"low"}
    best = model.suggest(1, candidates.drop(columns="y"), "highest").reason.item()
    assert "match or beat high" in best and int(best.split()[-1].rstrip("%")) > 50
    with pytest.raises(InputError, match="for numbers"):
        model.predict(candidates, quantile=0.05)


def test_design_values_follow_the_strength_of_the_mix(tmp_path, run):
    frame = pd.read_csv(CEMENT / "cement25.csv").rename(columns={"UCS (kPa)": "y"})
    model = geoml.load(
        run(study(tmp_path, frame, {"ignore": ["Mix"]}, learner="auto", interval=0.9))
    )
    found = model.predict(CEMENT / "design.csv", quantile=[0.05, 0.95])
    # These made-up tests come from a known law, which has these 5% values.
    assert list(found["y_q0.05"]) == pytest.approx([270, 538, 911, 2578], rel=0.2)
    assert np.allclose(found[["y_q0.05", "y_q0.95"]], found[["y_lower", "y_upper"]])
    assert not model.predict(found).columns.str.contains("_q0|design").any()


def test_a_design_value_without_support_is_blank_and_says_why(lab):
    rows = mixes(20)[INPUTS][:3].assign(cement=[10, 40, None])
    found = lab.predict(rows, quantile=0.05)
    assert list(found["y_q0.05"].notna()) == [True, False, False]
    reasons = ["", "'cement' is outside the training range", "'cement' is blank"]
    assert list(found.y_design_reason) == reasons
    assert lab.predict(rows, quantile="5%").equals(found)
    rare = lab.predict(rows, quantile=0.04)
    assert rare["y_q0.04"].isna().all() and "needs 24" in rare.y_design_reason[0]
    with pytest.raises(InputError, match=r"such as 0\.05"):
        lab.predict(rows, quantile=5)


@pytest.mark.parametrize("relative", [True, False])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_band_of_few_errors_holds_for_small_and_for_large_values(relative, sign):
    rng, inside = np.random.default_rng(0), []
    for _ in range(100):
        predicted, noise = sign * rng.uniform(200, 3000, 225), rng.normal(size=225)
        truth = predicted * np.exp(0.2 * noise) if relative else predicted + 50 * noise
        rows = pd.DataFrame({"point": "", "predicted": predicted, "measured": truth, "scale": 1.0})
        ends = Band.of_few(rows[:25]).columns(rows[25:], 0.9)
        held = rows.measured[25:].between(ends["lower"], ends["upper"])
        inside.append(held.groupby(np.abs(predicted[25:]) > 1000).mean())
    assert np.allclose(np.mean(inside, axis=0), 24 / 26, atol=0.05)


def test_intervals_widen_away_from_the_tests(lab):
    X = table(30)[["a", "b"]].to_numpy()
    near, edge, far = distance_from(X)(np.array([[0, 0], [2.5, 2.5], [30, 30]]))[:, 0]
    assert 1 < near < edge < far < 3
    assert np.allclose(held_out_distances(X, [(np.arange(30),) * 2]), distance_from(X)(X)[:, 0])
    assert (lab.saved.targets["y"].ledger.checks["scale"] > 1).all()
