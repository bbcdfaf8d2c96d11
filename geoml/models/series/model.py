"""A fitted model of a series: for each point, a rule that goes on from its readings."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints, Mask
from geoml.data.rows import Rows
from geoml.data.series import SLACK, Series
from geoml.evaluation.bands import Band, Predictions, conformal_quantile, scaled_errors
from geoml.features.lags import Lags
from geoml.messages import Note, listing
from geoml.models.base import Doubt, InputRanges, Lesson, Model
from geoml.models.series.mix import replay
from geoml.models.series.point_model import PointModel, ScreenedPoint
from geoml.models.series.scales import (
    ASSUMED,
    ASSUMED_SIZES,
    LEADS,
    MOST,
    Errors,
    assumed_size,
    half_widths,
    scale_at,
)
from geoml.models.series.suspects import Screening

FEWEST_READINGS = 3  # of a point; with fewer, its own rate is anyone's guess
NOT_REHEARSED = np.zeros((0, 1 + len(LEADS)))
ANSWERED = ("predicted", "least", "most", "scale")


class Asked(NamedTuple):
    """Forecasts that are wanted of one point."""

    rows: Ints  # the positions of the rows that they are for
    origins: Ints  # the reading that each starts from; -1 for none
    days: Floats


Answers = dict[str, dict[str, Floats]]  # by point, columns with an entry for each that was asked


@dataclass(frozen=True, kw_only=True, repr=False)
class SeriesModel(Model, saved_as="SeriesModel"):
    """All that it has learned is worked out anew from the readings, in order of time.

    So the model is the same however they arrived: at once, day by day, late or corrected. The
    scale of a forecast is the half-width of its interval at the coverage `level`.
    """

    axis = "time"
    forecasts = True

    points: dict[str, PointModel]
    # The inputs of the mix, which forecasts each point that has no fitted rule. None: no mix.
    lags: Lags | None = None
    fitted_rules: bool = True  # so that the mix only stands in for them
    learns_steps: bool = False  # it began with too few readings to show them
    level: float | None = None
    # By point, what a fitted rule forecast for training readings that it was not shown.
    rehearsed: dict[str, Floats] = field(default_factory=dict)
    widths: dict[str, Floats] = field(default_factory=dict)  # by point, the scale at each lead
    tested: dict[str, Ints] = field(default_factory=dict)  # and the number of errors behind it

    def predict(self, rows: Rows) -> pd.DataFrame:
        """Also gives `tested`: the furthest lead at which the point's errors are known."""
        assert rows.places is not None
        asked, lacking, tested = {}, np.zeros(len(rows), bool), np.zeros(len(rows))
        for point, own in rows.by_point().items():
            days, model = rows.places[own], self._point(point)
            asked[point] = Asked(own, model.history.latest(days - 1e-9), days)
            tested[own] = np.max(np.array(LEADS) * (self.tested.get(point, 0) > 0))
        model_now = replace(self, points=self.points | dict(self._with_drivers(rows)))
        for point, (own, _, days) in asked.items():
            for driver in (model := model_now.points[point]).drivers():
                lacking[own] |= days >= days[model.lacks(driver, days)].min(initial=np.inf)
        table = model_now._table(rows, asked, model_now._answer(asked)).sort_index()
        return table.assign(predicted=table["predicted"].mask(lacking), tested=tested)

    def learn(self, lesson: Lesson) -> tuple[Self, pd.DataFrame]:
        known, ahead = lesson.known, lesson.ahead
        assert known.places is not None
        points, asked, horizons = self._points_of(known), {}, [np.arange(0)]
        for point, own in known.take(lesson.asked).by_point().items():
            which = np.tile(lesson.asked[own], len(ahead))
            horizons.append(np.repeat(ahead, len(own)))
            days = known.places[which]
            asked[point] = Asked(which, points[point].origins(days, horizons[-1]), days)
        learned, answers = replace(self, points=points)._replay(asked)
        said = learned._table(known, asked, answers)
        said = said.assign(horizon=np.concatenate(horizons), measured=known.measured[said.index])
        # Its scale already follows its errors, so one band serves all turns.
        return learned, said.sort_values(["place", "point"]).assign(turn=len(said))

    def replayed(self) -> Self:
        return self._replay({})[0]

    def inputs(self, point: str | None = None) -> InputRanges:
        models = self.points.values() if point is None else [self._point(point)]
        return {s.name: m.range_of(s) for m in models for s in m.history.outside.values()}

    def fit_band(self, checks: Predictions, level: float) -> Band:
        """The scale already suits the level, so the errors give only the distribution's shape."""
        sizes = np.abs(scaled_errors(checks)[1][-MOST:])
        sizes = np.r_[sizes[np.isfinite(sizes)], ASSUMED_SIZES / assumed_size(level)]
        return Band.of_scores({"": sizes / max(conformal_quantile(sizes, level), 1e-12)})

    def calibrated(self, held_out: pd.DataFrame, level: float) -> tuple[Self, pd.DataFrame]:
        rehearsed = {}
        for point, own in held_out.groupby("point"):
            table = own.pivot_table("predicted", "place", "horizon").reindex(columns=LEADS)
            rehearsed[str(point)] = table.reset_index().to_numpy(float)
        return replace(self, level=level, rehearsed=rehearsed), pd.DataFrame()

    def doubts(self, rows: Rows) -> list[Doubt]:
        doubts = {
            Note("'{column}' is not known", column=name): marks
            for name, marks in self.lacking_drivers(rows).items()
        }
        by_point = rows.by_point()
        for point, model in self._with_drivers(rows):
            if model.rule is None:
                notes = [Note("there is no model of this point")]
            elif len(model.history) < FEWEST_READINGS:
                notes = [Note("this point has too few readings to show its rate")]
            else:
                notes = model.rule.cautions(model.history)
            for note in notes:
                doubts.setdefault(note, np.zeros(len(rows), bool))[by_point[point]] = True
        return list(doubts.items())

    def cautions(self) -> list[Note]:
        count = int(sum(own[0] for own in self.tested.values()))
        few = Note(
            "Only {count} errors are known so far, so the intervals rest partly on an assumed "
            "shape.",
            count=count,
        )
        mixed = [m.history.name for m in self.points.values() if m.rule and m.rule.keeps_learning]
        stands_in = Note(
            "The chosen model does not apply to {points}, so `auto` forecasts them.",
            points=listing(mixed),
        )
        is_few = bool(self.level) and count < ASSUMED
        return [few] * is_few + [stands_in] * (bool(mixed) and self.fitted_rules)

    def outside_range(self, rows: Rows) -> dict[str, Mask]:
        """A driver beyond its training range spoils every forecast that builds on it."""
        assert rows.places is not None
        outside: dict[str, Mask] = {}
        for own, model, driver in self._drivers(rows):
            felt_since = model.history.days[-1] - model.step * model.memory()
            strange = model.range_of(driver).outside(driver.values) & (driver.days > felt_since)
            first = driver.days[strange].min(initial=np.inf) - SLACK * model.step
            marks = outside.setdefault(driver.name, np.zeros(len(rows), bool))
            marks[own] = rows.places[own] >= first
        return outside

    def step(self, point: str) -> float:
        return self._point(point).step

    def lacking_drivers(self, rows: Rows) -> dict[str, Mask]:
        assert rows.places is not None
        lacking: dict[str, Mask] = {}
        for own, model, driver in self._drivers(rows):
            marks = lacking.setdefault(driver.name, np.zeros(len(rows), bool))
            marks[own] = model.lacks(driver, rows.places[own])
        return lacking

    def _point(self, point: str) -> PointModel:
        """A new point has no rule yet, and the step and the outside columns of the others."""
        if point in self.points:
            return self.points[point]
        step = float(np.median([model.step for model in self.points.values()]))
        like = max((m.history for m in self.points.values()), key=lambda each: len(each.outside))
        outside = {key: Series(each.name, dated=like.dated) for key, each in like.outside.items()}
        return PointModel(None, step, Series(point, dated=like.dated, outside=outside))

    def _points_of(self, known: Rows) -> dict[str, PointModel]:
        """Each point's model, with the readings and outside columns of the record."""
        assert known.places is not None
        by_point, points = known.by_point(), {}
        columns = {name: cells.to_numpy(float) for name, cells in known.frame.items()}
        trained = [p for p, model in self.points.items() if model.trained_until > -np.inf]
        for point in dict.fromkeys([*trained, *sorted(by_point)]):
            model, own = self._point(point), by_point.get(point, np.arange(0))
            days, old = known.places[own], model.history
            values = np.where(np.isin(days, model.removed), np.nan, known.measured[own])
            outside = {
                key: Series.of(each.name, days, columns[each.name][own], old.dated)
                for key, each in old.outside.items()
            }
            history = replace(Series.of(old.name, days, values, old.dated), outside=outside)
            if self.learns_steps and len(history) > 1:
                model = replace(model, step=history.spacing())
            # A point that has no reading has nothing to go on from.
            points[point] = replace(model, history=history, rule=model.rule if history else None)
        if added := [point for point in points if point not in trained]:
            shared = _shared_drivers([points[point].history for point in trained])
            points |= {point: _with_shared(points[point], shared) for point in added}
        return points

    def _with_drivers(self, rows: Rows) -> Iterator[tuple[str, PointModel]]:
        """Each point of some rows, with the drivers and the load that those rows announce."""
        assert rows.places is not None
        for point, own in rows.by_point().items():
            model = self._point(point)
            announced = {
                key: Series.of("", rows.places[own], rows.frame[each.name].to_numpy(float)[own])
                for key, each in model.history.outside.items()
                if each.name in rows.frame
            }
            later = Series("", outside=announced)
            yield point, replace(model, history=model.history.joined(later)) if announced else model

    def _drivers(self, rows: Rows) -> Iterator[tuple[Ints, PointModel, Series]]:
        by_point = rows.by_point()
        for point, model in self._with_drivers(rows):
            yield from ((by_point[point], model, driver) for driver in model.drivers())

    def _table(self, rows: Rows, asked: dict[str, Asked], answers: Answers) -> pd.DataFrame:
        """The answers as predictions, under the positions of their rows."""
        which = np.concatenate([np.arange(0), *(each.rows for each in asked.values())])
        leads = [self.points[point].ahead(*each[1:]) for point, each in asked.items()]
        columns = {name: cells[which] for name, cells in rows.labels().items()}
        columns["horizon"] = np.concatenate([np.zeros(0), *leads]).round().clip(1)
        for name in ANSWERED:
            columns[name] = np.concatenate([np.zeros(0), *(answers[p][name] for p in asked)])
        return pd.DataFrame(columns, which)

    def _answer(self, asked: dict[str, Asked]) -> Answers:
        """It keeps only what a forecast from the latest reading needs. Others take a replay."""
        if any(
            (each.origins != len(self.points[p].history) - 1).any() for p, each in asked.items()
        ):
            return self._replay(asked)[1]
        answers = {}
        for point, (_, origins, days) in asked.items():
            screened = _screened(self.points[point])
            widths = self.widths.get(point, np.full(len(LEADS), np.nan))[None]
            ahead = screened.model.ahead(screened.screening.trusted(origins), days)
            scale = scale_at(widths, np.zeros(len(days), np.int64), np.nan_to_num(ahead))
            answers[point] = screened.forecasts(origins, days) | {"scale": scale}
        return answers

    def _replay(self, asked: dict[str, Asked]) -> tuple[Self, Answers]:
        """The model that has learned from all that its points hold, and its answers."""
        points, answers, errors = dict(self.points), {}, {}
        for point, screened, kept, signed in self._in_hindsight():
            points[point], model = kept, screened.model
            if point in asked:
                _, origins, days = asked[point]
                answers[point] = screened.forecasts(origins, days) | {"scale": days * np.nan}
            if self.level and len(model.history):
                if signed is None:
                    signed = screened.errors(self.rehearsed.get(point, NOT_REHEARSED))
                    if point in asked:
                        _out_of_sample(answers[point], asked[point].days, model, signed)
                errors[point] = Errors.of(model.history, screened.screening, model.step, signed)
        widths = {}
        if errors and self.level:
            step = float(np.median([points[point].step for point in errors]))
            every = half_widths(list(errors.values()), step, self.level)
            for (point, own), table in zip(errors.items(), every, strict=True):
                widths[point] = table[own.screening.last_trusted()].copy()
                if point in asked:
                    origins = own.screening.trusted(asked[point].origins)
                    ahead = np.nan_to_num(points[point].ahead(origins, asked[point].days))
                    answers[point]["scale"] = scale_at(table, origins, ahead)
        tested = {point: np.isfinite(own.signed).sum(axis=0) for point, own in errors.items()}
        return replace(self, points=points, widths=widths, tested=tested), answers

    def _in_hindsight(self) -> Iterator[tuple[str, ScreenedPoint, PointModel, Floats | None]]:
        """For each point: a rule that can forecast from any of its readings, the model to keep,
        and its errors if the mix has them already.
        """
        screened = {point: _screened(self.points[point]) for point in sorted(self.points)}
        read = {point: each for point, each in screened.items() if len(each.model.history)}
        mixed = {point for point, each in read.items() if _needs_mix(each.model)}
        if not (self.lags and mixed):
            yield from ((point, each, each.model, None) for point, each in screened.items())
            return
        # Every point takes part, so that those of the mix can borrow from the others.
        mixes = replay(
            [each.model.history for each in read.values()],
            [each.screening for each in read.values()],
            [each.model.step for each in read.values()],
            self.lags,
        )
        for point, each in screened.items():
            mix, errors = next(mixes) if point in read else (None, None)
            if mix and point in mixed:
                kept = replace(each.model, rule=mix.latest(each.screening))
                yield point, replace(each, model=replace(each.model, rule=mix)), kept, errors
            else:
                yield point, each, each.model, None


