"""A sweep's results for a paper: each run's scores against the settings that it was given."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from geoml.messages import InputError, Note
from geoml.report.compare_runs import rank_runs
from geoml.report.figures.canvas import Plots
from geoml.report.figures.scores import against_setting
from geoml.report.figures.style import Style
from geoml.report.formatting import AND, Table, Text, joined
from geoml.report.glossary import WORDS, in_words, setting_name
from geoml.report.language import Say
from geoml.report.model_settings import model_settings
from geoml.report.ranking import optimism
from geoml.report.score_tables import CLASSES, REGRESSION, fewer_rows, metric_table
from geoml.report.target_results import TargetResults, results_by_target
from geoml.store.results import Run
from geoml.store.sweeps import Sweep


class SweepResults:
    """The runs of a sweep. `subjects` has one run's results for each target and horizon."""

    def __init__(self, sweep: Sweep) -> None:
        self.runs = [Run.open(path) for path in sweep.labels]
        # Each run's values by key, from a label such as "learner.hidden=5, scale=rank".
        self._given = {
            path: dict(re.findall(r"([^\s=]+)=(.*?)(?:, (?=[^\s=]+=)|$)", label))
            for path, label in sweep.labels.items()
        }
        self._keys = list(self._given[self.runs[0].path])
        self._groups: dict[tuple[str, str], list[TargetResults]] = defaultdict(list)
        for results in (each for run in self.runs for each in results_by_target(run)):
            if results.main in results.errors:
                self._groups[results.target, results.file_suffix].append(results)
        if not self._groups:
            raise InputError(f"{sweep.path} has no scores to write about: all its trials failed.")
        self.subjects = [group[0] for group in self._groups.values()]

    @property
    def best(self) -> Run:
        """The run that did best on the first target."""
        return _best(self._group(next(own for own in self.subjects if own.at_full_horizon))).run

    def introduction(self) -> list[Note]:
        varied = Note(
            "{count} runs differed in these settings: {settings}. What follows describes the run "
            "with the best test score.",
            count=len(self.runs),
            settings=joined(map(self._name, self._keys), last=AND),
        )
        return [varied, optimism(len(self.runs))]

    def tables(self, say: Say) -> list[Table]:
        """Each target's scores by setting, and then its ranking with the verdicts."""
        names = {run.path: say(joined(self._values(run, self._keys))) for run in self.runs}
        rankings = [
            replace(own, remarks=[note for note in own.remarks if "folder" not in note.values])
            for own in rank_runs(self.runs, names)
        ]
        return [*map(self._scores, self.subjects), *(ranking.table() for ranking in rankings)]

    def plots(self, subject: TargetResults, style: Style) -> Plots:
        """The scores against the first setting that is a number, with a curve for the others."""
        group = self._group(subject)
        given = pd.DataFrame([self._given[results.run.path] for results in group])
        numeric = (
            given.apply(pd.to_numeric, errors="coerce").replace(float("inf"), None).dropna(axis=1)
        )
        key = next(iter(numeric), self._keys[0])
        others = [other for other in self._keys if other != key]
        numbers = pd.DataFrame([_score(results) for results in group])[["mean", "sd"]]
        named = [style.say(*self._values(results.run, [key])) for results in group]
        numbers.insert(0, "value", pd.to_numeric(numeric[key]) if key in numeric else named)
        curves = [style.say(self._described(results.run, others)) for results in group]
        for plot in against_setting(subject, style, numbers.assign(curve=curves), self._name(key)):
            is_plain = isinstance(plot, Note) or self._title(subject) == subject.title
            yield plot if is_plain else replace(plot, scope="target")  # type: ignore[type-var]

    def _title(self, subject: TargetResults) -> Text:
        """It names the horizon only if all the runs share it."""
        horizons = {results.horizon for results in self._group(subject)}
        return subject.title if len(horizons) == 1 else subject.label

    def _scores(self, subject: TargetResults) -> Table:
        group = self._group(subject)
        scores = {
            (str(place), metric): found
            for place, results in enumerate(group)
            for (model, metric), found in results.scores.items()
            if model == results.main
        }
        title = Note("Test scores by setting: {subject}", subject=self._title(subject))
        metrics = CLASSES if subject.classes else REGRESSION[:3]
        table = metric_table(scores, title, metrics, list(map(str, range(len(group)))))
        rows = [
            [*self._values(results.run, self._keys), *cells]
            for results, (_, *cells) in zip(group, table.rows, strict=True)
        ]
        header = [*map(self._name, self._keys), *table.header[1:]]
        short = [self._described(r.run, self._keys) for r in group if r.main in r.incomplete]
        remarks = [*table.remarks, *fewer_rows(short), *self._on_edges(group), optimism(len(group))]
        return Table(title, header, rows, remarks, names=len(self._keys))

    def _on_edges(self, group: list[TargetResults]) -> list[Note]:
        """Name each number whose best value is the least or the greatest that was tried."""
        best, notes = self._given[_best(group).run.path], []
        for key in self._keys:
            with suppress(ValueError):
                tried = [float(self._given[results.run.path][key]) for results in group]
                if float(best[key]) in (min(tried), max(tried)):
                    note = Note("The best value is at an end of those tried.")
                    notes.append(note.about(self._name(key)))
        return notes

    def _group(self, subject: TargetResults) -> list[TargetResults]:
        return self._groups[subject.target, subject.file_suffix]

    def _name(self, key: str) -> Text:
        """A key such as "learner.hidden" in words."""
        kind, _, setting = key.removesuffix(".name").partition(".")
        part = in_words("part", kind)
        if not setting:
            return part if kind in WORDS["part"] else setting_name("", kind)
        component = model_settings(self.runs[0])[0].parts.get(kind, {}).get("name", "")
        name, alike = (
            setting_name(component, setting),
            [k for k in self._keys if k.endswith(setting)],
        )
        return Note("{text} ({aside})", text=name, aside=part) if len(alike) > 1 else name

    def _values(self, run: Run, keys: list[str]) -> list[Text]:
        kinds = {key: key.removesuffix(".name") for key in keys}
        given = self._given[run.path]
        return [
            in_words(kind if kind in WORDS else "value", given[key]) for key, kind in kinds.items()
        ]

    def _described(self, run: Run, keys: list[str]) -> Note:
        pairs = zip(map(self._name, keys), self._values(run, keys), strict=True)
        return joined(
            Note("{title}: {subject}", title=name, subject=value) for name, value in pairs
        )


def _score(results: TargetResults) -> dict[str, float]:
    return results.scores[results.main, results.metric]


def _best(group: list[TargetResults]) -> TargetResults:
    return (max if group[0].classes else min)(group, key=lambda own: _score(own)["mean"])
