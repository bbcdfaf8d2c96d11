"""Reading a config file, and the overrides of the command line, into a validated `Config`.

The YAML is first read as a `Document`, which remembers the line of each value for error messages.
Scalars stay text until a setting's type reads them. So `1e3` can be a number, while columns named
`No` or `010` keep their names.
"""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from geoml.config.components import plain
from geoml.config.schema import Config
from geoml.messages import InputError
from geoml.reading.text import decode

MOST_DEPTH = 20
MOST_VALUES = 50_000
_SPECIAL = {"": None, "~": None, "null": None, ".inf": "inf", ".Inf": "inf", "-.inf": "-inf"}
# Spaces that come with text from a web page or a Chinese keyboard. Inside a name they do no harm.
_ODD_SPACE = re.compile(r"(?:^|[:\-,\[{]) *([\xa0\u2000-\u200b\u202f\u3000])")
_PATH_KEYS = [("path",), ("triggers",), ("points",)]
_BACKSLASH = (
    "between double quotes, a backslash starts a special character, such as \\n for a new line. "
    "Put a Windows path in single quotes, or in none."
)

Key = tuple[str | int, ...]

MOST_BYTES = 1_000_000

T = TypeVar("T")


@dataclass
class Document:
    """A config as lists, dicts and text, with the file and line that each key came from."""

    tree: Any = None
    places: dict[Key, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str, source: str, *, lines: bool = True) -> "Document":
        document = cls(places={(): source})
        try:
            _check_spaces(text, source)
            _check_depth(text, source)
            if (root := yaml.compose(text, yaml.BaseLoader)) is not None:
                document.tree = document._convert(root, (), source, lines)
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            where = f"{source}, line {mark.line + 1}" if mark and lines else source
            raise InputError(f"{where}: {error.problem}. {_advice(error)}") from None
        except yaml.YAMLError as error:
            raise InputError(f"{source} is not YAML text: {error}") from None
        return document

    def place(self, key: Key) -> str:
        """Where a key, or else the nearest block around it, was written."""
        return next(self.places[key[:n]] for n in range(len(key), -1, -1) if key[:n] in self.places)

    def with_value(self, dotted: str, value: Any, source: str) -> "Document":
        """A copy with one value replaced, as in `learner.hidden` or `compare_with.0.label`."""
        root = {"": deepcopy(self.tree)}
        parent: Any = root
        step: Any = ""
        key: Key = ()
        for part in dotted.split("."):
            block = parent[step]
            if isinstance(block, list):
                if not part.isdecimal() or int(part) >= len(block):
                    raise InputError(f"{source}: '{part}' must count a list's items from 0.")
            elif not isinstance(block, dict):  # a bare name stands for {name: ...}
                named = "learner" if key[:1] == ("compare_with",) and len(key) == 2 else "name"
                block = parent[step] = {} if block is None else {named: block}
            parent, step = block, int(part) if isinstance(block, list) else part
            key += (step,)
            if isinstance(block, dict):
                block.setdefault(step, None)
        parent[step] = deepcopy(value)
        places = {k: place for k, place in self.places.items() if k[: len(key)] != key}
        return Document(root[""], places | {key: source})

    def _convert(self, node: yaml.Node, key: Key, source: str, lines: bool) -> Any:
        def place(of: yaml.Node) -> str:
            return f"{source}, line {of.start_mark.line + 1}" if lines else source

        self.places.setdefault(key, place(node))
        if len(key) > MOST_DEPTH or len(self.places) > MOST_VALUES:
            raise InputError(
                f"{place(node)}: a config may hold {MOST_VALUES} values, nested {MOST_DEPTH} deep."
            )
        if isinstance(node, yaml.ScalarNode):
            if (
                node.style == '"'
                and key[-1:] in _PATH_KEYS
                and re.search(r"[\0-\x1f\x85\xa0\u2028\u2029]", node.value)
            ):
                raise InputError(f"{place(node)}: {_BACKSLASH}")
            return node.value if node.style else _SPECIAL.get(node.value, node.value)
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(n, (*key, i), source, lines) for i, n in enumerate(node.value)]
        block: dict[str, Any] = {}
        for name, value in node.value:
            if not isinstance(name, yaml.ScalarNode):
                raise InputError(f"{place(name)}: a key must be plain text.")
            inner = (*key, name.value)
            if name.value in block:
                raise InputError(
                    f"{place(name)}: '{name.value}' is given twice (first in "
                    f"{self.places[inner]}). Keep one."
                )
            self.places[inner] = place(name)
            block[name.value] = self._convert(value, inner, source, lines)
        return block.pop("<<") | block if isinstance(block.get("<<"), dict) else block


def _check_spaces(text: str, source: str) -> None:
    for number, line in enumerate(text.splitlines(), 1):
        unquoted = re.sub(r"""'[^']*'|"[^"]*"|(?<!\S)#.*""", "''", line)
        if odd := _ODD_SPACE.search(unquoted):
            raise InputError(
                f"{source}, line {number}, has a {unicodedata.name(odd[1]).lower()} where YAML "
                "needs a plain space. It looks the same, and often comes with pasted text. Type "
                "the spaces of that line again."
            )


