"""Keeping a command's output from replacing what cannot be made again.

Imports are late, because most outputs are new files outside any run, and need none of them.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path, PureWindowsPath
from typing import Any

from geoml.messages import InputError
from geoml.store.checksums import DamagedFile, read_checked

# What geoml keeps in a run's or sweep's folder, apart from the tables.
KEPT_NAMES = """run.json sweep.json config.yaml report.html checks.csv errors.log .lock
    equation.html model updates checkpoints figures"""


def refuse_overwriting(
    outputs: Iterable[Path | None],
    data: Path | Iterable[Path] | None = None,
    runs: Iterable[Path] = (),
) -> None:
    """Raise InputError unless every output may be written.

    None may be another output, a config, or a file of any run folder; nor the `data` (files or
    patterns), or a file that one of the `runs` has learnt from.
    """
    named: dict[str, Path] = {}
    given = [data] if isinstance(data, Path) else list(data or ())
    runs = list(runs)
    for output in filter(None, outputs):
        path = output.resolve()
        key = str(path).casefold()  # Windows and macOS take both spellings for one file
        if key in named:
            raise InputError(f"{named[key]} and {output} are one file. Give each output its own.")
        named[key] = output
        kept = _part_of_a_run(path) or (path.is_file() and _source(path, given, runs))
        if kept:
            raise InputError(f"writing {output} would overwrite {kept}. Choose another name.")


def _part_of_a_run(path: Path) -> str | None:
    """Describe the run result that lies at a path, if any. A user's own files there are none."""
    for folder in (path, *path.parents):
        marks = [(folder / name).is_file() for name in ("run.json", "config.yaml", "trials.csv")]
        if sum(marks) > 1 or (folder / "sweep.json").is_file():  # it may have lost one
            from geoml.store.format_1 import FURTHER, SCORES

            names = {*KEPT_NAMES.split(), *_info(folder).get("files", ())}
            names |= {f"{table}.csv" for table in (*SCORES, *FURTHER.split())}
            if path == folder or path.relative_to(folder).parts[0].casefold() in names:
                return f"a result of {folder}"
    return None


def _source(file: Path, given: list[Path], runs: list[Path]) -> str | None:
    """Describe the input data or config that a file is, if it is any."""
    if any(_is_among(file, pattern) for pattern in given):
        return "the data that you gave"
    for run in runs:
        if _was_read_by(file, run):
            return f"data that {run} was trained or updated on"
    return "a config" if file.suffix.lower() in (".yaml", ".yml") else None


def _was_read_by(file: Path, run: Path) -> bool:
    from geoml.data.catalog import cache_folder
    from geoml.store.updates import sources

    config = _config(run)
    dataset = config["dataset"]
    read = [*sources(run), *filter(None, [dataset.get("path")])]
    # A project that was moved, or copied from another machine, still records the old place.
    moved = [PureWindowsPath(text).name for text in read if not _files(run / text)]
    others = [text for text in _texts(config) if Path(text).is_absolute()]  # such as `triggers`
    if dataset.get("name"):
        others.append(str(cache_folder() / dataset["name"] / "*"))
    with file.open("rb") as content:
        copy = file_digest(content, "sha256").hexdigest() == _info(run)["data"]["checksum"]
    return copy or file.name in moved or any(_is_among(file, run / t) for t in [*read, *others])


def _is_among(file: Path, pattern: Path) -> bool:
    return any(file.samefile(other) for other in _files(pattern))


def _files(pattern: Path) -> list[Path]:
    from geoml.reading.table import expand

    with suppress(InputError, OSError):  # what is gone needs no protection
        return expand(str(pattern))
    return []


def _info(run: Path) -> dict[str, Any]:
    """Read the checksum and files from run.json. Damage is left for other readers to report."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        info = json.loads((run / "run.json").read_bytes())
        return {"data": {"checksum": info["data"]["checksum"]}, "files": [*info.get("files", ())]}
    return {"data": {"checksum": None}}


def _config(run: Path) -> dict[str, Any]:
    import yaml

    file = run / "config.yaml"
    with suppress(yaml.YAMLError):
        match yaml.safe_load(read_checked(file, None)):
            case {"dataset": dict()} as config:
                return config
    raise DamagedFile(file, "it does not say what data the run was trained on")


def _texts(tree: Any) -> Iterator[str]:
    if isinstance(tree, str):
        yield tree
    elif isinstance(tree, dict):
        for branch in tree.values():
            yield from _texts(branch)
