"""The one stack of figures, in both of its styles."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.text import Text
from sklearn.metrics import r2_score

from geoml.evaluation.friedman import rank_test
from geoml.report.figures import predictions, saving, scores, workflow
from geoml.report.figures.canvas import Canvas, Plot, time_axis
from geoml.report.figures.panel import text_size
from geoml.report.figures.style import page_style, print_style
from geoml.report.language import speaker
from geoml.report.page import write_report
from geoml.report.target_results import MOST_CURVES, in_sets, results_by_target, where
from geoml.store.results import Run

LONG = "Pressure of the grout behind the tail skin (kPa)"


def plots(run, style):
    found = saving.plots(results_by_target(run)[-1], style)
    return {plot.name: plot for plot in found if isinstance(plot, Plot)}


@pytest.fixture
def drawn(monkeypatch):
    """A function that draws a figure, and returns each text with the box that it took."""
    texts, draw = [], Text.draw

    def record(text, renderer):
        if text.get_text() and text.get_visible():
            texts.append((text.get_text(), text.get_window_extent(renderer)))
        draw(text, renderer)

    def texts_of(figure):
        texts.clear()
        figure.draw(RendererAgg(*np.ceil(figure.bbox.size).astype(int), figure.dpi))
        return list(texts)

    monkeypatch.setattr(Text, "draw", record)
    return texts_of


def faults(figure, texts):
    sheet = figure.bbox.padded(0.5)
    cut = [text for text, box in texts if not (sheet.contains(*box.p0) and sheet.contains(*box.p1))]
    cores = [(text, box.padded(-1)) for text, box in texts]
    return cut + [(a, b) for (a, one), (b, other) in combinations(cores, 2) if one.overlaps(other)]


@pytest.mark.parametrize(
    ("kind", "lang"), [("table_run", "en"), ("class_run", "zh"), ("series_run", "en")]
)
def test_a_paper_has_all_figures_of_the_page_with_whole_and_separate_labels(
    request, drawn, kind, lang
):
    run, style = request.getfixturevalue(kind), print_style(speaker(lang), "single")
    on_page = {file.stem for file in run.path.glob("figures/*.svg") if "-" not in file.stem}
    with style.applied():
        found = plots(run, style)
        assert on_page < set(found)
        found.pop("taylor", None)  # its labels are slanted, so their boxes overlap
        for name, plot in found.items():
            for figure in plot.canvas.lay_out():
                texts = drawn(figure)
                assert faults(figure, texts) == [], name
                if name == "importance":
                    assert LONG in [text.replace("\n", " ") for text, _ in texts]


def test_panels_that_do_not_fit_on_a_sheet_go_on_in_print_only():
    for style, several in (print_style(speaker()), True), (page_style(speaker()), False):
        with style.applied():
            canvas = Canvas(style)
            panels = canvas.panels(list("abcdefghijkl"), "x", "y", height=15)
        assert [axes.get_title()[-1] for axes in panels] == list("abcdefghijkl")
        assert (len(canvas.figures) > 1) == several


@pytest.mark.parametrize("ends", [(-3, 12), (5, 1), (1234.561, 1234.567), (0, 4e12), (0, 3e-9)])
def test_each_number_on_an_axis_stands_at_its_own_value(ends):
    with (style := page_style(speaker())).applied():
        axes = (canvas := Canvas(style)).axes("x", "y")
        axes.set(xlim=ends, ylim=ends)
        canvas.lay_out()
        for direction, axis in enumerate([axes.xaxis, axes.yaxis]):
            ticks = axis.tick_words()
            values = [float(word.replace("−", "-")) for word in ticks.values()]
            pixels = axes.transData.transform(np.column_stack([values, values]))[:, direction]
            assert len(ticks) >= 3 and list(ticks) == pytest.approx(pixels, abs=0.01)


def test_dates_that_would_touch_are_left_out(drawn):
    with (style := print_style(speaker(), "70", size=12)).applied():
        axes = (canvas := Canvas(style)).axes("x", "y")
        axes.plot(time_axis(axes, pd.Series(["2024-01-20", "2024-02-10"])), [0, 1])
        (figure,) = canvas.lay_out()
        assert faults(figure, drawn(figure)) == []
        assert all(word.startswith("2024-0") for word in axes.xaxis.tick_words().values())


def test_long_names_fit_beside_the_diagram_of_mean_ranks(drawn):
    ranks = pd.DataFrame([[1, 2, 3, 4]] * 5, columns=[LONG, "b", "c", LONG.upper()], dtype=float)
    with (style := page_style(speaker())).applied():
        (figure,) = scores.critical_difference(rank_test(ranks), style).canvas.lay_out()
        assert faults(figure, drawn(figure)) == []


def test_wrapping_loses_no_character():
    name = "盾尾同步注浆压力的平均值(kPa) and a few words"
    with (style := print_style(speaker())).applied():
        wrapped = style.wrap(name, 40)
        assert "".join(wrapped.split()) == "".join(name.split()) and text_size(wrapped)[0] <= 40


def test_the_scores_of_the_seeds_average_to_the_stored_score(table_run):
    seeds = pd.read_csv(table_run.path / "figures/spread.csv").groupby("model")["value"].mean()
    stored = where(table_run.table("summary"), metric="rmse").set_index("model")["mean"]
    assert seeds.to_dict() == pytest.approx(stored.to_dict())


@pytest.mark.parametrize("failed", [{"main"}, {"main", "comparator", "baseline"}])
def test_a_run_whose_models_failed_still_gets_a_report(table_run, copy_of, monkeypatch, failed):
    run, read = copy_of(table_run), Run.table_if_any

    def without_failed(self, name):
        table = read(self, name)
        if name == "trials":
            return table.assign(status=table["status"].mask(table["role"].isin(failed), "failed"))
        kept = table[~table["role"].isin(failed)] if "role" in table else table
        return kept if len(kept) else pd.DataFrame()

    monkeypatch.setattr(Run, "table_if_any", without_failed)
    write_report(run)
    assert "figures/residuals.svg" not in (run.path / "report.html").read_text("utf-8")
    with (style := print_style(speaker())).applied():
        assert ("error_distributions" in plots(run, style)) == (failed == {"main"})


def test_the_scores_in_a_panel_are_those_of_its_dots(table_run):
    results = results_by_target(table_run)[0]  # it has five seeds, and one is drawn
    with (style := print_style(speaker())).applied():
        for draw in predictions.predicted_measured, predictions.predicted_by_model:
            (plot,) = draw(results, style)
            for axes in plot.canvas.figures[0].axes:
                printed = axes.texts[0].get_text().replace("−", "-").split()
                measured, predicted = axes.lines[0].get_data()
                assert float(printed[2]) == pytest.approx(r2_score(measured, predicted), abs=1e-3)
                assert int(printed[-1]) == len(measured)


@pytest.mark.parametrize("count", range(1, 25))
def test_many_models_are_drawn_in_sets_that_each_hold_the_main_one(count):
    sets = list(in_sets(range(count)).values())
    assert all(own[0] == 0 and len(own) <= MOST_CURVES for own in sets)
    assert [name for own in sets for name in own[1:]] == list(range(1, count))


def test_the_flow_chart_has_the_steps_that_the_run_took(table_run, series_run):
    def steps(run):
        with (style := print_style(speaker())).applied():
            (plot,) = workflow.workflow(results_by_target(run)[0], style)
        return " ".join(plot.numbers["step"])

    assert "split scale reducer grid propose fitness" in steps(table_run)
    assert steps(series_run) == "data features split scale fit interval test score"
