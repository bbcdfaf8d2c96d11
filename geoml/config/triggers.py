"""Triggers as people write them: in a config, in an option, or in a cell of a table.

All come down to one form of text, such as `30 or 25 and rate 2 or rate 2.1 and 3 running`.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from geoml.config.components import fault, known_keys
from geoml.data.limit import Limit
from geoml.data.register import LEVELS
from geoml.messages import InputError
from geoml.tracking.exceedances import Condition

TERMS = {"value": "{}", "rate": "rate {}", "running": "{} running"}
_OR, _AND = re.compile(r"[;；或]|\bor\b"), re.compile(r"[&且]|\band\b")
_RATE = re.compile(r"(?:rate|速率) ?(.+)")
_RUNNING = re.compile(r"(?:连续 ?)?([1-9]\d*) ?(?:(?:readings? )?running|次)")

# By level, as it was written; or the path of a table.
TriggerSettings = dict[str, Any] | str | None


def trigger_settings(block: Any) -> TriggerSettings:
    """Validate the `triggers` key."""
    if block is None or isinstance(block, str):
        return block
    if not isinstance(block, dict):
        raise fault("give a block such as {amber: 20, red: 30}, or the path of a table.")
    levels = {k: value for k, value in known_keys(list(LEVELS), block).items() if value is not None}
    for level, value in levels.items():
        try:
            for text in trigger_texts(value):
                read_conditions(re.split("[=＝]", text)[-1], level, lambda own, _: Limit.parse(own))
        except InputError as error:
            raise fault(str(error), level) from None
    return levels


def trigger_texts(value: Any) -> list[str]:
    """One level as texts, each of which may start with `NAME=` to say what it is about."""
    if isinstance(value, Mapping) and value.keys().isdisjoint(TERMS):
        return [f"{name}={text}" for name, own in value.items() for text in trigger_texts(own)]
    items = list(value) if isinstance(value, list | tuple) else [value]
    if not any(isinstance(item, Mapping) for item in items):
        return list(map(str, items))
    conditions = [item if isinstance(item, Mapping) else {"value": item} for item in items]
    if unknown := [key for own in conditions for key in own if key not in TERMS]:
        raise InputError(f"a condition takes value, rate and running, but not '{unknown[0]}'.")
    terms = ([TERMS[key].format(cell) for key, cell in own.items()] for own in conditions)
    return [" or ".join(map(" and ".join, terms))]


def read_conditions(
    text: str, level: str, read_limit: Callable[[str, bool], Limit]
) -> tuple[Condition, ...]:
    """`read_limit` is given the text of each limit, and whether it is that of a rate."""
    conditions = []
    for alternative in _OR.split(text):
        terms: list[tuple[str, Any]] = []
        for term in map(str.strip, _AND.split(alternative)):
            if running := _RUNNING.fullmatch(term):
                terms.append(("running", int(running[1])))
            elif (rate := _RATE.fullmatch(term)) or level.endswith("rate"):
                terms.append(("rate", read_limit(rate[1] if rate else term, True)))
            else:
                terms.append(("value", read_limit(term, False)))
        condition = Condition(**dict(terms))
        if len(dict(terms)) < len(terms) or not (condition.value or condition.rate):
            raise InputError(
                f"found '{alternative.strip()}'. Give a value, a rate or both, as in "
                "'25 and rate 2 and 3 running'."
            )
        conditions.append(condition)
    return tuple(conditions)
