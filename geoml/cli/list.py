from typing import Annotated

import typer


def list_(
    markdown: Annotated[bool, typer.Option("--markdown", help="As the config reference.")] = False,
) -> None:
    """List the data sets and components, with each parameter and its default."""
    from geoml.config.reference import as_markdown, as_text

    typer.echo(as_markdown() if markdown else as_text(), nl=False)