def _check_depth(text: str, source: str) -> None:
    """Building the tree is recursive, so its depth is checked on the flat stream of events."""
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MOST_DEPTH:
            raise InputError(f"{source}: a config may be nested {MOST_DEPTH} deep at most.")


def _advice(error: yaml.MarkedYAMLError) -> str:
    if "double-quoted" in (error.context or ""):
        return _BACKSLASH[0].upper() + _BACKSLASH[1:]
    return (
        "Indent with spaces, follow each key with an ASCII colon and a space, and put a name "
        "that holds one of , : # [ ] { } * % in single quotes."
    )


def load_config(path: Path, overrides: Iterable[str] = ()) -> Config:
    """Read and validate a config. Each override is as for `--set`: `learner.hidden=30`."""
    return validate(read_document(path, overrides))


def read_document(config: Path | Mapping[str, Any], overrides: Iterable[str] = ()) -> Document:
    """Read a config file, or take a dict, and apply the overrides, without validating it yet."""
    if isinstance(config, Path):
        document = _from_file(config)
    else:
        document = Document(plain(dict(config)), {(): "the config"})
    for override in overrides:
        key, value = parse_assignment(override, "--set")
        document = document.with_value(key, value, f"--set {override}")
    return anchored(document, Path.cwd())


def _from_file(path: Path) -> Document:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is too large for a config: the limit is 1 MB.")
        text, _ = decode(path.read_bytes(), None, str(path))
    except OSError as error:
        raise InputError(f"cannot read the config {path}: {error.strerror}.") from None
    document = Document.parse(text, str(path))
    if not isinstance(document.tree, dict):
        raise InputError(f"{path} is not a config. It needs at least `dataset:` and `learner:`.")
    document.tree.setdefault("name", path.stem)
    return anchored(document, path.parent)


def stored_setting(run: Path, key: str, check: Callable[[Any], T]) -> T:
    """One key of a run's own config, which the user may have changed since it was trained."""
    document = read_document(run / "config.yaml")
    for name in document.tree.keys() - Config.model_fields.keys():  # such as an unindented `red:`
        raise InputError(
            f"{document.place((name,))}: {name}: there is no such setting. If it belongs to the "
            "block above it, indent it."
        )
    try:
        return check(document.tree.get(key))
    except ValueError as error:
        raise InputError(f"{document.place((key,))}: {key}: {error}") from None


def parse_assignment(text: str, option: str, form: str = "{}") -> tuple[str, Any]:
    """Split `key=value`. The value is read as YAML, after being put in place of {} in `form`."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"{option} {text}: write key=value, as in learner.hidden=30.")
    if value.startswith(("%", "*")):  # a date format or a pattern, though YAML reserves both signs
        value = json.dumps(value)
    parsed = Document.parse(form.format(value), f"{option} {text}", lines=False)
    return key.strip(), parsed.tree


def anchored(document: Document, folder: Path) -> Document:
    """Make the document's relative paths absolute, counting from a folder."""
    dataset = document.tree.get("dataset")
    if isinstance(dataset, str):
        document.tree["dataset"] = {"name": dataset}
    for block in (dataset, document.tree.get("split")):
        if isinstance(block, dict) and isinstance(block.get("path"), str):
            block["path"] = _within(folder, block["path"])
    for key in ("triggers", "points"):
        if isinstance(document.tree.get(key), str):
            document.tree[key] = _within(folder, document.tree[key])
    return document


def _within(folder: Path, path: str) -> str:
    return str((folder / Path(path.replace("\\", "/")).expanduser()).resolve())


def validate(document: Document) -> Config:
    """Check a document against the schema. The first fault is reported, with its line."""
    try:
        return Config.model_validate(document.tree)
    except ValidationError as error:
        raise InputError(_explain(error.errors()[0], document)) from None


def config_text(config: Config) -> str:
    """The config as YAML with every default filled in, as a run folder keeps it."""
    return yaml.safe_dump(config.written(), allow_unicode=True, sort_keys=False)


def _explain(error: ErrorDetails, document: Document) -> str:
    context = error.get("ctx", {})
    location = (*error["loc"], *filter(None, [context.get("key")]))
    key = _written_key(location, document.tree)
    if error["type"] == "missing":
        key, problem = (*key, location[-1]), "this setting is required."
    elif error["type"] in ("geoml", "value_error"):
        problem = str(context.get("message") or context["error"])
    elif error["type"] == "model_type":
        problem = f"found {error['input']!r}, but this takes a block of `key: value` lines."
    elif error["type"] == "dict_type":
        problem = f"found {error['input']!r}, but this takes names and values: {{name: value}}."
    elif str(error["input"]).endswith("%"):
        problem = f"found {error['input']!r}. Write a share as a fraction, such as 0.15."
    else:
        problem = f"found {error['input']!r}. {error['msg']}."
    name = ".".join(map(str, key))
    return (
        f"{document.place(key)}: {name}: {problem}" if key else f"{document.place(())}: {problem}"
    )


def _written_key(location: Key, tree: Any) -> Key:
    """Turn Pydantic's location of an error into the key as the user wrote it."""
    key: Key = ()
    for part in location:
        within = range(len(tree)) if isinstance(tree, list) else tree
        if isinstance(within, range | dict) and part in within:
            key, tree = (*key, part), tree[part]
    return key
