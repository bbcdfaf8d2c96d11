"""A paper's methods, in sentences that the run's own record fills in."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import Any

from geoml.messages import Note
from geoml.models.table.method import FEW_ROWS
from geoml.report.data_tables import credit_of
from geoml.report.formatting import AND, SPACE, SYNTHETIC, Text, joined
from geoml.report.glossary import in_words
from geoml.report.labels import Labels
from geoml.report.language import MODELS, Say
from geoml.report.model_settings import (
    Block,
    ModelSettings,
    as_text,
    model_settings,
    stated,
    tuned_settings,
)
from geoml.report.paper.descriptions import DESCRIPTIONS
from geoml.report.paper.references import Equation, cite
from geoml.report.target_results import where
from geoml.store.migrations import FORMAT
from geoml.store.results import Run

MOST_NAMED = 20  # inputs
# Chinese sets a Latin name off with spaces, which a Chinese name does not want.
_CHINESE_GAP = re.compile("(?<=[\u3001-\u9fff\uff00-\uffef]) (?=[\u3001-\u9fff\uff00-\uffef“])")
Prose = Iterator[Note | Equation]


def methods(run: Run, say: Say, figures: Collection[str]) -> list[str]:
    """The paragraphs and equations. `figures` names the figures that were drawn."""
    writer = _Writer(run)
    topics = [writer.data(), writer.inputs(), writer.reducer(), writer.learner(), writer.tuning()]
    topics += [writer.others(), writer.testing(), writer.scoring(figures)]
    found: list[str] = []
    for topic in topics:
        for kind, group in groupby(topic, type):
            own: list[Any] = list(group)
            found += own if kind is Equation else [_CHINESE_GAP.sub("", say(joined(own, SPACE)))]
    return found


class _Writer:
    """Each public method yields the sentences and equations of one topic."""

    def __init__(self, run: Run) -> None:
        self.run, self.info = run, run.info
        self.labels = Labels.of(run.path, run.info["data"]["units"])
        self.main, *self.rest = model_settings(run)

    def data(self) -> Prose:
        data = self.info["data"]
        yield Note(
            "The data ({name}) have {count} rows.", name=data["name"], count=data["rows_read"]
        )
        if data["credit"]:
            yield Note("Their source: {credit}.", credit=credit_of(data["credit"].rstrip(".")))
        if data["synthetic"]:
            yield SYNTHETIC
        for target, used in data["rows_used"].items():
            yield Note(
                "{count} rows were used for the target {target}.",
                count=used,
                target=self.labels.column(target),
            )
            if classes := data["classes"].get(target):
                yield Note(
                    "Its classes are {classes}.", classes=_listed(map(self.labels.name, classes))
                )
        if data.get("along"):
            yield Note(
                "The rows are rings, in the order of {column}.",
                column=self.labels.name(data["along"]),
            )
        if (points := self.run.table_if_any("predictions")["point"].nunique()) > 1:
            yield Note("The readings are of {count} monitoring points.", count=points)
        if len(inputs := data["inputs"]) > MOST_NAMED:
            yield Note("There are {count} input columns.", count=len(inputs))
        elif inputs:
            yield Note(
                "The input columns are {inputs}.", inputs=_listed(map(self.labels.column, inputs))
            )
        statistics = self.run.table_if_any("statistics")
        statistics = (
            statistics[statistics["column"].isin(inputs)] if len(statistics) else statistics
        )
        if (
            len(statistics)
            and (statistics["count"] < statistics["target"].map(data["rows_used"])).any()
        ):
            yield Note("Blank inputs were filled in from the training rows.")

    def inputs(self) -> Prose:
        model, rest = self.main, self.main.rest
        if "features" in model.parts:
            yield Note("The model's inputs are {part}.", part=self._named(model, "features"))
            yield from self._described(model.parts["features"])
        if "outliers" in rest:
            yield Note(
                "Outliers beyond {count} robust standard deviations were removed from the "
                "training rows.",
                count=as_text(rest["outliers"]),
            )
        if model.scale:
            yield Note("The inputs were {scaled}.", scaled=in_words("scale", model.scale))
            yield from DESCRIPTIONS.get(model.scale, ())

    def reducer(self) -> Prose:
        if "reducer" in self.main.parts:
            yield Note("The inputs were reduced by {part}.", part=self._named(self.main, "reducer"))
            yield from self._described(self.main.parts["reducer"])
        if len(rows := where(self.run.table_if_any("components"), model=self.main.label)):
            kept = rows.groupby(["target", "point", "seed", "fold"])["kept"].sum()
            count = "–".join(map(str, sorted({kept.min(), kept.max()})))
            yield Note("The number of components kept was {count}.", count=count)

    def learner(self) -> Prose:
        model, rest = self.main, self.main.rest
        part = self._named(model, "learner")
        yield Note("The model, {model}, is based on {part}.", model=model.label, part=part)
        yield from self._described(model.parts["learner"])
        if "log_target" in rest:
            yield Note("The logarithm of the target was learned.")
        else:
            for name in map(self.labels.name, self.run.info["data"].get("logged", ())):
                yield Note("The logarithm of {target} was learned.", target=name)
        if "target_scale" in rest:
            yield Note("The target was {scaled}.", scaled=in_words("scale", rest["target_scale"]))
        if "balance" in rest and rest.get("monotone"):
            yield Note(
                "The cuts between classes were set halfway between their mean predictions on the "
                "training rows. Models were compared by balanced accuracy."
            )
        elif "balance" in rest:
            yield Note(
                "Before the class was chosen, each class's output was divided by its share of the "
                "training rows. Models were compared by balanced accuracy."
            )
        if "trend" in rest:
            yield Note("The learner was fitted to the residuals of a linear model.")
        for column, sign in rest.get("monotone", {}).items():
            name = self.labels.name(column)
            rising = Note(
                "The prediction was constrained never to fall as {input} rises.", input=name
            )
            falling = Note(
                "The prediction was constrained never to rise as {input} rises.", input=name
            )
            yield rising if sign > 0 else falling

    def tuning(self) -> Prose:
        optimizer, tuned = (
            self.main.parts.get("optimizer"),
            tuned_settings(self.main, self.run.table_if_any),
        )

        def settings(by: str) -> Note | None:
            own = [
                Note("{text} ({aside})", text=each.the_name, aside=each.span)
                for each in tuned
                if each.by == by
            ]
            return _listed(own) if own else None

        if names := settings("grid"):
            yield Note(
                "A grid search, validated within the training rows, chose {settings}.",
                settings=names,
            )
        if optimizer:
            yield Note(
                "The optimizer was {part}, which searched for {settings}.",
                settings=settings("optimizer") or Note("its open settings"),
                part=self._named(self.main, "optimizer"),
            )
            yield from self._described({k: v for k, v in optimizer.items() if k != "fitness"})
            trained = Note(
                "The fitness was the mean squared error on the training rows themselves."
            )
            validated = Note(
                "The fitness was the mean squared error of validation within the training rows."
            )
            yield trained if optimizer["fitness"] == "train" else validated
        if settings("nested validation"):
            yield Note(
                "Since a search flatters its own fitness, the predictions were then shrunk "
                "towards the training mean as far as nested validation called for."
            )
        for each in (each for each in tuned if each.on_bound[0]):
            yield Note(
                "In {count} of {fits} fits the {setting} rested on a bound of its range.",
                count=each.on_bound[0],
                fits=each.on_bound[1],
                setting=each.name,
            )

    def others(self) -> Prose:
        comparators = [m for m in self.rest if m.role == "comparator" and not m.ablates]
        if comparators:
            yield Note(
                "{model} was compared with {models}.",
                model=self.main.label,
                models=self._introduced(comparators),
            )
        if ablations := [model.label for model in self.rest if model.ablates]:
            yield Note(
                "Variants that each lack one part show what it gains: {models}.",
                models=_listed(ablations),
            )
        if baselines := [model for model in self.rest if model.role == "baseline"]:
            yield Note("The baselines were {models}.", models=self._introduced(baselines))

    def testing(self) -> Prose:
        info, split = self.info, self.info["split"]
        yield Note("The models were tested by {split}.", split=in_words("split", split["name"]))
        yield from self._described(split)
        if info.get("loads_alone"):
            yield Note(
                "Each model was scored in two ways. From the loads alone, as in published studies, "
                "it predicts the whole test period without any of its measurements. In daily use, "
                "each reading is predicted in turn, and the residuals of the readings before it "
                "correct the prediction."
            )
        if info["horizon"]:
            yield Note("The forecast horizon, in steps, was {count}.", count=info["horizon"])
        if info.get("ahead"):
            yield Note(
                "Each test ring was predicted from the measurements {count} or more rows behind "
                "it, and was then learned.",
                count=info["ahead"],
            )
        if (seeds := len(info["seeds"])) > 1:
            yield Note(
                "This was repeated with {count} random seeds; each seed was scored on all its "
                "test rows, and the scores were averaged.",
                count=seeds,
            )
        yield Note(
            "No test measurement had any part in the tuning or fitting behind its own prediction."
        )
        if (done := info["trials"]["done"]) < (planned := info["trials"]["planned"]):
            yield Note(
                "{count} of {planned} trials failed, and the scores rest on the others.",
                count=planned - done,
                planned=planned,
            )

    def scoring(self, figures: Collection[str]) -> Prose:
        info = self.info
        yield from DESCRIPTIONS[info["data"]["task"]]
        if info["interval"] and not info["data"]["classes"]:
            level = f"{100 * info['interval']:g}"
            yield Note(
                "{level}% prediction intervals were calibrated on held-out errors, as in "
                "conformal prediction{source}.",
                level=level,
                source=cite("lei2018"),
            )
            if self._is_small_table():
                yield Note(
                    "As the table is small, the errors were taken on a shifted logarithm of the "
                    "target, chosen on the held-out rows, and divided by a factor that grows with "
                    "the distance from the training rows."
                )
        if self.rest:
            yield Note(
                "Models were compared by paired 95% confidence intervals on their shared test "
                "rows, with Bonferroni's correction among the comparators."
            )
            if info["split"]["design"] in ("resampled", "blocks"):
                yield Note(
                    "The variance was corrected for overlapping training sets{source}.",
                    source=cite("nadeau2003"),
                )
        if "taylor" in figures:
            yield Note(
                "A Taylor diagram{source} summarizes the test predictions.",
                source=cite("taylor2001"),
            )
        if "shap" in figures:
            yield Note(
                "Shapley values{source} show what each input adds to a prediction.",
                source=cite("strumbelj2014"),
            )
        yield Note(
            "The results were computed with geoml {version}.", version=info["versions"]["geoml"]
        )

    def _is_small_table(self) -> bool:
        """As `TableMethod` decides it. Runs of earlier releases treated all tables alike."""
        data = self.info["data"]
        is_plain = not {"time", "along", "point"} & {column["role"] for column in data["columns"]}
        is_small = max(data["rows_used"].values()) < FEW_ROWS
        return is_plain and is_small and self.info["format"] == FORMAT

    def _described(self, block: Block) -> Prose:
        """How a component works, and then its settings."""
        name = block["name"]
        yield from DESCRIPTIONS.get(name, ())
        for choice in (f"{key}={as_text(value)}" for key, value in reversed(block.items())):
            yield from DESCRIPTIONS.get(f"{name} {choice}", DESCRIPTIONS.get(choice, ()))
        yield from self._settings(block)

    def _settings(self, block: Block) -> Prose:
        """A sentence of a component's settings. Those that are on or off are left to the table."""
        clauses = [
            Note("the {setting} was {value}", setting=name, value=value)
            for key, (name, value) in stated(block, self.labels).items()
            if not isinstance(block[key], bool)
        ]
        if clauses:
            yield Note("In this study, {settings}.", settings=joined(clauses, last=Note(", and ")))

    def _introduced(self, models: list[ModelSettings]) -> Note:
        """Each model by what it is, with its label."""

        def introduced(model: ModelSettings) -> Text:
            kinds = model.differs_from(self.main)
            if kinds != ["optimizer"] or "optimizer" not in model.parts:
                kinds = [kind for kind in model.parts if kind != "features" or kind in kinds]
            parts = _listed(self._named(model, kind) for kind in kinds)
            if isinstance(MODELS.get(model.label), Note):  # its label says no more than that
                return parts
            return Note("“{model}” ({parts})", model=model.label, parts=parts)

        return _listed(map(introduced, models))

    def _named(self, model: ModelSettings, kind: str) -> Note:
        name = in_words(kind, model.parts[kind]["name"])
        return Note("{name}{source}", name=name, source=cite(*model.sources(kind)))


def _listed(items: Iterable[Text]) -> Note:
    return joined(items, last=AND)
