"""Arguments that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")]
TableFile = Annotated[Path, typer.Option(metavar="FILE", help="The .csv or .xlsx file to write.")]
Lang = Annotated[Literal["en", "zh"], typer.Option(help="English or Chinese.")]
ConfigFile = Annotated[Path, typer.Argument(metavar="CONFIG", help="A YAML config.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override a setting: learner.hidden=30."),
]
RunsFolder = Annotated[Path, typer.Option("--out", metavar="DIR", help="Where run folders go.")]
Jobs = Annotated[
    int | None, typer.Option(help="Worker processes. Default: every core, once that pays.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler: tcp://host:8786.")
]
Sheet = Annotated[str | None, typer.Option(help="The sheet, if several fit.")]
Encoding = Annotated[str | None, typer.Option(help="The encoding, such as big5.")]
DateFormat = Annotated[str | None, typer.Option(help="Such as %d/%m/%Y.")]
Decimal = Annotated[
    Literal["point", "comma"] | None, typer.Option(help="The decimal mark, if unclear.")
]
Plugins = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="A Python file with components of your own."),
]


def with_plugins(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the option --plugin. The files are loaded before it starts."""

    @wraps(command)
    def call(plugin: list[Path] | None = None, **arguments: Any) -> None:
        if plugin:
            from geoml import registry

            registry.use(plugin)
        command(**arguments)

    option = inspect.Parameter(
        "plugin", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Plugins
    )
    parameters = [*inspect.signature(command).parameters.values(), option]
    call.__dict__["__signature__"] = inspect.Signature(parameters)
    return call
