"""A first config: written for the user's own table, or copied from the shipped examples."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import takewhile
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from geoml.config.load import Document, parse_assignment, validate
from geoml.data.recognise import Proposal, propose
from geoml.data.site import first_register
from geoml.evaluation.splits import KFoldSplit
from geoml.messages import InputError, listing, suggestion
from geoml.reading.table import expand

WIDTH = 100
_COMMENTS = {  # in the order of the config
    "path": "relative to this file",
    "target": "",
    "along": "the position; rows are scored in the order of driving",
    "drive": "",
    "inputs": "keep only what is known before the target is measured",
    "task": "regression or classification",
    "classes": "from least to most severe",
    "time": "rows are scored in this order",
    "point": "",
    "depth": "each point is a profile, judged at its worst depth",
    "kind": "nothing is shared between kinds or units",
    "unit": "",
    "id": "in `geoml update`, a row with a known id corrects that row",
    "group": "rows that share this stay on one side of a split",
}
_DATA_FILE = re.compile(r"(?:\.\./)+data/([\w.-]+)")


def start_config(
    data: list[Path], targets: list[str], sheet: str | None, overrides: list[str], out: Path | None
) -> tuple[Path, list[str]]:
    """Write a config for the user's table. Return its path, and what was assumed in it."""
    path = _as_pattern(data)
    # A config needs a target, so `*` stands in until the points of a wide sheet have been found.
    dataset = {"path": str(path), "target": targets or "*"} | ({"sheet": sheet} if sheet else {})
    document = Document({"dataset": dataset, "learner": "linear"}, {(): "the command line"})
    for override in overrides:
        key, value = parse_assignment(override, "--set")
        if not key.startswith("dataset."):
            raise InputError(f"--set {override}: init takes only keys that start with 'dataset.'.")
        document = document.with_value(key, value, f"--set {override}")
    settings = validate(document).dataset
    if not targets and settings.target == ("*",):
        settings = settings.model_copy(update={"target": ()})
    try:
        proposal = propose(settings)
    except InputError as error:
        how = " Here a key is given as --set dataset.KEY=VALUE." * ("dataset." in str(error))
        raise InputError(f"{error}{how}") from error
    out = out or Path(f"{path.stem.strip('*?-_ ') or 'points'}.yaml".replace("*", "_"))
    register = out.with_name(f"{out.stem}_points.csv")
    rows = first_register(proposal.data) if proposal.series else pd.DataFrame()
    if len(rows) < 2 and not (len(rows) and proposal.settings.depth):
        _create({out: _config_text(proposal, out, "").encode("utf-8")})
        return out, _decisions(proposal)
    text = _config_text(proposal, out, register.name).encode("utf-8")
    _create({out: text, register: rows.to_csv(index=False).encode("utf-8-sig")})
    told = [f"Wrote {register}: fill in each point's triggers, and what else you know of it."]
    if len(levels := rows["point"][rows["initial"].notna()]):
        told.append(f"It turns the levels of {listing(levels)} into mm from their first readings.")
    return out, [*_decisions(proposal), *told]


def _as_pattern(files: list[Path]) -> Path:
    """One pattern for the files to which a shell expanded it, so that later files match too."""
    files = sorted({file.parent.resolve() / file.name for file in files})
    if len(files) == 1:
        return files[0]
    for keep_start in (False, True):  # `*.csv` if that will do, and otherwise `P*.csv`
        parts = zip(*(file.parts for file in files), strict=False)
        pattern = Path(*(_wildcard(names, keep_start) for names in parts))
        with suppress(InputError):
            if sorted(expand(str(pattern))) == files:
                return pattern
    raise InputError(
        f"a config names one file or one pattern, and none matches just {listing(files, 3)}. Put "
        'them in a folder of their own, or give a pattern in quotes, as in "pts/*.csv".'
    )


def _wildcard(names: tuple[str, ...], keep_start: bool) -> str:
    """A pattern for some names: their suffix and, with `keep_start`, what they all start with."""
    if len(set(names)) == 1:
        return names[0]
    letters = takewhile(lambda each: len(set(each)) == 1, zip(*names, strict=False))
    start = "".join(each[0] for each in letters) if keep_start else ""
    return f"{start}*{Path(names[0]).suffix}"


def _decisions(proposal: Proposal) -> list[str]:
    """What the config assumes, for the terminal."""
    settings, data = proposal.settings, proposal.data
    inputs, time = listing(settings.inputs or (), 12), " and ".join(settings.time_columns)
    if proposal.series:
        lines = [
            f"Read as a series in '{time}', forecast from its own past (features: lags). "
            "No other column is an input."
        ]
    elif data.drive:
        count = data.frame[data.drive].nunique()
        drives = f"{count} drives" if count > 1 else "a drive"
        lines = [f"Read as {drives} along '{data.along}', never shuffled. Inputs: {inputs}"]
    else:
        lines = [f"Read as a table of cases. Inputs: {inputs}"]
        if settings.time:
            lines.append(f"The latest rows by '{time}' are the test.")
    if data.point:
        named = data.frame[data.point].dropna().unique()
        points = dict.fromkeys(data.layout.instrument_at(point)[0] for point in named)
        lines.append(f"{len(points)} points: {listing(points)}")
    if data.targets[1:]:
        lines.append(f"{len(data.targets)} targets: {listing(data.targets)}")
    if settings.group:
        lines.append(f"Rows that share {listing(settings.group)} stay on one side of a split.")
    return [*lines, *_left_out(proposal), *map(str, data.notes)]


