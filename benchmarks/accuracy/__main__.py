"""Print the measured tables of the docs, as Markdown: all sections, or those that are named.

A section is a module of this package. Its `measure()` yields pairs of a title and a table.
"""

import argparse
from importlib import import_module

import pandas as pd
from threadpoolctl import threadpool_limits

from geoml.messages import suggestion

SECTIONS = [
    "tables",
    "skewed",
    "classes",
    "rare",
    "intervals",
    "laboratory",
    "swarms",
    "drives",
    "dam",
    "series",
    "status",
    "forecasts",
    "runaways",
    "alarms",
    "attention",
    "advice",
    "fit-time",
]


def markdown(table: pd.DataFrame) -> str:
    rows = [[str(table.index.name or ""), *map(str, table.columns)]]
    rows += [["---"] + ["--:"] * table.shape[1]]
    rows += [[_text(value) for value in row] for row in table.itertuples()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _text(value: object) -> str:
    return f"{value:.3f}".replace("nan", "") if isinstance(value, float) else str(value)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    names = parser.parse_args().names or SECTIONS
    for name in names:
        if name not in SECTIONS:
            parser.error(f"there is no section '{name}'. {suggestion(name, SECTIONS)}")
    for name in names:
        section = import_module(f"benchmarks.accuracy.{name.replace('-', '_')}")
        with threadpool_limits(1):
            for title, table in section.measure():
                print(f"## {title}\n\n{markdown(table)}\n", flush=True)


if __name__ == "__main__":
    main()
