"""The `triggers:` of a config: a block of values for all points, or the path of a table."""

import re
from typing import Any

from geoml.config.components import fault, known_keys
from geoml.data.limit import Limit
from geoml.messages import InputError

LEVELS = ("amber", "red", "amber_rate", "red_rate")

# By level, texts as `--limit` takes them; or the path of a table.
TriggerSettings = dict[str, list[str]] | str | None


def trigger_settings(block: Any) -> TriggerSettings:
    """Validate the `triggers` key, and return each level's values as a list of texts."""
    if block is None or isinstance(block, str):
        return block
    if not isinstance(block, dict):
        raise fault("give a block such as {amber: 20, red: 30}, or the path of a table.")
    return {
        level: _texts(level, value)
        for level, value in known_keys(list(LEVELS), block).items()
        if value is not None
    }


def written_triggers(triggers: dict[str, list[str]] | str) -> Any:
    """The triggers as a config would give them."""
    if isinstance(triggers, str):
        return triggers
    return {level: texts[0] if len(texts) == 1 else texts for level, texts in triggers.items()}


def _texts(level: str, value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [f"{name}={own}" for name, own in value.items()]
    texts = [str(each) for each in (value if isinstance(value, list) else [value])]
    for text in texts:
        try:
            Limit.parse(re.split("[=＝]", text)[-1])
        except InputError as error:
            raise fault(str(error), level) from None
    return texts