def _config_text(proposal: Proposal, out: Path, register: str) -> str:
    settings, data = proposal.settings, proposal.data
    block = settings.model_dump(mode="json", exclude_defaults=True)
    block["path"] = _relative(Path(settings.path or ""), out.resolve().parent)
    if len(settings.target) == 1:
        block["target"] = settings.target[0]
    inputs = block.pop("inputs")
    keys = [key for key in dict.fromkeys([*_COMMENTS, *block]) if key in block]

    lines = [_comment(f"Look at what is read with `geoml check {out.name}`, then `geoml run` it.")]
    lines += ["dataset:", *(_entry(key, block[key]) for key in keys)]
    if settings.task == "classification" and not settings.classes:
        lines.append("  # classes: [...]  # if text classes have an order, least severe first")
    if not proposal.series:
        lines.append(_entry("inputs", inputs))
    if unclear := [name for name in proposal.unclear_blanks if name not in settings.blank]:
        zeros = _yaml(dict.fromkeys(unclear, "zero"))
        lines.append("  " + _comment(f"blank: {zeros}  # or unknown; a driver must say which"))
    lines += ["  " + _comment(line) for line in _left_out(proposal)]
    if register:
        lines.append(
            f"points: {_yaml(register)}  # the register: kinds, units, positions, triggers"
        )
    if proposal.series:
        lines.append("features: lags  # forecast from the latest readings")
    if proposal.series and inputs:
        lines.append("# To add an outside cause: features: {name: lags, drivers: [COLUMN]}")
        lines.append("# For a dam: features: {name: hst, level: COLUMN, datum: BASE LEVEL}")
        lines.append(_comment(f"Other columns: {listing(inputs, 12)}"))
    groups = len(data.frame.drop_duplicates(list(data.groups))) if data.groups else 0
    if 1 < groups < KFoldSplit.folds and not data.time and not data.along:
        lines.append(f"split: {{name: kfold, folds: {groups}}}  # one group a fold")
    if data.along:
        lines.append("ahead: 1  # predict the next row; raise it if measurements lag behind")
        lines.append("seeds: 1  # one walk along the drive")
    lines.append("learner: auto  # `geoml list` shows the others")
    return "\n".join(lines) + "\n"


def _left_out(proposal: Proposal) -> list[str]:
    """A line for each reason."""
    columns = defaultdict(list)
    for name, why in proposal.left_out.items():
        columns[why].append(name)
    return [f"Left out: {', '.join(names)} ({why})" for why, names in columns.items()]


def copy_example(name: str, out: Path | None) -> Path:
    """Copy a shipped config, with its data beside it. Returns the config's path."""
    root = files("geoml_examples")
    examples = _examples(root / "configs")
    if name not in examples:
        raise InputError(f"there is no example '{name}'. {suggestion(name, examples)}")
    text = examples[name].read_text("utf-8")
    out = out or Path(f"{name.replace('/', '_')}.yaml")
    new = {out: _DATA_FILE.sub(r"\1", text).encode("utf-8")}
    for file in _DATA_FILE.findall(text):
        content, copy = (root / "data" / file).read_bytes(), out.parent / file
        if not (copy.is_file() and copy.read_bytes() == content):  # examples may share a table
            new[copy] = content
    _create(new)
    return out


def _examples(folder: Traversable) -> dict[str, Traversable]:
    """Configs by name. One in a subfolder also has its bare name, unless that is taken."""
    items = sorted(folder.iterdir(), key=lambda item: item.name)
    found = {i.name.removesuffix(".yaml"): i for i in items if i.name.endswith(".yaml")}
    for subfolder in (item for item in items if item.is_dir()):
        for name, config in _examples(subfolder).items():
            found[f"{subfolder.name}/{name}"] = config
            found.setdefault(name, config)
    return found


def _create(contents: dict[Path, bytes]) -> None:
    for path in contents:
        if path.exists():
            raise InputError(f"{path} exists, and is left as it is. Move it, or use another --out.")
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)


def _relative(path: Path, folder: Path) -> str:
    """Paths that share only the root, or not even a drive, stay absolute."""
    if path.parts[:2] != folder.parts[:2]:
        return path.as_posix()
    return Path(os.path.relpath(path, folder)).as_posix()


def _entry(key: str, value: Any) -> str:
    """A key of the dataset block. A long list goes on lines of its own."""
    comment = f"  # {_COMMENTS[key]}" if _COMMENTS.get(key) else ""
    line = f"  {key}: {_yaml(value)}{comment}"
    if len(line) <= WIDTH or not isinstance(value, list):
        return line
    rows = [""]
    for item in map(_yaml, value):
        if rows[-1] and len(rows[-1] + item) > WIDTH - 10:
            rows.append("")
        rows[-1] += f" {item},"
    return f"  {key}:{comment}\n    [" + "\n    ".join(rows)[1:-1] + "]"


def _yaml(value: Any) -> str:
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=10**6)
    return text.strip()[1:-1]


def _comment(text: str) -> str:
    return "# " + "".join(filter(str.isprintable, text))
