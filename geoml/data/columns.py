"""What the columns of a table are for: which are inputs, and how targets and blanks are read."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

import pandas as pd

from geoml.arrays import Task
from geoml.data import catalog
from geoml.data.dataset import Dataset
from geoml.data.profile import computed_from, is_surely_id, restates_target
from geoml.data.settings import DatasetSettings
from geoml.messages import InputError, Note, listing
from geoml.reading.column import Column
from geoml.reading.names import closest
from geoml.reading.settings import refuse_beyond
from geoml.reading.table import Table
from geoml.reading.units import as_unit

FEW = 10  # so many whole numbers could as well be classes

OFTEN = 0.1  # a share of blanks that lost readings seldom reach
SMOOTH = 0.8  # the correlation from one value to the next of a level or a load, but not of rain
_UNIT = re.compile(r"(?:\w+[ _])?units?|(?:计量|读数)?单位", re.I)
_RAIN = re.compile("rain|precip|雨|降水", re.I)


def implied_task(targets: Sequence[Column]) -> Task:
    """Regression for numbers, and classification for text. Unclear targets are refused."""
    for column in targets:
        if column.kind == "time":
            raise InputError(f"the target '{column.name}' holds dates. Name a measured column.")
        if could_be_classes(column):
            found = listing(f"{value:g}" for value in sorted(column.numbers().dropna().unique()))
            raise InputError(
                f"the target '{column.name}' holds only the whole numbers {found}. Set "
                "dataset.task to classification if they are classes, or else to regression."
            )
    kinds = {column.kind for column in targets}
    if {"number", "text"} <= kinds:
        raise InputError(
            "some targets hold numbers and others text. Give each kind a config of its own."
        )
    return "classification" if "text" in kinds else "regression"


def could_be_classes(column: Column) -> bool:
    """Whether a column holds so few whole numbers that they may be grades."""
    if column.kind != "number" or column.has_fractions:
        return False
    values = column.numbers()
    return 1 < values.nunique() <= min(FEW, values.count() / 2)


def unit_column(table: Table) -> str | None:
    """The column that gives each reading's unit, if there is one."""
    for name in filter(_UNIT.fullmatch, table.columns):
        units = table[name].labels().dropna().unique()
        if sum(map(bool, map(as_unit, units))) > len(units) / 2:
            return name
    return None


def read_classes(column: Column, given: Sequence[str]) -> tuple[pd.Series, tuple[str, ...], bool]:
    """Each row's class, all the classes, and whether they have an order."""
    labels = column.labels()
    found = list(labels.dropna().unique())
    refuse_beyond(
        "classes",
        len(found),
        f"the target '{column.name}'",
        "If it is a quantity, write it as plain numbers and set dataset.task to regression.",
    )
    if given:
        names = {_canonical(name): name for name in given}
        matches = {label: closest(_canonical(label), names) for label in found}
        if unknown := [label for label in found if len(matches[label]) != 1]:
            column.refuse(
                labels.isin(unknown).to_numpy(),
                f"is not among dataset.classes: {listing(given)}. Correct it, or list it there",
            )
        renamed = {label: names[matches[label][0]] for label in found}
        return labels.map(renamed).astype("str"), tuple(given), True
    if column.kind == "number":
        values = column.numbers(", or list the classes in dataset.classes")
        by_value = {value: f"{value:.15g}" for value in sorted(values.dropna().unique())}
        return values.map(by_value).astype("str"), tuple(by_value.values()), True
    return labels, tuple(sorted(found)), False


def _canonical(label: str) -> str:
    """A class without needless decimals, since an exported table writes class 2 as 2.0."""
    whole, _, fraction = label.replace(",", ".").partition(".")
    return whole if whole.lstrip("-").isdecimal() and not fraction.strip("0") else label


