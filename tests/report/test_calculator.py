"""The exported page, in a real browser, against `geoml predict`."""

import json
import re
from base64 import b64decode
from dataclasses import dataclass
from io import StringIO

import numpy as np
import pandas as pd
import pytest

import geoml
from geoml import registry
from geoml.learners.base import Learner
from geoml.predictors import OPERATIONS, Chain, Predictor
from geoml.report.calculator import page
from geoml.report.calculator.contents import EXPORTED, Export
from geoml.report.calculator.derived import FORMULAS, derived_inputs
from geoml.report.calculator.words import WORDS
from tests.apply.test_clear_rules import WALK, blanked, bursts, rings, settlement
from tests.browser import browser_tab
from tests.data.test_limit import TYPED, UNCLEAR
from tests.drives import drive, drive_study
from tests.support import ROOT, graded, invoke, main_rows, saved_classes, study, table

FORMAT_1 = ROOT / "tests/fixtures/format-1"
GRADES = {"classes": ["low", "mid", "high"]}
# What a user does: all goes through the page's own boxes and buttons.
USER = """
const later = setTimeout;
setTimeout = (work) => later(work);  // no pause for more typing
const byId = (id) => document.getElementById(id);
function enter(id, text) {
  byId(id).value = text;
  byId(id).dispatchEvent(new Event(byId(id).tagName === "SELECT" ? "change" : "input"));
}
async function shown(id) {
  for (let tries = 0; tries < 999 && !byId(id).children.length; tries++) {
    await new Promise((wake) => later(wake, 5));
  }
  return byId(id).innerText;
}
async function paste(text) {
  byId("pasteRows").click();
  enter("pasted", text);
  return shown("results");
}
async function saved(text) {
  const results = await paste(text);
  let file;
  URL.createObjectURL = (blob) => (file = blob);
  HTMLAnchorElement.prototype.click = () => {};
  byId("save")?.click();
  return file ? file.text() : results;
}
"""


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with browser_tab(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture
def calculator(tab, tmp_path):
    """Exports a run and opens it. Afterwards, the page must have asked for nothing."""
    file = tmp_path / "calculator.html"

    def export(run, *limits, lang="en"):
        options = [part for limit in limits for part in ("--limit", limit)]
        result = invoke(
            "export", getattr(run, "path", run), "--out", file, "--lang", lang, *options
        )
        assert result.exit_code == 0, result.output
        tab.open(file)
        tab.evaluate(USER)
        return result.output

    yield export
    assert (tab.requests(), tab.complaints()) == ([file.as_uri()], [])
    tab.evaluate("sessionStorage.clear()")


@pytest.fixture
def agrees(tab, calculator, tmp_path):
    """Asserts that pasted rows get what `geoml predict` gives them, and returns that."""

    def check(run, rows, *limits):
        text = rows if isinstance(rows, str) else rows.to_csv(sep="\t", index=False)
        (tmp_path / "new.tsv").write_text(text, "utf-8")
        written = geoml.load(run).predict(tmp_path / "new.tsv", limits).to_csv(index=False)
        calculator(run, *limits)
        csv = tab.evaluate(f"saved({json.dumps(text)})")
        expected, found = pd.read_csv(StringIO(written)), pd.read_csv(StringIO(csv))
        first = next(name for name in expected if name.endswith("_predicted"))
        expected = expected.loc[:, first:].filter(
            regex="(?<!_abnormal)(?<!_one_sided)(?<!_any_limit)$"
        )
        assert first in found, csv
        pd.testing.assert_frame_equal(
            found.loc[:, first:], expected, check_dtype=False, rtol=0, atol=1e-7
        )
        return expected

    return check


def new_rows():
    """Ordinary rows, then blank inputs, values beyond the range and an unseen category."""
    rows = table(16, seed=1).drop(columns="y").assign(note="ring")
    rows.loc[10, "a"] = rows.loc[11, ["b", "soil"]] = np.nan
    rows.loc[12, ["a", "b", "c", "soil"]] = np.nan
    rows.loc[13, "a"], rows.loc[14, "soil"], rows.loc[15, "soil"] = 9, "peat", " CLAY"
    return rows


TREES = ("random_forest", "extra_trees", "gradient_boosting", "xgboost")
# What a learner needs here, or what makes it quick.
SETTINGS = {
    "formula": {"expression": "p + q * a + tanh(b) + ln(c + 2.2)", "start": {"p": 1, "q": 1}},
    "peck": {"depth": "a + 15", "diameter": 6},
    "thresholds": {"column": "a", "cuts": [-0.5, 0.7]},
    "bp": {"hidden": 4, "iterations": 20},
    **{name: {"trees": 5} for name in TREES},
    "lightgbm": {"trees": 5, "leaf": 5},
}
LEARNERS = {n: c for n, c in registry.components("learner").items() if issubclass(c, Learner)}


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_agrees_with_predict(name, run, agrees, tmp_path):
    if LEARNERS[name].extra:
        pytest.importorskip(name)
    settings = {"learner": {"name": name, **SETTINGS.get(name, {})}, "split": "ordered"}
    if "regression" in LEARNERS[name].tasks:
        found = agrees(
            run(study(tmp_path, table(40), interval=0.9, **settings)), new_rows()[:10], "5:16"
        )
        assert found["y_p_beyond_limit"].count() > 8
    else:
        config = study(tmp_path, graded(), GRADES, interval=0.9, **settings)
        assert agrees(run(config), new_rows(), "high")["y_most_severe"].count() == 15


@pytest.mark.parametrize(("learner", "balance"), [("random_forest", False), ("kelm", True)])
def test_classes(learner, balance, run, agrees, tmp_path):
    learner = {"name": learner, **SETTINGS.get(learner, {})}
    config = study(tmp_path, graded(), GRADES, learner=learner, interval=0.9, balance=balance)
    found = agrees(run(config), new_rows(), "high")
    assert set(found["y_beyond_limit"]) == {True, False}


@pytest.mark.parametrize(
    "settings",
    [
        {"reducer": "pca", "scale": "rank", "log_target": True, "learner": "rvm"},
        {"reducer": "kpca", "trend": True, "interval": 0.8},
        {"learner": {"name": "kelm", "kernel": "laplacian"}, "interval": "none"},
        {"learner": {"name": "kelm", "kernel": "linear"}, "interval": 0.99},
        {"features": "window"},
        {"features": {"name": "rockburst", "tangential": "a", "compressive": "b", "tensile": "c"}},
        {"monotone": {"a": "increasing"}},
    ],
    ids=lambda settings: "-".join(settings),
)
def test_every_step_of_a_recipe(settings, run, agrees, tmp_path):
    agrees(run(study(tmp_path, table(70), **{"interval": 0.9} | settings)), new_rows(), "16")


@pytest.mark.parametrize("name", ["table", "classes"])
def test_models_of_format_1(name, agrees):
    agrees(FORMAT_1 / name, (FORMAT_1 / f"{name}-new.csv").read_text("utf-8-sig"))


def test_points_in_time_and_several_targets(run, agrees, tmp_path):
    def site(rows, seed, start):
        frame = table(rows, seed).eval("z = a * b")
        days = pd.date_range(start, periods=rows).strftime("%Y/%m/%d")
        return frame.assign(day=days, gauge=np.resize(["G1", "G2"], rows))

    dataset = {"target": ["y", "z"], "time": "day", "point": "gauge"}
    config = study(tmp_path, site(100, 0, "2020"), dataset, split="time", interval=0.8)
    rows = site(24, 1, "2021")
    rows.loc[4, "y"] -= 40  # which breaks the band of G1 for three readings
    rows.loc[20, "gauge"] = "G9"
    found = agrees(run(config, "features=window"), rows[::-1], "y=30", "z=:1")
    assert found["y_limit_reason"].str.contains("broken the model's band").any()


def test_an_updated_model_and_its_broken_band(run, agrees, tab, tmp_path):
    fitted = run(study(tmp_path, interval=0.9))
    assert not agrees(fitted, new_rows()[:5], "30")["y_beyond_limit"].any()
    geoml.load(fitted).update(table(12, seed=2).eval("y = y + 3"))
    assert agrees(fitted, new_rows()[:5], "30")["y_beyond_limit"].all()
    assert "Last updated on" in tab.evaluate("document.body.innerText")


def rings_ahead():
    """The next rings, with a wild measurement, a blank input, a blank place and a far one."""
    rows = drive(34, seed=1)[24:].reset_index(drop=True).astype(float)
    rows.loc[3:, "y"], rows.loc[2, "y"] = np.nan, -20
    rows.loc[4, "a"], rows.loc[5, "ring"], rows.loc[9, "ring"] = np.nan, np.nan, 400
    return rows


def test_a_drive_with_auto(run, agrees, tab, tmp_path):
    fitted = run(
        drive_study(tmp_path, drive(22), learner="auto", split={"name": "walk", "test": 3})
    )
    geoml.load(fitted).update(drive(24)[22:])
    reasons = " ".join(agrees(fitted, rings_ahead(), "60")["y_limit_reason"].dropna())
    assert all(part in reasons for part in ("position is blank", "too far", "broken"))
    # Ring 1 may begin another drive, and the page has no rings to tell that by.
    assert "not clear which drive" in tab.evaluate("paste('a\\tb\\tring\\n0\\t0\\t1')")
    tab.evaluate("enter('input-drive', NEW_DRIVE)")
    assert "nothing has been measured on this drive" in tab.evaluate("shown('results')")


def test_worse_ground_holds_at_every_setting(run, agrees, tmp_path):
    driven = rings(30, np.random.default_rng(0))
    driven.loc[22:, ["cover", "pressure"]] = 15.5, 2
    driven["y"] = (
        settlement(driven) + np.interp(driven.ring, [22, 30], [0, 18]) + np.sin(driven.ring)
    )
    ahead = pd.DataFrame({"ring": 31, "cover": 15.5, "pressure": np.linspace(1.2, 2.4, 13)})
    # A line takes no notice of the ground, and so differs from the latest ring at every setting.
    fitted = run(drive_study(tmp_path, driven, split=WALK["split"]))
    found = agrees(fitted, ahead, "30")
    assert found["y_p_beyond_limit"][:8].isna().all() and found["y_beyond_limit"][:8].all()


def test_a_latest_ring_that_cannot_be_checked(run, agrees, tmp_path):
    fitted, rows = run(drive_study(tmp_path, drive(20))), drive(22)[20:].assign(a=0.0, b=0.0)
    for given in (rows.assign(y=[-9999, None]), rows.assign(a=[None, 0], y=[22, None])):
        assert "the latest" in agrees(fitted, given, "90")["y_limit_reason"][1]


def test_blanks_and_contradicted_ratios_are_never_clear(run, agrees, tmp_path):
    rows = blanked(table(30, seed=1).drop(columns="y"), seed=0).assign(note="ring")
    assert agrees(run(study(tmp_path, interval=0.9)), rows, "90")["y_beyond_limit"].all()
    rows = bursts(6, seed=0).drop(columns="y").assign(SCF=0.4)
    found = agrees(run(study(tmp_path, bursts(60, seed=0), interval=0.9)), rows, "10")
    assert found["y_limit_reason"].str.contains("'SCF' contradicts").any()


def test_repeats_of_few_settings_clear_only_those(run, agrees, tmp_path):
    tested = pd.DataFrame({"a": [0.1, 0.2, 0.4, 0.7], "soil": ["clay", "silt"] * 2})
    frame = pd.concat([tested] * 6).assign(y=np.linspace(1, 2, 24))
    rows = pd.concat([tested, tested.assign(a=0.3)])
    found = agrees(run(study(tmp_path, frame, interval=0.9)), rows, "90")
    assert list(found["y_beyond_limit"]) == [False] * 4 + [True] * 4


def test_drives_named_by_their_chainage(run, agrees, tmp_path):
    def chainage(frame, side):
        return frame.assign(ring=[f"{side}K2+{1.5 * ring:05.1f}" for ring in frame["ring"]])

    frame = pd.concat([chainage(drive(12), "Z"), chainage(drive(12, seed=1, level=9), "Y")])
    settings = {"features": "window", "log_target": True, "split": {"name": "walk", "test": 3}}
    ahead = drive(17, seed=2)[12:].drop(columns="y")
    in_range = ahead.assign(a=ahead.a / 4, b=ahead.b / 4)
    rows = pd.concat([chainage(ahead, "Y"), chainage(in_range, "Z")])
    found = agrees(run(drive_study(tmp_path, frame, **settings)), rows, "90")
    assert set(found["y_beyond_limit"]) == {True, False}


def test_classes_along_several_drives(run, agrees, tmp_path):
    def lines(rings, names):
        frame = pd.concat(drive(rings, k).assign(line=name) for k, name in enumerate(names))
        return frame.assign(y=pd.cut(frame.y, [0, 21, 25, 99], labels=GRADES["classes"]))

    settings = {"learner": "auto", "split": {"name": "walk", "test": 3}}
    config = drive_study(tmp_path, lines(10, "AB"), GRADES | {"drive": "line"}, **settings)
    found = agrees(run(config), lines(13, "ABC").query("ring > 10").drop(columns="y"), "high")
    assert found["y_limit_reason"].str.contains("nothing has been measured").sum() == 3


@pytest.fixture
def site_run(run, tmp_path):
    frame = (
        table()
        .rename(columns={"a": "埋深 (m)", "b": "Thrust"})
        .eval("Thrust = Thrust * 300 + 1500")
    )
    frame["c"] = (20 + 3 * frame["c"]).map("{:.1f}%".format)
    return run(study(tmp_path, frame, interval=0.9))


def test_cells_as_people_write_them(site_run, agrees):
    rows = [
        "Ring log\t\t\t\t",
        'SOIL\t"埋深\n（m）"\t thrust\tc\tnote',
        "Clay\t−0.5\t1,500.5\t21%\t=1+1",
        "sand\t０．２５\t1 400\t19.5%\t",
        "-\t1e-1\t-9999\tn/a\tx",
    ]
    assert agrees(site_run, "\r\n".join(rows), "30")["y_predicted"].count() == 3
    agrees(site_run, "埋深\tThrust\tc\tsoil\n0,5\t1.500,5\t21,5%\tclay\n-0,25\t1400,25\t20%\tsand")


def test_what_is_unclear_is_refused_with_its_cause(site_run, calculator, tab):
    calculator(site_run)
    names = "埋深\tThrust\tc\tsoil\n"
    refusals = {
        names + "1\t1,500\t20%\tclay": "Row 2, column 'Thrust': '1,500' may have a decimal mark",
        names + "1\t15OO\t20%\tclay": "'15OO' is not a number",
        names + "1\t1500\t20\tclay": "may be a per cent or a fraction",
        names + "10 cm\t1500\t20%\tclay": "'10 cm' is not in m",
        names + "cm\tkN\t\t\n1\t1500\t20%\tclay": "Column '埋深' must be in m",
        names.replace("埋深", "埋深(cm)") + "1\t1500\t20%\tclay": "must be in m",
        names.replace("\tsoil", "") + "1\t1500\t20%": "lack these columns: soil",
        "1\t1500\t20%": "Copy the column names",
        "1\t1500\t20%\tclay": "were read as: 埋深 (m), Thrust, c, soil",
    }
    for text, cause in refusals.items():
        assert cause in tab.evaluate(f"paste({json.dumps(text)})")


def test_a_limit_is_read_as_the_command_reads_it(run, calculator, tab, tmp_path):
    frame = table().rename(columns={"y": "y (mm)"})
    calculator(run(study(tmp_path, frame, {"target": "y (mm)"}, interval=0.9)))
    for text in [*TYPED, *UNCLEAR[1:]]:
        tab.evaluate(f"enter('limit-0', '{text}')")
        said = tab.evaluate("paste('a\\tb\\tc\\tsoil\\n0\\t0\\t0\\tclay')")
        assert f"the limit ({TYPED[text][2]})" in said if text in TYPED else f"'{text}'" in said


def test_a_typed_case_its_curve_and_both_languages(run, calculator, tab, tmp_path):
    fitted = run(study(tmp_path, interval=0.9))
    row = pd.DataFrame({"a": [0.5], "b": [-1.0], "c": [0.0], "soil": ["clay"]})
    expected = geoml.load(fitted).predict(row).iloc[0]
    calculator(fitted, "30")
    for n, cell in enumerate(row.iloc[0]):
        tab.evaluate(f"enter('input-{n}', '{cell}')")
    text = tab.evaluate("document.body.innerText")
    rmse = main_rows(fitted, "summary", metric="rmse")["mean"][0]
    for part in (
        f"{expected.y_predicted:.2f}",
        f"{expected.y_lower:.2f} to {expected.y_upper:.2f}",
        "Clear of the limit",
        f"Trained: {table().a.min():.4g} to {table().a.max():.4g}",
        f"The RMSE is {rmse:.3g}",
        fitted.info["started"][:10],
    ):
        assert part in text
    # y rises with a and falls with b. On a screen, up is the smaller number.
    for n, slope in enumerate([-1, 1]):
        tab.evaluate(f"shown('curves').then(() => enter('varied', {n}))")
        line = tab.evaluate("document.querySelector('.line').getAttribute('d')")
        heights = np.array(re.findall(r",([\d.]+)", line), float)
        assert len(heights) > 20 and (np.sign(np.diff(heights)) == slope).all()
    tab.evaluate("enter('input-0', '40'); enter('limit-0', '500'); byId('translate').click()")
    text = tab.evaluate("shown('results')")
    assert "无法判断：“a”超出训练范围" in text and "未超限" not in text


def typed(tab, *cells):
    for n, cell in enumerate(cells):
        tab.evaluate(f"enter('input-{n}', {json.dumps(str(cell))})")


@pytest.mark.parametrize("limit", [":15", "14:17"])
def test_the_range_of_a_setting_is_where_predict_says_clear(limit, run, calculator, tab, tmp_path):
    fitted = run(study(tmp_path, interval=0.9))
    calculator(fitted, limit)
    assert ":" not in tab.evaluate("byId('limit-0').value")
    typed(tab, 0.5, "", 0, "clay")  # the input that is left blank is the one that is asked for
    said = tab.evaluate("shown('curves').then(() => byId('setting').innerText)")
    low, high = map(float, re.fullmatch(r"Clear with b at (\S+) to (\S+)\.", said).groups())
    span = table().b.min(), table().b.max()
    rows = pd.DataFrame({"a": 0.5, "b": [low, high, *np.linspace(*span, 999)], "c": 0})
    found = geoml.load(fitted).predict(rows.assign(soil="clay"), limit)
    clear = rows.b[~found["y_beyond_limit"]]
    assert {0, 1} <= set(clear.index) and len(clear) < 900
    assert (low, high) == pytest.approx((clear.min(), clear.max()), abs=np.ptp(span) / 100)
    for change, answer in [
        ("enter('limit-0', '0.1')", "No value of b in the training range keeps the case clear"),
        ("enter('limit-0', '99'); enter('input-0', '40')", "'a' is outside the training range"),
        ("enter('input-0', ''); shown('curves').then(() => enter('varied', 1))", "'a' is blank"),
    ]:
        tab.evaluate(change)
        assert answer in tab.evaluate("shown('curves')")


def test_a_phone_keeps_the_verdict_in_view_and_the_entries_over_a_reload(
    site_run, calculator, tab, tmp_path
):
    calculator(site_run, "16")
    phone = {"width": 390, "height": 400, "deviceScaleFactor": 1, "mobile": True}
    tab.call("Emulation.setDeviceMetricsOverride", **phone)
    typed(tab, "0 米", 1500, "20%", "clay")
    before = tab.evaluate("shown('results')")
    tab.open(tmp_path / "calculator.html")
    tab.evaluate(USER)
    assert tab.evaluate("shown('results')") == before
    tab.evaluate("byId('limit-0').scrollIntoView()")
    top, width, verdict = tab.evaluate(
        "[byId('glance').getBoundingClientRect().top, document.documentElement.scrollWidth, "
        "scrollY > 100 && byId('glance').innerText]"
    )
    tab.call("Emulation.clearDeviceMetricsOverride")
    assert (top, width) == (0, 390) and "Clear of the limit" in verdict


def test_every_fault_is_named_and_its_box_is_marked(site_run, calculator, tab):
    calculator(site_run, "99")
    marked = "[...document.querySelectorAll('[aria-invalid=true]')].map((box) => box.id)"
    typed(tab, "1 cm", "many", "20%", "clay")
    tab.evaluate("enter('limit-0', 'low')")
    assert tab.evaluate(marked) == ["input-0", "input-1", "limit-0"]
    typed(tab, 0, 1500)
    for limit, warned in [("12", False), ("99", True), ("at least -99", True)]:
        tab.evaluate(f"enter('limit-0', '{limit}')")
        assert ("No training row" in tab.evaluate("shown('results')")) == warned
    assert tab.evaluate(marked) == []
    said = tab.evaluate("paste('Ring,埋深,Thrust,c,soil\\nR1,x,y,20%,clay\\nR2,z,1,20%,clay')")
    assert re.findall(r"Row (\d).*'(\w)' is not", said) == [("2", "x"), ("2", "y"), ("3", "z")]
    tab.evaluate("paste('Ring,埋深,Thrust,c,soil\\nR1,0,1500,20%,clay')")
    assert tab.evaluate("document.querySelector('td').innerText") == "R1"


def test_units_are_taken_in_any_spelling(run, calculator, tab, tmp_path):
    calculator(run(study(tmp_path, dataset={"units": {"a": "kN m", "y": "kN m"}}, interval=0.9)))
    for unit, same in {
        "kN·m": True,
        "kN.m": True,
        "千牛·米": True,
        "kN m": True,
        "kN/m": False,
    }.items():
        typed(tab, f"1 {unit}", 0, 0, "clay")
        tab.evaluate(f"enter('limit-0', '30 {unit}')")
        assert tab.evaluate("shown('results')").count("is not in kN m") == (0 if same else 2)


def test_derived_inputs_are_worked_out(run, calculator, tab, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform([20, 80, 4], [60, 160, 12], (60, 3)), columns=["p", "q", "t"])
    frame = frame.eval("SCF = p / q\nB = (q - t) / (q + t)\nother = sin(p)").round(2)
    assert derived_inputs(frame) == {
        "SCF": ("a / b", "p", "q"),
        "B": ("(a − b) / (a + b)", "q", "t"),
    }
    fitted = run(study(tmp_path, frame.eval("y = 9 * SCF + B + sin(q) / 9"), interval=0.9))
    row = pd.DataFrame({"p": [40], "q": 100, "t": 8, "SCF": 0.4, "B": 92 / 108, "other": 0})
    expected = geoml.load(fitted).predict(row)["y_predicted"].item()
    calculator(fitted, "9")
    typed(tab, 40, 100, 8, "", "", 0)
    assert f"{expected:.3f}" in tab.evaluate("shown('results')")
    assert tab.evaluate("byId('input-3').placeholder") == "0.4"
    found = pd.read_csv(StringIO(tab.evaluate("saved('p,q,t,other\\n40,100,8,0')")))
    assert found.loc[0, ["SCF", "y_predicted"]].tolist() == pytest.approx([0.4, expected])
    assert all(f'"{formula}"' in page.script() for formula in FORMULAS)


def test_a_chinese_calculator_has_labels_and_no_english(run, calculator, tab, tmp_path):
    labels = {"a": "埋深", "b": "推力", "c": "扭矩", "soil": "土类", "y": "等级", "clay": "黏土"}
    labels |= {"sand": "砂土", "low": "轻", "mid": "中", "high": "重"}
    config = study(tmp_path, graded(), GRADES, learner="logistic", interval=0.9, labels=labels)
    fitted = run(config)
    calculator(fitted, "high", lang="zh")
    for cells in [(0, 0, 0, "clay"), (40, "", 0, "sand"), (1.5, -1.5, 0, "sand")]:
        typed(tab, *cells)
        text = tab.evaluate("shown('curves').then(() => byId('main').innerText)")
        assert all(label in text for label in labels.values())
        assert re.findall("[a-zA-Z]+", text.replace(fitted.info["data"]["name"], "")) == []


def test_users_text_stays_text(run, calculator, agrees, tab, tmp_path):
    hostile = "</script><img src=x onerror=alert(1)><!--"
    names = {"a": hostile, "b": "__proto__", "c": "{low}$&"}
    labels = {"clay": "<b>", "sand": "=1+1"}
    frame = table().rename(columns=names).replace(labels)
    rows = new_rows().rename(columns=names).replace(labels)
    fitted = run(study(tmp_path, frame, interval=0.9))
    agrees(fitted, rows, "16")
    assert '"\'=1+1"' in tab.evaluate("saved(byId('pasted').value)")
    tab.evaluate("byId('typeRow').click(); enter('input-0', '1'); shown('curves')")
    assert all(name in tab.evaluate("document.body.innerText") for name in names.values())
    assert tab.evaluate("document.images.length + document.scripts.length") == 2


def test_the_command_says_whether_the_file_holds_training_rows(run, tmp_path):
    def exported(**settings):
        fitted = run(study(tmp_path, interval=0.9, **settings))
        said = invoke("export", fitted.path, "--out", tmp_path / "c.html").output
        text = (tmp_path / "c.html").read_text("utf-8")
        stored = [np.frombuffer(b64decode(a), "u1") for a in re.findall('"bytes": "(.*?)"', text)]
        found = [np.float64(y).tobytes() in b"".join(stored) or str(y) in text for y in table().y]
        return said, sum(found)

    said, measurements = exported()
    assert "holds no training rows" in said and measurements <= 2  # the least and the greatest
    said, measurements = exported(learner="kelm")
    assert "holds training rows (at least 60)" in said and measurements <= 2
    assert "single values" in exported(learner={"name": "extra_trees", "trees": 2})[0]


@dataclass(frozen=True)
class Secret(Predictor):
    def __call__(self, X):
        return X


def test_what_cannot_be_exported_is_refused(tmp_path):
    for name, out, cause in [
        ("lags", "c.html", "geoml forecast"),
        ("dam", "c.html", "record of earlier readings"),
        ("table", "c.csv", "end its name in .html"),
    ]:
        result = invoke("export", FORMAT_1 / name, "--out", tmp_path / out)
        assert result.exit_code == 2 and cause in result.output
    assert not list(tmp_path.iterdir())
    with pytest.raises(geoml.InputError, match="'Secret' from the plug-in"):
        Export()(Chain((Secret(),)))


def test_the_scripts_have_every_form_operation_and_word():
    script = page.script()
    predictors = {name for name, cls in saved_classes().items() if issubclass(cls, Predictor)}
    assert set(re.findall(r"^forms\.(\w+) =", script, re.M)) == predictors | set(EXPORTED)
    operations = re.search(r"OPERATIONS = \{(.*?)\n\}", script, re.S)[1]
    assert set(re.findall(r"(\w+):", operations)) == set(OPERATIONS)
    assert set(re.findall(r'(?:note\(|Refusal\(|refuse\(\w+, )"(\w+)"', script)) <= set(WORDS)
    assert [key for key in WORDS if f'"{key}"' not in script] == []