def _needs_mix(model: PointModel) -> bool:
    return not model.rule or model.rule.keeps_learning or model.rule.is_outgrown(model.history)


def _screened(model: PointModel) -> ScreenedPoint:
    return ScreenedPoint(model, Screening.of(model.history, model.step))


def _out_of_sample(
    answers: dict[str, Floats], days: Floats, model: PointModel, errors: Floats
) -> None:
    """A fitted rule has seen its training readings, so those take the rehearsed forecasts."""
    seen, readings = days <= model.trained_until, model.history.latest(days)
    rehearsed = (model.history.values - errors[:, 0])[readings]
    for name in ("predicted", "least", "most"):
        answers[name] = np.where(seen, rehearsed, answers[name])


def _shared_drivers(histories: list[Series]) -> dict[str, Series]:
    """The outside columns on which all points agree, such as rain."""
    every = [pair for history in histories for pair in history.outside.items()]
    longest = dict(sorted(every, key=lambda pair: len(pair[1])))
    differ = {key for key, own in every if (longest[key].held(own.days) != own.values).any()}
    return {key: driver for key, driver in longest.items() if key not in differ}


def _with_shared(model: PointModel, shared: dict[str, Series]) -> PointModel:
    """A new point has its drivers from its first reading on, whichever file they came in."""
    history, outside = model.history, {}
    for key, own in history.outside.items():
        joined = shared[key].joined(own) if key in shared else own
        outside[key] = joined.take(joined.days >= history.days.min(initial=np.inf))
    return replace(model, history=replace(history, outside=outside))
