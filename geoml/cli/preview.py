"""A plan, as `geoml check` shows it."""

from collections import Counter
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from geoml.cli.console import printable
from geoml.config.components import describe
from geoml.data.profile import describe_columns
from geoml.study.plan import Plan

_PURPOSES = {
    "score": "to score the models",
    "blocked": "on contiguous blocks",
    "learning_curve": "for the learning curve",
    "final": "for the final model",
}


def print_plan(plan: Plan, console: Console) -> None:
    """Print the data's columns, the trials that are planned, and the warnings."""
    for line in _data_lines(plan):
        console.print(printable(line), soft_wrap=True)
    keys = ("name", "role", "type", "gaps", "distinct", "min", "max")
    table = Table(*(Column(key, overflow="fold") for key in keys), box=box.SIMPLE_HEAD)
    for column in describe_columns(plan.data):
        table.add_row(*(_cell(column[key]) for key in keys))
    console.print(table)
    for line in [*_trial_lines(plan), *(f"Warning: {note}" for note in plan.notes)]:
        console.print(printable(line), soft_wrap=True)


def _data_lines(plan: Plan) -> list[str]:
    data = plan.data
    kind = "synthetic data" if data.synthetic else "data"
    duplicates = int(data.frame.duplicated().sum())
    lines = [f"{data.name} ({kind}): {len(data.frame)} rows, {duplicates} duplicates; {data.task}"]
    for target, (method, *_) in plan.methods.items():
        sample = method.sample
        points = f" of {len(sample.by_point())} points" if data.point else ""
        classes = f"; classes {(' < ' if data.ordered else ', ').join(sample.classes)}"
        lines.append(
            f"{target}: {len(sample.usable)} rows{points} used{classes * bool(sample.classes)}"
        )
    return lines


def _trial_lines(plan: Plan) -> list[str]:
    split = describe(plan.config.split) or {}
    settings = ", ".join(
        f"{key} {value}" for key, value in split.items() if value and key != "name"
    )
    first = min(plan.trials, key=lambda trial: trial.purpose != "score")
    counts = Counter(trial.purpose for trial in plan.trials)
    if not counts["score"]:
        return []
    return [
        f"Split: {split['name']} ({settings}); the first fold trains on {len(first.training.rows)} "
        f"rows and tests {len(first.test)}",
        "Models: " + ", ".join(f"{recipe.label} ({recipe.role})" for recipe in plan.recipes),
        f"Planned: {len(plan.trials)} trials over {len(plan.config.seeds)} seeds: "
        + ", ".join(f"{count} {_PURPOSES[purpose]}" for purpose, count in counts.items()),
    ]


def _cell(value: Any) -> str:
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else printable(value)
