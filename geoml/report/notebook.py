"""A run's results as Python and a notebook see them."""

import pandas as pd

from geoml.report.answer import plain_answer
from geoml.report.formatting import SYNTHETIC
from geoml.report.page import warnings_of
from geoml.report.rendering import render
from geoml.report.tables import Medium, result_tables
from geoml.report.target_results import results_by_target
from geoml.report.verdict import compare_models, headline
from geoml.store.results import Run

VERDICT = ["target", "horizon", "model", "against", "metric", "difference", "lower", "upper"]


class Results(Run):
    """A run's stored tables, and its verdict. A notebook shows its scores and warnings."""

    @property
    def table_names(self) -> list[str]:
        return [*super().table_names, "verdict"]

    def table(self, name: str) -> pd.DataFrame:
        """A table by its name in docs/run-folder.md, or "verdict". It is yours to change."""
        return self._verdict() if name == "verdict" else super().table(name).copy()

    def __repr__(self) -> str:
        return f"Results({str(self.path)!r}, tables={sorted(self.table_names)})"

    def _repr_html_(self) -> str:
        sections = [
            (
                own.title,
                [*plain_answer(own), *headline(own).values()],
                result_tables(own, Medium.TERMINAL),
            )
            for own in results_by_target(self)
        ]
        warnings = [SYNTHETIC] * self.info["data"]["synthetic"] + warnings_of(self)
        return render("notebook.html", "en", path=self.path, warnings=warnings, sections=sections)

    def _verdict(self) -> pd.DataFrame:
        """A row for each other model. A difference is the main model's score minus the other's."""
        rows = []
        for results in results_by_target(self):
            sign = -1 if results.classes else 1  # errors are compared, but accuracy is shown
            for other, found in compare_models(results).items():
                metric = "balanced_accuracy" if results.balanced else results.metric
                names = (results.target, results.horizon, results.main, other, metric)
                ends = sorted(sign * end for end in found.interval)
                rows.append((*names, sign * found.difference, *ends, found.outcome))
        return pd.DataFrame(rows, columns=[*VERDICT, "verdict"])