def choose_inputs(
    data: Dataset, table: Table, settings: DatasetSettings, by_default: bool
) -> tuple[list[str], list[Note]]:
    """The inputs that the settings list or else, `by_default`, all columns without a role."""
    ignored = {table[name].name for name in settings.ignore if table.has(name)}
    ignored |= {name for name in (data.along, data.drive) if name}
    if settings.inputs is not None:
        listed = [table[name].name for name in settings.inputs]
        inputs = [name for name in dict.fromkeys(listed) if name not in ignored]
        for name in inputs:
            _check_listed(table[name], data)
        return inputs, []
    if not by_default:
        return [], []
    not_inputs = catalog.entry(settings.name).not_inputs if settings.name else ()
    ignored |= {table[name].name for name in not_inputs if table.has(name)}
    ignored |= {name for name in data.frame if name not in data.groups}
    ignored |= {table[name].name for name in [*settings.time_columns, *settings.point_columns]}
    ignored |= {name for name in data.groups if data.frame[name].dtype != float}
    free = [name for name in table.columns if name not in ignored]
    unfit = [name for name in free if name in table.unnamed or table[name].kind in (None, "time")]
    note = Note(
        "Columns that are empty, hold dates or have no name are not inputs: {columns}.",
        columns=listing(unfit),
    )
    notes = [note] if unfit else []
    if table.dropped:
        columns = listing(f"{name} ({why})" for name, why in table.dropped.items())
        notes.append(
            Note(
                "Columns that some files or sheets lack are not inputs: {columns}.", columns=columns
            )
        )
    return [name for name in free if name not in unfit], notes


def without_misleading_inputs(data: Dataset) -> Dataset:
    """Check inputs that the user did not list: leave out ids, and refuse copies of the target."""
    ids = [name for name in data.inputs if is_surely_id(name, data.frame[name])]
    inputs = tuple(name for name in data.inputs if name not in ids)
    for name, target in product(inputs, data.targets) if inputs[1:] else ():
        if restates_target(data, name, target):
            raise InputError(
                f"'{name}' is the target '{target}' again, on another scale, so a model would only "
                "copy it. List it under dataset.ignore. If it is known before the target is, "
                "list it with the other inputs under dataset.inputs."
            )
    for target in data.targets:
        if 0 < len(sources := computed_from(data, target)) < len(inputs):
            raise InputError(
                f"the target '{target}' is worked out from {listing(sources)}, so a model would "
                "only redo the arithmetic. List them under dataset.ignore. If they are known "
                "before the target is, list them with the other inputs under dataset.inputs."
            )
    if not ids or not inputs:
        return data
    note = Note(
        "Ids say nothing of new rows, so they are not inputs unless dataset.inputs lists them: "
        "{columns}.",
        columns=listing(ids),
    )
    return replace(data, inputs=inputs, notes=(*data.notes, note))


def _check_listed(column: Column, data: Dataset) -> None:
    if column.name in data.targets:
        fault = "is a target"
    elif column.kind is None:
        fault = "is empty"
    elif column.kind == "time":
        fault = "holds dates, which belong under dataset.time"
    else:
        return
    raise InputError(f"'{column.name}' {fault}. Remove it from dataset.inputs.")


def refuse_unclear_blanks(data: Dataset, drivers: Iterable[str]) -> None:
    """Ask what a driver's blanks mean, if they may be zeros.

    A blank driver keeps its last value. For rain, that would make every dry day a wet one.
    """
    for name in drivers:
        if data.frame[name].dtype != float:
            continue
        values = data.frame.groupby(data.time)[name].first()  # points may share one gauge
        if may_be_zeros(values):
            raise InputError(
                f"'{name}' is blank at {values.isna().sum()} of {len(values)} times, and never 0. "
                f"If a blank means none, as on a dry day, set dataset.blank to {{{name}: zero}}. "
                f"If it was not measured, set it to {{{name}: unknown}}."
            )


def may_be_zeros(values: pd.Series) -> bool:
    """Whether values are often blank and never 0, although they jump about and come near it."""
    given = values.dropna()
    if values.isna().mean() < OFTEN or given.nunique() < 2 or given.min() <= 0:
        return False
    if _RAIN.search(str(values.name)):
        return True
    if given.is_monotonic_increasing or len(given) < 5:
        return False
    return bool(
        given.diff().var() > 2 * (1 - SMOOTH) * given.var() and given.min() < given.std() * 2
    )
