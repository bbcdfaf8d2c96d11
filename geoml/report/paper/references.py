"""The sources that a text cites, from references.bib."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files

# A citation stands in a text between two characters that Unicode keeps for a program's own use.
_CITATION = re.compile("\ufdd0([a-z0-9,]+)\ufdd1")


def cite(*keys: str) -> str:
    """A citation mark, which `with_citations` later replaces. Unknown keys are left out."""
    known = [key for key in keys if key in _entries()]
    return f"\ufdd0{','.join(known)}\ufdd1" if known else ""


def cited(paragraphs: Iterable[str]) -> list[str]:
    """The keys, in the order in which they are first cited."""
    marks = (mark for text in paragraphs for mark in _CITATION.findall(text))
    return list(dict.fromkeys(key for mark in marks for key in mark.split(",")))


def with_citations(
    text: str, citation: Callable[[list[str]], str], escape: Callable[[str], str] = str
) -> str:
    pieces = _CITATION.split(text)
    return "".join(citation(p.split(",")) if k % 2 else escape(p) for k, p in enumerate(pieces))


def numbered(text: str, keys: list[str]) -> str:
    """The text with citations such as [2, 3]."""
    return with_citations(
        text, lambda own: f"\u00a0[{', '.join(str(keys.index(key) + 1) for key in own)}]"
    )


def bibtex(keys: Iterable[str]) -> str:
    return "\n".join(f"{_entries()[key]}\n" for key in keys)


def reference_list(keys: Iterable[str]) -> list[str]:
    return [f"[{number}] {_in_words(key)}" for number, key in enumerate(keys, 1)]


def _in_words(key: str) -> str:
    pairs = re.findall(r"^  (\w+) = \{(.*)\},$", _entries()[key], re.MULTILINE)
    entry = {name: re.sub("[{}]", "", value).replace("--", "–") for name, value in pairs}
    authors = ", ".join(map(_with_initials, entry["author"].split(" and ")))
    volume = entry.get("volume", "") + (f"({entry['number']})" if "number" in entry else "")
    where = [entry.get(name) for name in ("journal", "booktitle", "publisher", "address", "year")]
    source = ", ".join(filter(None, [*where, volume, entry.get("pages")]))
    doi = f" doi:{entry['doi']}" if "doi" in entry else ""
    return f"{authors}. {entry['title']}. {source}.{doi}"


def _with_initials(author: str) -> str:
    family, given = author.split(", ")
    return f"{family} {''.join(word[0] for word in re.findall(r'[^ .-]+', given))}"


@cache
def _entries() -> dict[str, str]:
    text = (files("geoml.report") / "references.bib").read_text("utf-8")
    return {found[1]: found[0] for found in re.finditer(r"(?ms)^@\w+\{(\w+),.*?^\}", text)}
