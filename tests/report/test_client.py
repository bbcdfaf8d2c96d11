"""A client's report on a synthetic site: its period, its three files, and its page in a browser."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest

import geoml
from geoml import InputError
from geoml.apply.status.period import exceedances
from geoml.apply.status.point_state import PointState
from geoml.apply.status.site import site_status
from geoml.apply.status.triggers import Options
from geoml.data.instruments import Instrument
from geoml.data.series import Series
from geoml.messages import Note
from geoml.models.series.runaway import Failure
from geoml.report.status import charts
from geoml.report.status.blocks import Figures, Grid, Paragraph
from geoml.report.status.cells import Cells
from geoml.report.status.document import document
from geoml.report.status.outputs import write_status
from geoml.tracking.exceedances import Finding
from tests.browser import browser_tab
from tests.support import invoke, study

DAYS = pd.date_range("2024-01-01", periods=60)
ODD = "=1+1</script><b>"
REPORT = {
    "project": "North shaft",
    "Weather": "=Rain",
    "works": ["Dig", "Prop"],
    "checked_by": "QA",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, t = tmp_path_factory.mktemp("client"), np.arange(60.0)
    courses = {
        "P2": -0.05 * t,
        "P10": -0.4 * t,  # it exceeds amber from day 51, and would exceed red on day 76
        "back": -3 - 22.0 * (t == 52) - 30.0 * np.isin(t, [55, 56]),
        "done": -2 + 0 * t[:40],
        ODD: -0.1 * t,  # it would exceed red in 240 days
    }
    wobble = np.random.default_rng(0).integers(0, 3, 60) / 100
    frame = pd.concat(
        pd.DataFrame({"time": DAYS[: len(y)], "point": point, "y": (y + wobble[: len(y)]).round(2)})
        for point, y in courses.items()
    )
    roles = {"time": "time", "point": "point", "units": {"y": "mm"}, "interpolated": False}
    settings = {"features": "lags", "learner": "auto", "split": "time", "interval": 0.9}
    settings |= {"triggers": {"amber": 20, "red": 30}, "report": REPORT}
    settings |= {"labels": {"y": {"en": "Settlement", "zh": "沉降"}}}
    config = study(folder, frame[frame["time"] < DAYS[50]], roles, **settings)
    model = geoml.load(geoml.run(config, folder / "runs", jobs=1))
    model = model.update(frame[frame["time"] >= DAYS[50]])
    return model.event("retire", "done", by="Surveyor", note="Under the slab").run


@pytest.fixture(scope="module")
def site(run):
    return site_status(run, geoml.load(run).saved, Options(), "latest")


@pytest.fixture(scope="module")
def full_site(site):
    """The same points with places. One is given a profile, and one a time of failure."""
    states = []
    for k, own in enumerate(site.states):
        place = Instrument("", "mm", 100.0, 500_000 + 10.0 * k, 5.0 * k**2, 20.0 * k, "East wall")
        own = replace(own, instrument=place)
        if own.point == "P2":
            days, values = own.readings.days, own.readings.values
            profile = {d: Series("", days, values * (1 - abs(d - 4) / 8)) for d in (0.0, 4.0, 8.0)}
            own = replace(own, depth=4.0, profile=profile)
        if own.point == "P10":
            days = own.day + np.arange(-4.0, 0)
            times = own.day + np.array([5, 3, 9])
            failure = Failure(*times, days, times[0] - days, own.day, -0.2)
            own = replace(own, course=replace(own.course, failure=failure))
        states.append(own)
    return replace(site, states=states)


def tables(blocks, heading):
    """The rows of each table that has this column."""
    return [
        {row.cells[0]: dict(zip(block.header, row.cells, strict=True)) for row in block.rows}
        for block in blocks
        if isinstance(block, Grid) and heading in block.header
    ]


def test_the_period_has_each_points_change_and_maximum(run):
    found = geoml.load(run).status(as_of="latest", since="2024-02-19").set_index("point")
    period = found[["period_change", "period_max"]]
    assert period.loc["P10"].tolist() == pytest.approx([-4, -23.6], abs=0.03)
    assert period.loc["back"].tolist() == pytest.approx([0, -33], abs=0.03)
    assert period.loc["done"].isna().all()
    with pytest.raises(InputError, match="--since 2025-01-01 is after the day of the report"):
        geoml.load(run).status(as_of="latest", since="2025-01-01")


def test_every_spell_beyond_a_trigger_is_an_exceedance(site):
    back = next(own for own in site.states if own.point == "back")
    start = back.readings.days[0]
    spells = [(e.level, e.first - start, e.readings, round(e.value)) for e in exceedances(back, 0)]
    assert spells == [("amber", 52, 1, -25), ("red", 55, 2, -33)]
    assert [e.readings for e in exceedances(back, start + 56)] == [1]


def test_only_a_near_date_of_reaching_red_is_given(run, site):
    (actions,) = tables(document(Cells.of(run, site, None, None, "en")), "By when")
    assert list(actions) == ["back", "P10"]
    assert actions["back"]["By when"] == "Now"
    assert re.search("expected 2024-03-1[5-9]", actions["P10"]["By when"])
    assert next(own for own in site.states if own.point == ODD).reaches_red_earliest > site.today


def test_a_kinds_table_is_in_order_of_name_and_retired_points_are_not_printed(run, site):
    blocks = document(Cells.of(run, site, None, None, "en"))
    printed, retired = tables(blocks, "This change (mm)")
    assert (list(printed), list(retired)) == ([ODD, "back", "P2", "P10"], ["done"])
    assert float(printed["P10"]["Cumulative value (mm)"]) == pytest.approx(-23.6, abs=0.03)
    assert printed["P10"]["Triggers (mm)"] == "±20 / ±30"
    assert [b.rows[0].cells[0] for b in blocks if isinstance(b, Grid) and b.folded] == ["done"]


def test_places_profiles_and_failures_get_their_charts(run, full_site):
    blocks = document(Cells.of(run, full_site, None, None, "en"))
    drawn = {c.title: c for block in blocks if isinstance(block, Figures) for c in block.charts}
    plan = drawn["Plan"]
    assert np.ptp(plan.y_span) / np.ptp(plan.x_span) == pytest.approx(plan.shape)
    assert len(plan.marks) == len(drawn["Long section"].marks) == 4
    assert any(re.fullmatch(r"P2: maximum -2\.9\d mm at depth 4", title) for title in drawn)
    assert "P10: inverse velocity" in drawn
    warning = next(b.text for b in blocks if isinstance(b, Paragraph) and b.tone == "banner")
    assert "between 2024-03-03 and 2024-03-09" in warning
    assert "only if the acceleration goes on" in warning


def test_a_long_record_is_thinned_without_losing_a_peak(run, site):
    values = np.where(np.arange(5000) == 1234, -77.0, 0)
    long = replace(site.states[0], readings=Series("", np.arange(5000.0), values))
    line = charts.whole_record(Cells.of(run, site, None, None, "en"), long).lines[0]
    assert len(line.x) <= charts.MOST_DRAWN + 2
    assert (line.x[line.y.argmin()], line.y.min(), line.x[-1]) == (1234, -77, 4999)


def test_word_and_excel_hold_the_same_report_and_text_stays_text(run, full_site, tmp_path):
    files = [tmp_path / "report.docx", tmp_path / "report.xlsx"]
    write_status(Cells.of(run, full_site, None, "2024-02-01", "zh"), files)
    word = docx.Document(files[0])
    in_word = {cell.text.strip() for t in word.tables for row in t.rows for cell in row.cells}
    sheets = pd.read_excel(files[1], sheet_name=None, header=None, engine="calamine")
    in_excel = {str(cell).strip() for cell in sheets["报告"].stack()}
    for texts in in_word, in_excel:
        assert {ODD, "Under the slab", "本期最大值 (mm)", "±20 / ±30"} <= texts
        assert {"Weather =Rain", "审核 QA", "施工工况 Dig Prop"} <= {
            " ".join(t.split()) for t in texts
        }
    assert "沉降 (mm)" in {paragraph.text for paragraph in word.paragraphs}
    assert len(word.inline_shapes) == 8  # a plan, a section, a profile, 4 histories and a failure
    assert word.tables[-1]._tbl.xpath("w:tr/w:trPr/w:cantSplit")  # signatures stay on one page
    assert "period_max" in set(sheets["status"].iloc[0])


@pytest.mark.parametrize("readings", [0, 1])
def test_a_site_with_hardly_a_reading_gets_its_report(readings, run, site, tmp_path):
    own = site.states[0]
    young = PointState(own.target, "new", own.readings.take(slice(readings)), {})
    young = replace(young, instrument=Instrument(x=1, y=2)).with_findings(
        Finding("unknown", Note("?"))
    )
    files = [tmp_path / f"report.{kind}" for kind in ("html", "xlsx", "docx")]
    write_status(Cells.of(run, replace(site, states=[young]), None, "2024-02-01", "en"), files)
    assert len(docx.Document(files[2]).inline_shapes) == 1 + readings  # the plan, and a history


def test_a_drive_has_a_long_section_with_its_next_ring(tmp_path):
    rings = np.arange(1, 41)
    pressure = np.random.default_rng(0).uniform(1, 2, 40).round(2)
    frame = pd.DataFrame({"Ring": rings, "p": pressure, "y": 5 * pressure + 30 * (rings == 7)})
    settings = {"learner": "linear", "split": {"name": "walk", "test": 5}, "interval": 0.9}
    path = geoml.run(study(tmp_path, frame, {"along": "Ring"}, **settings), tmp_path, jobs=1).path
    drive = site_status(path, geoml.load(path).saved, Options({"red": ["30"]}), None)
    blocks = document(Cells.of(path, drive, None, None, "en"))
    (section,) = (chart for block in blocks if isinstance(block, Figures) for chart in block.charts)
    lines = {line.name: line for line in section.lines}
    assert lines["Readings"].y == pytest.approx(frame["y"])
    assert lines["Forecast"].x.tolist() == [40, 41]
    printed = tables(blocks, "Triggers")[0]
    assert list(printed) == [f"Ring {ring}" for ring in (7, *range(31, 42))]


def test_each_drive_is_as_of_its_own_latest_ring_and_a_retired_one_has_no_next(tmp_path):
    rings = np.r_[1:41, 30:10:-1]
    pressure = np.random.default_rng(0).uniform(1, 2, 60).round(2)
    frame = pd.DataFrame({"Line": ["L"] * 40 + ["R"] * 20, "Ring": rings, "p": pressure})
    frame["y"] = 5 * pressure + np.sin(rings)
    settings = {"learner": "linear", "split": {"name": "walk", "test": 5}, "interval": 0.9}
    config = study(tmp_path, frame, {"along": "Ring", "drive": "Line"}, **settings)
    path = geoml.run(config, tmp_path, jobs=1).path
    assert invoke("event", path, "retire", "--point", "L", "--by", "QA").exit_code == 0
    files = "--out", tmp_path / "report.html", "--out", tmp_path / "status.csv"
    printed = " ".join(invoke("status", path, "--red", "30", *files).output.split())
    for text in printed, (tmp_path / "report.html").read_text("utf-8"):
        assert "Drive L · Ring 40, Drive R · Ring 11" in text
    table = pd.read_csv(tmp_path / "status.csv")
    assert table.loc[table["latest"].isna(), "point"].tolist() == ["R Ring 10"]


def test_the_head_is_read_anew_from_the_runs_config(run, tmp_path):
    config = Path(shutil.copytree(run, tmp_path / "run"), "config.yaml")
    command = "status", config.parent, "--as-of", "latest", "--out", tmp_path / "report.html"
    text = config.read_text("utf-8")
    config.write_text(text.replace("North shaft", "South shaft"), "utf-8")
    assert len(invoke(*command).output.splitlines()) <= 24
    assert "<h1>South shaft</h1>" in command[-1].read_text("utf-8")
    config.write_text(text.replace("North shaft", "{a: b}"), "utf-8")
    assert "give a text" in invoke(*command).output


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with browser_tab(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


def open_page(tab, cells, path, width):
    write_status(cells, [path])
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    tab.call("Emulation.setDeviceMetricsOverride", **metrics)
    tab.open(path)


def look_for(tab, name):
    tab.evaluate(f"search.value = {name!r}; search.dispatchEvent(new Event('input'))")
    return tab.evaluate("found.innerText")


def test_any_point_is_found_by_name_with_its_history(tab, run, site, tmp_path):
    open_page(tab, Cells.of(run, site, None, None, "en"), tmp_path / "report.html", 1100)
    assert look_for(tab, "ｐ 2").startswith("P2 Green")
    path = tab.evaluate("found.querySelector('path.solid').getAttribute('d')")
    heights = np.array(re.findall(r" ([\d.]+)", path), float)
    readings = next(own.readings.values for own in site.states if own.point == "P2")
    assert np.corrcoef(heights, readings)[0, 1] < -0.9999
    assert look_for(tab, "done").startswith("done Retired")
    assert look_for(tab, "</script").startswith(ODD)
    assert (look_for(tab, "P7"), tab.evaluate("none.hidden")) == ("", False)
    tab.evaluate("document.querySelector('td button').click()")
    assert tab.evaluate("document.querySelector('dialog[open] h3').innerText") == "back Red"
    assert (tab.complaints(), len(tab.requests())) == ([], 1)


@pytest.mark.parametrize(("lang", "width"), [("en", 390), ("zh", 390), ("en", 920)])
def test_the_page_fits_the_screen_and_no_label_is_lost(lang, width, tab, run, full_site, tmp_path):
    open_page(tab, Cells.of(run, full_site, None, "2024-02-01", lang), tmp_path / "a.html", width)
    look_for(tab, "P10")
    ours = re.sub("|".join([*REPORT, "mm"]), "", tab.evaluate("document.body.innerText"))
    users = {"North", "shaft", "Rain", "Dig", "Prop", "East", "wall", "back", "done", "script"}
    english = set(re.findall("[A-Za-z]{3,}", ours)) - users - {"Under", "the", "slab", "Surveyor"}
    assert bool(english) == (lang == "en"), english
    tab.evaluate(Path(__file__).with_name("measure.js").read_text("utf-8"))
    found = tab.evaluate("dispatchEvent(new Event('load')); JSON.parse(measured.textContent)")
    assert found["faults"] == []
    assert found["labels"] > 80


def test_values_are_called_cumulative_only_if_every_point_starts_near_zero(run, site):
    assert tables(document(Cells.of(run, site, None, None, "en")), "Cumulative value (mm)")
    first, *others = site.states
    loaded = replace(first, readings=replace(first.readings, values=first.readings.values + 1000))
    cells = Cells.of(run, replace(site, states=[loaded, *others]), None, None, "en")
    assert tables(document(cells), "Latest (mm)")


def test_reasons_have_units_and_a_chainage_says_where(run, site):
    cells = Cells.of(run, site, None, None, "en")
    own = next(own for own in site.states if own.point == "P10")
    step = Note("a lasting step of {size:+.3g} since {since}", size=12.44, since="May")
    reason = cells.reason(own.with_findings(Finding("green", step)))
    assert "amber (20 mm either way)" in reason and "step of +12.4 mm since" in reason
    back = next(own for own in site.states if own.point == "back")
    assert re.search(r"-3[23][.\d]* mm \(2024-02-25\)", cells.reason(back))
    placed = replace(own, instrument=replace(own.instrument, chainage=1110.0))
    assert cells.where(placed) == "Chainage 1110"
