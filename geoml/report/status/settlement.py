"""What a status report says of final settlement, where the run's model is a curve."""

from contextlib import suppress

import pandas as pd

from geoml.apply.status.site import Site
from geoml.data.series import Series
from geoml.messages import InputError, Note
from geoml.models.curves.curve import Curve
from geoml.models.curves.final_settlement import settlement_notes, settlement_tables
from geoml.models.method import stacked
from geoml.report.formatting import Table, with_unit
from geoml.report.settlement import STORED, Settlement


def settlements(site: Site) -> list[Settlement]:
    found = []
    for target in site.saved.targets if site.curve else ():
        assert site.curve
        readings = {each.point: each.readings for each in site.standings if each.target == target}
        if tables := _renewed(site.curve, target, dict(sorted(readings.items()))):
            label = with_unit(target, site.saved.layout.units)
            found.append(
                Settlement(target, label, *(tables.get(n, pd.DataFrame()) for n in STORED))
            )
    return found


def warnings(found: list[Settlement]) -> list[Note]:
    return [note for each in found for note in settlement_notes(each.by_method)]


def tables(found: list[Settlement]) -> list[Table]:
    every = (make(len(each.together)) for each in found for make in (each.ranges, each.dates))
    return [table for table in every if table.rows]


def _renewed(curve: Curve, target: str, readings: dict[str, Series]) -> dict[str, pd.DataFrame]:
    """The tables that a new run would write. A point whose start is not known has none."""
    found = []
    for point, series in readings.items():
        with suppress(InputError):
            if len(series):
                curve.check([series], [each.name for each in readings.values()])
                found.append((point, settlement_tables(curve, series)))
    return stacked("target", [(target, stacked("point", found))])
