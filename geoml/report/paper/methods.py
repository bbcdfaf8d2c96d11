"""A paper's methods, in sentences that the run's own record fills in."""

from collections.abc import Collection, Iterable, Iterator

from geoml.messages import Note
from geoml.report.formatting import SYNTHETIC, Text, with_unit
from geoml.report.language import Say
from geoml.report.paper.glossary import in_words
from geoml.report.paper.references import cite
from geoml.report.paper.settings import ModelSettings, as_text, listed, model_settings
from geoml.report.target_results import where
from geoml.store.results import Run

# Punctuation differs between languages too.
COMMA, SPACE = Note(", "), Note(" ")
MOST_NAMED = 20  # inputs


def methods(run: Run, say: Say, figures: Collection[str]) -> list[str]:
    """The paragraphs, with citation marks in them. `figures` names the figures that were drawn."""
    writer = _Writer(run, say)
    paragraphs = writer.data(), writer.main_model(), writer.others(), writer.testing(figures)
    return list(filter(None, (say(SPACE).join(map(say, sentences)) for sentences in paragraphs)))


class _Writer:
    """Each public method yields the sentences of one paragraph."""

    def __init__(self, run: Run, say: Say) -> None:
        self.run, self.say, self.info = run, say, run.info
        self.main, *self.rest = model_settings(run)

    def data(self) -> Iterator[Note]:
        data = self.info["data"]
        yield Note(
            "The data ({name}) have {count} rows.", name=data["name"], count=data["rows_read"]
        )
        if data["credit"]:
            yield Note("Their source: {credit}.", credit=data["credit"].rstrip("."))
        if data["synthetic"]:
            yield SYNTHETIC
        for target, used in data["rows_used"].items():
            yield Note(
                "{count} rows were used for the target {target}.",
                count=used,
                target=with_unit(target, data["units"]),
            )
            if classes := data["classes"].get(target):
                yield Note("Its classes are {classes}.", classes=self._joined(classes))
        if data.get("along"):
            yield Note("The rows are rings, in the order of {column}.", column=data["along"])
        if (points := self.run.table_if_any("predictions")["point"].nunique()) > 1:
            yield Note("The readings are of {count} monitoring points.", count=points)
        if len(inputs := data["inputs"]) > MOST_NAMED:
            yield Note("There are {count} input columns.", count=len(inputs))
        elif inputs:
            yield Note("The input columns are {inputs}.", inputs=self._joined(inputs))
        statistics = self.run.table_if_any("statistics")
        statistics = (
            statistics[statistics["column"].isin(inputs)] if len(statistics) else statistics
        )
        if (
            len(statistics)
            and (statistics["count"] < statistics["target"].map(data["rows_used"])).any()
        ):
            yield Note("Blank inputs were filled in from the training rows.")

    def main_model(self) -> Iterator[Note]:
        model, rest = self.main, self.main.rest
        yield Note(
            "The model, {model}, is based on {part}.",
            model=model.label,
            part=self._main_part("learner"),
        )
        if "features" in model.parts:
            yield Note("Its inputs are {part}.", part=self._main_part("features"))
        if "outliers" in rest:
            yield Note(
                "Outliers beyond {count} robust standard deviations were removed from the "
                "training rows.",
                count=as_text(rest["outliers"]),
            )
        if model.scale:
            yield Note("The inputs were {scaled}.", scaled=in_words("scale", model.scale))
        if "reducer" in model.parts:
            yield Note("They were reduced by {part}.", part=self._main_part("reducer"))
            yield from self._components_kept()
        if "log_target" in rest:
            yield Note("The logarithm of the target was learned.")
        if "target_scale" in rest:
            yield Note("The target was {scaled}.", scaled=in_words("scale", rest["target_scale"]))
        if "trend" in rest:
            yield Note("The learner was fitted to the residuals of a linear model.")
        for name, sign in rest.get("monotone", {}).items():
            rising = Note(
                "The prediction was constrained never to fall as {input} rises.", input=name
            )
            falling = Note(
                "The prediction was constrained never to rise as {input} rises.", input=name
            )
            yield rising if sign > 0 else falling
        yield from self._tuning()

    def others(self) -> Iterator[Note]:
        comparators = [m for m in self.rest if m.role == "comparator" and not m.ablates]
        if comparators:
            yield Note("It was compared with {models}.", models=self._described(comparators))
        if ablations := [model.label for model in self.rest if model.ablates]:
            yield Note(
                "Variants that each lack one part show what it gains: {models}.",
                models=self._joined(ablations),
            )
        if baselines := [model for model in self.rest if model.role == "baseline"]:
            yield Note("The baselines were {models}.", models=self._described(baselines))

    def testing(self, figures: Collection[str]) -> Iterator[Note]:
        say, info, split = self.say, self.info, self.info["split"]
        how = self._with_brackets(say(in_words("split", split["name"])), listed(split))
        yield Note("The models were tested by {split}.", split=how)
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
        if info["interval"] and not info["data"]["classes"]:
            level = f"{100 * info['interval']:g}"
            yield Note(
                "{level}% prediction intervals were calibrated on held-out errors, as in "
                "conformal prediction{source}.",
                level=level,
                source=cite("lei2018"),
            )
        if self.rest:
            yield Note(
                "Models were compared by paired 95% confidence intervals on their shared test "
                "rows, with Bonferroni's correction among the comparators."
            )
            if split["design"] in ("resampled", "blocks"):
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

    def _components_kept(self) -> Iterator[Note]:
        rows = where(self.run.table_if_any("components"), model=self.main.label)
        if not rows.empty:
            kept = rows.groupby(["target", "point", "seed", "fold"])["kept"].sum()
            count = "–".join(map(str, sorted({kept.min(), kept.max()})))
            yield Note("The number of components kept was {count}.", count=count)

    def _tuning(self) -> Iterator[Note]:
        say, label, optimizer = self.say, self.main.label, self.main.parts.get("optimizer")
        searched = where(self.run.table_if_any("search"), model=label)

        def settings(by: str) -> str:
            rows = where(searched, by=by)
            return "" if rows.empty else self._joined(rows["setting"].unique())

        if names := settings("grid"):
            yield Note(
                "A grid search, validated within the training rows, chose {settings}.",
                settings=names,
            )
        if not optimizer:
            return
        names = settings("optimizer") or say(Note("its open settings"))
        yield Note(
            "The optimizer was {part}, which searched for {settings}.",
            settings=names,
            part=self._main_part("optimizer"),
        )
        if optimizer["fitness"] == "train":
            yield Note("The fitness was the mean squared error on the training rows themselves.")
        else:
            yield Note(
                "The fitness was the mean squared error of validation within the training rows."
            )
        if names := settings("nested validation"):
            yield Note("Nested validation then chose {settings}.", settings=names)

    def _main_part(self, kind: str) -> str:
        """A part of the main model, with its source and its settings."""
        settings = listed(self.main.parts[kind], without=("fitness",))
        return self._with_brackets(self._named(self.main, kind), settings)

    def _described(self, models: list[ModelSettings]) -> str:
        return self._joined(
            self._with_brackets(
                m.label,
                self._joined(self._named(m, kind) for kind in self._distinguishing_parts(m)),
            )
            for m in models
        )

    def _distinguishing_parts(self, model: ModelSettings) -> list[str]:
        """The parts that describe a model: the optimizer alone, if nothing else sets it apart."""
        parts, differing = model.parts, model.differs_from(self.main)
        if differing == ["optimizer"] and "optimizer" in parts:
            return differing
        return [kind for kind in parts if kind != "features" or kind in differing]

    def _named(self, model: ModelSettings, kind: str) -> str:
        return self.say(in_words(kind, model.parts[kind]["name"])) + cite(*model.sources(kind))

    def _with_brackets(self, text: str, aside: str) -> str:
        return self.say(Note("{text} ({aside})", text=text, aside=aside)) if aside else text

    def _joined(self, items: Iterable[Text]) -> str:
        return self.say(COMMA).join(map(self.say, items))
