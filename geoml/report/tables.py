"""Which tables of results the terminal, the page and a paper show, and in what order."""

from collections.abc import Callable
from dataclasses import replace
from enum import Flag, auto
from functools import partial

from geoml.messages import Note
from geoml.report import model_tables, score_tables
from geoml.report.formatting import METRICS, Table, in_unit
from geoml.report.settlement import Settlement
from geoml.report.target_results import TargetResults
from geoml.report.verdict import verdict_tables


class Medium(Flag):
    TERMINAL = auto()
    PAGE = auto()
    PAPER = auto()


MOST_POINTS = {Medium.TERMINAL: 5, Medium.PAGE: 60, Medium.PAPER: 1000}
# Columns whose numbers are in the target's unit.
IN_UNIT = {METRICS[name] for name in ("rmse", "mae", "bias", "max_error", "width")}
IN_UNIT |= {Note("Measured"), Note("Error")}
Maker = Callable[[TargetResults], Table | list[Table]]


def result_tables(results: TargetResults, medium: Medium) -> list[Table]:
    """The tables that apply to these results, with the verdict's at the end."""
    most, everywhere, in_full = MOST_POINTS[medium], ~Medium(0), ~Medium.TERMINAL
    by_point = results.rivals() if medium in in_full else results.models("main", "baseline")
    point_scores = partial(score_tables.point_scores, models=by_point, most=most)
    # Each table, where it is shown, and what it needs. `TargetResults.meets` knows the words.
    listed: list[tuple[Maker, Medium, set[str]]] = [
        (model_tables.components, Medium.PAPER, {"components.csv"}),
        (model_tables.loadings, Medium.PAPER, {"loadings.csv"}),
        (score_tables.training_scores, Medium.PAPER, set()),
        (score_tables.main_scores, everywhere, set()),
        (score_tables.interval_scores, everywhere, set()),
        (score_tables.blocked_scores, everywhere, {"blocked.csv"}),
        (score_tables.further_scores, in_full, set()),
        (score_tables.relative_errors, in_full, {"numbers"}),
        (score_tables.class_scores, in_full, {"classes"}),
        (score_tables.areas_under_roc, Medium.PAPER, {"classes"}),
        (score_tables.horizon_scores, everywhere, {"timed", "full horizon"}),
        (score_tables.drive_scores, everywhere, {"numbers", "drive"}),
        (model_tables.next_reading, everywhere, {"next_reading.csv"}),
        (point_scores, everywhere, {"numbers", "main model", "full horizon"}),
        (lambda own: score_tables.each_points_scores(own, most), Medium.PAPER, {"numbers"}),
        (score_tables.cases, Medium.PAPER, {"main model"}),
        (lambda own: Settlement.of(own).tables(most), everywhere, {"final_settlement.csv"}),
        (model_tables.portfolio, everywhere, {"portfolio.csv"}),
        (model_tables.tuned_settings, Medium.PAGE, {"full horizon"}),  # a paper's are fuller
        (verdict_tables, everywhere, set()),
    ]
    tables = []
    for make, media, needs in listed:
        if medium in media and results.meets(needs):
            tables += made if isinstance(made := make(results), list) else [made]
    # The terminal is narrow, and has the unit in the line above.
    unit = results.unit if medium in in_full else ""
    return [_with_unit(table, unit) for table in tables if table.rows]


def _with_unit(table: Table, unit: str) -> Table:
    """Add the unit to each column that is in it, or to the title of a table of RMSE alone."""
    header = [in_unit(cell, unit) if cell in IN_UNIT else cell for cell in table.header]
    title = in_unit(table.title, unit) if str(table.title).startswith("RMSE") else table.title
    return replace(table, title=title, header=header)
