"""Target columns as quantities or as classes."""

from collections.abc import Sequence

import pandas as pd

from geoml.arrays import Task
from geoml.messages import InputError, listing
from geoml.reading.column import Column
from geoml.reading.names import closest
from geoml.reading.settings import refuse_beyond

FEW = 10  # so many whole numbers could as well be classes


def implied_task(targets: Sequence[Column]) -> Task:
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
    if column.kind != "number" or column.has_fractions:
        return False
    values = column.numbers()
    return 1 < values.nunique() <= min(FEW, values.count() / 2)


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
    """A table exported with decimals writes class 2 as 2.0."""
    whole, _, fraction = label.replace(",", ".").partition(".")
    return whole if whole.lstrip("-").isdecimal() and not fraction.strip("0") else label
