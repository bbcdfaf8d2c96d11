"""A fitted model of a series: for each point, a rule that goes on from its readings."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints, Mask
from geoml.data.rows import Rows, positions_by_label
from geoml.data.series import SLACK, Series
from geoml.evaluation.bands import Band, Predictions, conformal_quantile, scaled_errors
from geoml.features.lags import Lags
from geoml.messages import Note, listing
from geoml.models.base import Doubt, InputRanges, Lesson, Model
from geoml.models.series.panel import LEADS, Panel
from geoml.models.series.point_model import PointModel
from geoml.models.series.replay import Progress, Replay
from geoml.models.series.scales import ASSUMED, assumed_size

FEWEST_READINGS = 3  # of a point; with fewer, its own rate is anyone's guess
MOST_ERRORS = 2000  # the latest, which give the band its shape
ROWS_AT_ONCE = 8000  # that are forecast together; more would overflow the processor's cache


@dataclass(frozen=True, kw_only=True, repr=False)
class SeriesModel(Model, saved_as="SeriesModel"):
    """All that it has learned follows from the readings, taken in order of time.

    So the model is the same however they arrived: at once, day by day, late or corrected. The
    scale of a forecast is the half-width of its interval at the coverage `level`.
    """

    axis = "time"
    unlearns = True

    points: dict[str, PointModel]
    # The inputs of the mix, which forecasts each point that has no fitted rule. None: no mix.
    lags: Lags | None = None
    fitted_rules: bool = True  # so that the mix only stands in for them
    learns_steps: bool = False  # it began with too few readings to show them
    level: float | None = None
    # By point, what a fitted rule forecast for training readings that it was not shown. A row has
    # the day of a reading, and then its forecast at each lead.
    rehearsed: dict[str, Floats] = field(default_factory=dict)
    progress: Progress | None = None  # from which later readings are learned

    def predict(self, rows: Rows) -> pd.DataFrame:
        """Also gives `tested`: the furthest lead at which the point's errors are known."""
        assert rows.places is not None
        owners, days, lacking = self._owners(rows.points), rows.places, np.zeros(len(rows), bool)
        points = dict(self.points)
        for point, own, model in self._with_drivers(rows):
            points |= {point: model} if point in points else {}
            for driver in model.drivers():
                first = days[own][model.lacks(driver, days[own])].min(initial=np.inf)
                lacking[own] |= days[own] >= first
        origins = self._panel.latest(owners, days - 1e-9)
        replay = self._replay(points, origins, self.progress)
        parts = np.array_split(np.arange(len(rows)), len(rows) // ROWS_AT_ONCE + 1)
        answers = (pd.DataFrame(replay.answers(origins[own], days[own])) for own in parts)
        said = pd.DataFrame(rows.labels()).join(pd.concat(answers, ignore_index=True))
        tested = np.append(np.max(LEADS * (replay.tested > 0), axis=1), 0.0)[owners]
        return said.assign(predicted=said["predicted"].mask(lacking), tested=tested)

    def learn(self, lesson: Lesson) -> tuple[Self, pd.DataFrame]:
        known, which = lesson.known, np.tile(lesson.asked, len(lesson.ahead))
        assert known.places is not None
        model = replace(self, points=self._points_of(known)).with_mix()
        labels = {name: cells[which] for name, cells in known.labels().items()}
        owners, days = model._owners(labels["point"]), known.places[which]
        horizons = np.repeat(lesson.ahead, len(lesson.asked))
        origins = model._origins(owners, days, horizons)
        progress = self.progress if model._goes_on_from(self) else None
        replay = model._replay(model.points, origins, progress)
        checks = {"horizon": horizons, "measured": known.measured[which]}
        # Its scale already follows its errors, so one band serves all turns.
        said = pd.DataFrame(labels | replay.answers(origins, days) | checks, which)
        said = said.sort_values(["place", "point"]).assign(turn=len(said))
        return replace(model, progress=replay.progress()), said

    def with_mix(self) -> Self:
        """The mix takes each point that has readings, unless a fitted rule applies to it."""
        points = {}
        for point, own in self.points.items():
            has_rule = own.rule and not own.rule.is_outgrown(own.history)
            mix = self.lags if len(own.history) and not has_rule else None
            points[point] = own if mix == own.mix else replace(own, mix=mix)
        return replace(self, points=points)

    def portfolio(self) -> pd.DataFrame:
        """The weight that each kind of member now has at each point and lead."""
        mixed = [point for point, model in self.points.items() if model.mix]
        lasts = self._panel.starts[self._owners(np.array(mixed, object)) + 1] - 1
        return self._replay(self.points, lasts, self.progress).mix.portfolio(lasts, mixed)

    def inputs(self, point: str | None = None) -> InputRanges:
        models = self.points.values() if point is None else [self._point(point)]
        return {s.name: m.range_of(s) for m in models for s in m.history.outside.values()}

    def row_inputs(self) -> list[str]:
        return []

    def fit_band(self, checks: Predictions, level: float) -> Band:
        """The scale already suits the level, so the errors give only the distribution's shape."""
        sizes = np.abs(scaled_errors(checks)[1][-MOST_ERRORS:])
        assumed = assumed_size(np.arange(1, ASSUMED + 1) / (ASSUMED + 1)) / assumed_size(level)
        sizes = np.r_[sizes[np.isfinite(sizes)], assumed]
        return Band.of_scores({"": sizes / max(conformal_quantile(sizes, level), 1e-12)})

    def calibrated(self, held_out: pd.DataFrame, level: float) -> tuple[Self, pd.DataFrame]:
        rehearsed = {}
        if len(held_out):
            table = held_out.pivot_table("predicted", ["point", "place"], "horizon")
            table = table.reindex(columns=LEADS).reset_index()
            by_point = positions_by_label(table.pop("point").to_numpy(object))
            numbers = table.to_numpy(float)
            rehearsed = {point: numbers[own] for point, own in by_point.items()}
        return replace(self, level=level, rehearsed=rehearsed, progress=None), pd.DataFrame()

    def doubts(self, rows: Rows) -> list[Doubt]:
        doubts = {
            Note("'{column}' is not known", column=name): marks
            for name, marks in self.lacking_drivers(rows).items()
        }
        for _, own, model in self._with_drivers(rows):
            if not (model.rule or model.mix):
                notes = [Note("there is no model of this point")]
            elif len(model.history) < FEWEST_READINGS:
                notes = [Note("this point has too few readings to show its rate")]
            else:
                notes = model.rule.cautions(model.history) if model.rule and not model.mix else []
            for note in notes:
                doubts.setdefault(note, np.zeros(len(rows), bool))[own] = True
        return list(doubts.items())

    def cautions(self) -> list[Note]:
        count = int(self.progress.totals["tested"][:, 0].sum()) if self.progress else 0
        few = Note(
            "Only {count} errors are known so far, so the intervals rest partly on an assumed "
            "shape.",
            count=count,
        )
        mixed = [m.history.name for m in self.points.values() if m.mix]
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
            values = known.measured[own]
            if len(model.removed):
                values[np.isin(days, model.removed)] = np.nan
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

    def _with_drivers(self, rows: Rows) -> Iterator[tuple[str, Ints, PointModel]]:
        """Each point of some rows, with the drivers and the load that those rows announce."""
        assert rows.places is not None
        for point, own in rows.by_point().items():
            model = self._point(point)
            announced = {
                key: Series.of("", rows.places[own], rows.frame[each.name].to_numpy(float)[own])
                for key, each in model.history.outside.items()
                if each.name in rows.frame
            }
            if announced:
                model = replace(model, history=model.history.joined(Series("", outside=announced)))
            yield point, own, model

    def _drivers(self, rows: Rows) -> Iterator[tuple[Ints, PointModel, Series]]:
        if any(model.drivers() for model in self.points.values()):
            for _, own, model in self._with_drivers(rows):
                yield from ((own, model, driver) for driver in model.drivers())

    @cached_property
    def _panel(self) -> Panel:
        models = self.points.values()
        return Panel.of([model.history for model in models], [model.step for model in models])

    def _owners(self, points: np.ndarray) -> Ints:
        """The number of each point in the panel; -1 for a new one."""
        return pd.Index(list(self.points), dtype=object).get_indexer(pd.Index(points, dtype=object))

    def _origins(self, owners: Ints, days: Floats, horizons: Ints) -> Ints:
        """The last reading that is at least so many steps older than each day; -1 for none."""
        steps, ends = np.array([(m.step, m.trained_until) for m in self.points.values()])[owners].T
        origins = self._panel.latest(owners, days - steps * (horizons - SLACK))
        # A fitted rule has seen every training reading, so it cannot have forecast before the
        # last. The mix keeps to that too, so that all models are scored on the same rows.
        last = self._panel.latest(owners, np.nan_to_num(ends))
        return np.where((days <= ends) | (origins >= last), origins, -1)

    def _goes_on_from(self, old: "SeriesModel") -> bool:
        """Whether it differs from an earlier model only by readings that are later than all of its.

        Drivers may come late, so a model that has any starts again from its first reading.
        """
        before, now = old._panel, self._panel
        had = now.days <= before.days.max(initial=-np.inf)
        kinds = ([(p, m.mix, m.step) for p, m in each.points.items()] for each in (self, old))
        return (
            next(kinds) == next(kinds)
            and not any(model.history.outside for model in self.points.values())
            and np.array_equal(now.owners[had], before.owners)
            and np.array_equal([now.days[had], now.values[had]], [before.days, before.values])
        )

    def _replay(
        self, points: dict[str, PointModel], origins: Ints, progress: Progress | None
    ) -> Replay:
        rehearsed = [self.rehearsed.get(point) for point in points]
        return Replay(self._panel, list(points.values()), rehearsed, self.level, origins, progress)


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
