"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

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
