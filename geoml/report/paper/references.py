"""What a paper's text marks: its equations, its symbols, and its sources in references.bib."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from itertools import cycle

# A citation stands between two characters that Unicode keeps for a program's own use. A symbol is
# one letter, with at most one more as its subscript.
_MARK = re.compile("\ufdd0([a-z0-9,]+)\ufdd1|⟦([A-Za-zΑ-ω](?:_[a-z0-9])?)⟧")
GBT_KINDS = {"article": "J", "inproceedings": "C", "incollection": "M", "book": "M"}
GBT_AUTHORS = 3  # that GB/T 7714 names before "et al"


class Equation(str):
    """LaTeX that stands on a numbered line of its own. It is always ours, and never the user's."""


def cite(*keys: str) -> str:
    """A citation mark, which `pieces` later finds. Unknown keys are left out."""
    known = [key for key in keys if key in _entries()]
    return f"\ufdd0{','.join(known)}\ufdd1" if known else ""


def pieces(text: str) -> Iterator[tuple[str, str]]:
    """A paragraph's parts in order, each after its kind: "text", "citation" or "symbol"."""
    kinds = cycle(("text", "citation", "symbol"))
    return ((kind, piece) for kind, piece in zip(kinds, _MARK.split(text), strict=False) if piece)


def cited(paragraphs: Iterable[str]) -> list[str]:
    """The keys, in the order in which they are first cited."""
    marks = (piece for text in paragraphs for kind, piece in pieces(text) if kind == "citation")
    return list(dict.fromkeys(key for mark in marks for key in mark.split(",")))


def citation(mark: str, keys: list[str], lang: str) -> str:
    """Such as " [2, 3]". In Chinese it has no spaces, and Word raises it."""
    numbers = sorted(keys.index(key) + 1 for key in mark.split(","))
    return str(numbers).replace(" ", "") if lang == "zh" else f"\u00a0{numbers}"


def numbered(text: str, keys: list[str], lang: str = "en") -> str:
    """A paragraph as plain text."""
    return "".join(citation(p, keys, lang) if k == "citation" else p for k, p in pieces(text))


def bibtex(keys: Iterable[str]) -> str:
    return "\n".join(f"{_entries()[key]}\n" for key in keys)


def reference_list(keys: Iterable[str], lang: str = "en") -> list[str]:
    style = _in_gbt_7714 if lang == "zh" else _in_words
    return [f"[{number}] {style(_fields(key))}" for number, key in enumerate(keys, 1)]


def _fields(key: str) -> dict[str, str]:
    pairs = re.findall(r"^  (\w+) = \{(.*)\},$", _entries()[key], re.MULTILINE)
    entry = {name: re.sub("[{}]", "", value).replace("--", "–") for name, value in pairs}
    volume = entry.get("volume", "") + (f"({entry['number']})" if "number" in entry else "")
    return entry | {"kind": _entries()[key][1:].partition("{")[0], "volume": volume}


def _in_words(entry: dict[str, str]) -> str:
    authors = ", ".join(f"{family} {''.join(given)}" for family, given in _names(entry["author"]))
    where = ("journal", "booktitle", "publisher", "address", "year", "volume", "pages")
    source = ", ".join(filter(None, map(entry.get, where)))
    doi = f" doi:{entry['doi']}" if "doi" in entry else ""
    return f"{authors}. {entry['title']}. {source}.{doi}"


def _in_gbt_7714(entry: dict[str, str]) -> str:
    """The numeric style of GB/T 7714-2015, which Chinese journals ask for."""

    def people(field: str) -> str:
        names = [" ".join([family.upper(), *given]) for family, given in _names(entry[field])]
        return ", ".join(names[:GBT_AUTHORS] + ["et al"] * (len(names) > GBT_AUTHORS))

    editors = f"{people('editor')}. " if "editor" in entry else ""
    within = f"//{editors}{entry['booktitle']}" if "booktitle" in entry else ""
    issuer = entry.get("journal") or ": ".join(
        filter(None, map(entry.get, ("address", "publisher")))
    )
    source = ", ".join(filter(None, [issuer, entry["year"], entry["volume"].replace("–", "/")]))
    source += f": {entry['pages'].replace('–', '-')}" if "pages" in entry else ""
    doi = f" DOI: {entry['doi']}." if "doi" in entry else ""
    return (
        f"{people('author')}. {entry['title']}[{GBT_KINDS[entry['kind']]}]{within}. {source}.{doi}"
    )


def _names(people: str) -> list[tuple[str, list[str]]]:
    """Each person's family name and initials."""
    names = (person.split(", ") for person in people.split(" and "))
    return [(family, [w[0] for w in re.findall(r"[^ .-]+", given)]) for family, given in names]


@cache
def _entries() -> dict[str, str]:
    text = (files("geoml.report") / "references.bib").read_text("utf-8")
    return {found[1]: found[0] for found in re.finditer(r"(?ms)^@\w+\{(\w+),.*?^\}", text)}
