"""One pass through a site's readings in order of time, after which it can forecast from them.

No reading affects anything before its time. So a pass can stop, keep its `Progress`, and go on when
later readings have come, with the result of a single pass.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geoml.arrays import Floats, Ints
from geoml.models.series.drivers import LagRegression
from geoml.models.series.jumps import Jumps
from geoml.models.series.mix import Mix
from geoml.models.series.panel import LEADS, Panel, Tables
from geoml.models.series.point_model import PointModel
from geoml.models.series.runaway import EARLIEST, LATEST, Runaways
from geoml.models.series.scales import advance_widths, scale_at
from geoml.saveable import Saveable


@dataclass(frozen=True)
class Progress(Saveable, saved_as="Progress"):
    """As much of a replay as later readings and forecasts need."""

    until: float  # the day of its last reading
    rows: Ints  # those that a later reading may be forecast from
    tables: dict[str, Floats]  # with an entry for each of `rows`
    totals: dict[str, Floats]  # the running sums


class Replay:
    """It can forecast from the rows in `origins`. If `progress` lacks one, it starts afresh."""

    def __init__(
        self,
        panel: Panel,
        points: Sequence[PointModel],
        rehearsed: Sequence[Floats | None],
        level: float | None,
        origins: Ints,
        progress: Progress | None,
    ) -> None:
        self.panel, self.points, self.rehearsed, self.level = panel, points, rehearsed, level
        self.tables, new = Tables(np.ones(len(panel.days), bool)), np.arange(len(panel.days))
        self.totals: dict[str, NDArray[Any]] = {
            "tested": np.zeros((len(points), len(LEADS)), np.float32)
        }
        if progress:
            is_new = panel.days > progress.until
            kept, is_held = np.flatnonzero(~is_new)[progress.rows], is_new.copy()
            is_held[kept] = True
            if is_held[origins[origins >= 0]].all():
                self.tables, new = Tables(is_held), new[is_new]
                self.totals = {name: sums.copy() for name, sums in progress.totals.items()}
                for name, entries in progress.tables.items():
                    self.tables.put(name, kept, entries)
        self.jumps = Jumps.of(panel)
        self.mix = Mix(panel, self.jumps.steady, self.tables)
        self.lags = next((point.mix for point in points if point.mix), None)
        self.is_mixed = np.array([bool(point.mix) for point in points])[panel.owners]
        if len(new) and (self.lags or level):
            self._advance(new)

    @property
    def tested(self) -> Floats:
        """(points, leads): how many errors the bands rest on."""
        return self.totals["tested"].round()

    def progress(self) -> Progress:
        panel, rows = self.panel, np.arange(len(self.panel.days))
        lasts = np.flatnonzero(np.diff(panel.owners, append=-1))
        needed_from = np.zeros(len(self.points), int)
        needed_from[panel.owners[lasts]] = panel.origins(lasts)[:, -1]
        rows = rows[rows >= needed_from[panel.owners]]
        tables = {name: self.tables.at(name, rows) for name in self.tables}
        return Progress(float(panel.days.max(initial=-np.inf)), rows, tables, self.totals)

    def answers(self, origins: Ints, days: Floats) -> dict[str, Floats]:
        """The columns of predictions for each day from its origin; NaN where that is -1."""
        panel, made = self.panel, origins >= 0
        origins, days = origins[made], days[made]
        ahead, mixed = panel.ahead(origins, days), self.is_mixed[origins]
        predicted = self._by_rules(origins, days)
        # A jump may prove a spike or a step, so the band holds both levels.
        doubt, if_spike = self.jumps.doubt[origins], predicted.copy()
        if_spike[doubt != 0] = self._by_rules(origins[doubt != 0] - 1, days[doubt != 0])
        # A curve has nothing to say from before its start.
        if_spike = np.where(np.isnan(if_spike), predicted - doubt, if_spike)
        levels = np.array([predicted, if_spike, if_spike + doubt, predicted])
        if mixed.any():
            levels[:, mixed] = self._by_mix(origins[mixed], days[mixed])
        scale = np.full(len(days), np.nan)
        if "widths" in self.tables:
            scale = scale_at(self.tables["widths"], self.tables.slots[origins], ahead)
            # A fitted rule has seen its training readings, so those take the rehearsed forecasts.
            ends = np.array([point.trained_until for point in self.points])
            seen = np.flatnonzero(~mixed & (days <= ends[panel.owners[origins]]))
            levels[:, seen] = self._rehearsed(origins[seen], days[seen])[:, 0]
        columns = np.full((5, len(made)), np.nan)
        columns[:, made] = ahead.round().clip(1), levels[0], levels.min(0), levels.max(0), scale
        return dict(zip(("horizon", "predicted", "least", "most", "scale"), columns, strict=True))

    def _advance(self, new: Ints) -> None:
        panel, origins = self.panel, self.panel.origins(new)
        # What works point by point is done for all rows at once, and not in every batch.
        starts = np.where(origins < 0, new[:, None], origins).ravel()
        days = np.repeat(panel.days[new], len(LEADS))
        driven = self._driven(starts, days)
        ruled = self._out_of_sample(new, origins) if self.level else None
        shifts = panel.values - self.jumps.steady
        for batch in panel.batches(new, self.totals):
            rows, origins, among = batch.rows, batch.origins, np.searchsorted(new, batch.rows)
            forecasts = np.full(origins.shape, np.nan) if ruled is None else ruled[among]
            if self.lags:
                own = None if driven is None else driven.reshape(-1, len(LEADS))[among]
                moved = self._hastened(origins, batch.ahead, self.mix.advance(batch, own))
                mixed = self.is_mixed[rows]
                forecasts[mixed] = (panel.values[origins] + moved)[mixed]
            if self.level:
                # Forecasts from a jump have a band of their own kind, and do not count.
                counts = batch.reached & (self.jumps.doubt[origins] == 0)
                errors = np.where(counts, panel.values[rows, None] - forecasts, np.nan)
                jumped = shifts[rows, None] - shifts[origins]
                advance_widths(batch, errors, jumped, self.level, self.tables)

    def _by_mix(self, origins: Ints, days: Floats) -> Floats:
        """(4, origins): the forecast; then if a jump comes back, if it lasts, and in a runaway."""
        ahead, latest = self.panel.ahead(origins, days), self.panel.values[origins]
        moved = self.mix.movement(origins, ahead, self._driven(origins, days))
        runaway = self._runaways.movement(origins, days - self.panel.days[origins], EARLIEST)
        predicted = latest + self._hastened(origins, ahead, moved) - self.jumps.comeback[origins]
        if_away = np.where(self._runaways.blocks[origins] > 0, latest + runaway, predicted)
        return np.array(
            [predicted, latest + moved - self.jumps.doubt[origins], latest + moved, if_away]
        )

    def _hastened(self, origins: Ints, ahead: Floats, moved: Floats) -> Floats:
        """A movement, drawn towards the mildest runaway as far as that is trusted."""
        trust, moved = self._runaways.trust[origins], moved.astype(float)
        rows, on = origins[trust > 0], trust > 0
        runaway = self._runaways.movement(rows, ahead[on] * self.panel.steps[rows], LATEST)
        moved[on] += trust[on] * (runaway - moved[on])
        return moved

    @cached_property
    def _runaways(self) -> Runaways:
        return Runaways.of(self.panel, self.jumps, self.tables.held)

    def _driven(self, origins: Ints, days: Floats) -> Floats | None:
        """The movements by the mix's member with drivers."""
        if not (self.lags and self.lags.drivers):
            return None
        moved = np.zeros(len(days))
        for number, own in self.panel.by_point(origins):
            point, (first, stop) = self.points[number], self.panel.starts[number : number + 2]
            steady = replace(point.history, values=self.jumps.steady[first:stop])
            member = LagRegression.fit(steady, point.step, self.lags)
            moved[own] = member.movement(steady, origins[own] - first, days[own], point.step)
        return moved

    def _by_rules(self, origins: Ints, days: Floats) -> Floats:
        """The forecasts of fitted rules; NaN at points that have none."""
        values, ruled = np.full(len(days), np.nan), np.flatnonzero(~self.is_mixed[origins])
        for number, own in self.panel.by_point(origins[ruled]):
            if (point := self.points[number]).rule:
                (first, stop), own = self.panel.starts[number : number + 2], ruled[own]
                is_spike = self.jumps.is_gross[first:stop]
                values[own] = point.forecast(origins[own] - first, days[own], is_spike)
        return values

    def _out_of_sample(self, rows: Ints, origins: Ints) -> Floats:
        """(rows, leads): what fitted rules forecast of readings that they had not seen."""
        panel, forecasts = self.panel, self._rehearsed(rows, self.panel.days[rows])
        ends = np.nan_to_num([point.trained_until for point in self.points])
        last_seen = panel.latest(np.arange(len(ends)), ends)[panel.owners[rows]]
        fair = origins >= last_seen.clip(0)[:, None]
        days = np.broadcast_to(panel.days[rows, None], origins.shape)
        forecasts[fair] = self._by_rules(origins[fair], days[fair])
        return forecasts

    def _rehearsed(self, rows: Ints, days: Floats) -> Floats:
        """(rows, leads): the rehearsed forecasts for each row's point on a day, or NaN."""
        forecasts = np.full((len(rows), len(LEADS)), np.nan)
        for number, own in self.panel.by_point(rows):
            if (table := self.rehearsed[number]) is not None:
                nearest = table[np.searchsorted(table[:-1, 0], days[own])]
                forecasts[own] = np.where(nearest[:, :1] == days[own, None], nearest[:, 1:], np.nan)
        return forecasts
