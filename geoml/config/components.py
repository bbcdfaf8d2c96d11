"""A config's `{name: elm, hidden: 20}` to the component that it names, and back."""

import math
import re
from functools import cache, partial
from itertools import product
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    PlainValidator,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    create_model,
    model_validator,
)
from pydantic_core import PydanticCustomError

from geoml import registry
from geoml.messages import InputError, suggestion


def fault(message: str, key: str | None = None) -> PydanticCustomError:
    """A validation error for the value being checked, or for one of its keys."""
    return PydanticCustomError("geoml", "{message}", {"message": message, "key": key})


def known_keys(valid: list[str], block: Any) -> Any:
    """Return a block of settings, after refusing any key that is not `valid`."""
    for key in block if isinstance(block, dict) else ():
        if key not in valid:
            raise fault(f"there is no such setting. {suggestion(key, valid)}", key)
    return block


class Strict(BaseModel):
    """A block of settings that refuses unknown keys, and suggests the nearest known one."""

    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, block: Any) -> Any:
        return known_keys(list(cls.model_fields), block)


def component(kind: str, *, optional: bool = True) -> PlainValidator:
    """A validator that turns a config's value into a component of this kind."""
    return PlainValidator(partial(build, kind, optional=optional))


def build(kind: str, block: Any, *, optional: bool = True) -> Any:
    """Build the component that a name, or a block with `name:`, describes."""
    if optional and block in (None, "none"):
        return None
    block = {"name": block} if isinstance(block, str) else block
    if not isinstance(block, dict) or not isinstance(block.get("name"), str):
        raise fault(f"give a name, or a block with `name:`. {suggestion('', registry.names(kind))}")
    settings = dict(block)
    try:
        cls = registry.get(kind, settings.pop("name"))
    except InputError as error:
        raise fault(str(error), "name") from None
    checked = _schema(cls).model_validate(settings)
    return cls(**{name: getattr(checked, name) for name in checked.model_fields_set})


def build_reducers(block: Any) -> tuple[Any, ...]:
    """One reducer for each combination of the settings that are given as lists."""
    if not isinstance(block, dict):
        return tuple(filter(None, [build("reducer", block)]))
    choices = [v if isinstance(v, list) and v else [v] for v in block.values()]
    if isinstance(block.get("name"), list):
        raise fault("name one reducer; to try several, use compare_with or a sweep.", "name")
    return tuple(build("reducer", dict(zip(block, c, strict=True))) for c in product(*choices))


def describe(*instances: Any) -> dict[str, Any] | None:
    """The block that builds these components again, with every default filled in."""
    if not instances or instances[0] is None:
        return None
    block = {"name": instances[0].name}
    cls: type = type(instances[0])
    for name in registry.parameters(cls):
        values = [plain(getattr(instance, name)) for instance in instances]
        distinct = [value for i, value in enumerate(values) if value not in values[:i]]
        block[name] = distinct if len(distinct) > 1 else distinct[0]
    return block


def plain(value: Any) -> Any:
    """A value in the types that YAML and JSON share."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value if isinstance(value, str | int | float | None) else str(value)


def _number(value: Any, check: ValidatorFunctionWrapHandler) -> Any:
    """Refuses NaN, which passes every bound, and lets a count be written as 2e3."""
    try:
        checked = check(value)
    except ValidationError:
        if not isinstance(value, str) or not re.fullmatch(r"\d+(\.\d+)?[eE]\+?\d", value):
            raise
        checked = check(float(value))
    if isinstance(checked, float) and math.isnan(checked):
        raise fault(f"found '{value}', which no setting takes. Leave the key out for its default.")
    return checked


@cache
def _schema(cls: type) -> type[BaseModel]:
    fields: dict[str, Any] = {
        p.name: (Annotated[p.annotation, WrapValidator(_number)], ... if p.required else p.default)
        for p in registry.parameters(cls).values()
    }
    return create_model(cls.__name__, __base__=Strict, **fields)
