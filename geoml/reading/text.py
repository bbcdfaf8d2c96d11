"""A CSV, tab-separated or spaced text file as a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile
from statistics import multimode

import chardet

from geoml.messages import InputError, Note
from geoml.reading.cells import Grid, Row, look
from geoml.reading.numbers import read_numbers
from geoml.reading.settings import MOST, refuse_beyond

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252"]
SEPARATORS = "\t;|,， "  # in order of preference

_MARKUP = re.compile(
    r"\s*(?:<(?:!doctype|\?xml|html|head|meta|style|body|div|table)\b|MIME-V)", re.I
)
_DECIMAL_COMMA = re.compile(r"\W?[\d.']+(?:,\d{3})*,\d+(?:\.\d+|[eE][+-]?\d+)?")
# In spaced text, a name keeps the unit that follows it, and a date its time of day.
_WORD = re.compile(r'"([^"]*)"|([(\[]\S*|\S+(?: [(\[][^()\[\]]{1,20}[)\]]| \d\d?:\d\d\S*)?)')


def read_text(content: bytes, source: str, encoding: str | None) -> Grid:
    """Read a delimited or spaced text file, finding its encoding and its separator."""
    if b"\0\0\0" in content:  # a power cut leaves runs of these; UTF-16 has two at most
        content = re.sub(rb"(?<=[\r\n])\0{3,}|(?<!\0)\0{3,}+\Z", b"", content)
    text, used = decode(content, encoding, source)
    text = text.lstrip("\ufeff").rstrip("\x1a").replace("\u200b", "")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{source} is not a table, or is damaged in line {line}. Save it as CSV or xlsx, or "
            "remove that line."
        )
    if _MARKUP.match(text):
        raise InputError(
            f"{source} is a web page or XML, whatever its name says. Open it in Excel, and save "
            "it as xlsx or CSV."
        )
    if hint := re.match(r'"?sep=(.)"?\r?\n', text):  # a line that Excel obeys and hides
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = "," if text.lstrip().startswith('"GROUP",') else _separator(text)  # AGS4
    open_ended = not text.endswith(("\n", "\r"))
    if open_ended and text.count('"') % 2 and re.search(r'[\n,;\t]"[^"\r\n]*\Z', text[-1000:]):
        text += '"'  # the last line was cut inside a quoted cell
    if separator == " ":
        cells = max(text.count("\n"), len(text.split(maxsplit=MOST["cells"])))
    else:
        cells = text.count("\n") + text.count(separator)
    refuse_beyond("cells", cells, source, "Remove the rows or columns that you do not need.")

    rows: list[Row] = []
    try:
        for row in _split(text, separator):
            if any(row[MOST["columns"] :]):
                refuse_beyond("columns", len(row), source, "Give each case a row, not a column.")
            rows.append(row[: MOST["columns"]])
    except csv.Error as error:
        raise InputError(
            f"{source}, row {len(rows) + 1}: a quotation mark opens a cell and does not close at "
            "its end. Remove the mark, or save the file again from a spreadsheet."
        ) from error
    guessed = Note("The text was read as {encoding}.", encoding=used)
    sure = encoding or text.isascii() or used.lower().startswith("utf")
    notes = () if sure else (guessed,)
    return Grid(source, rows, separator=separator, notes=notes, open_ended=open_ended)


def split_column(grid: Grid) -> Grid:
    """Split a sheet that has each row in one cell, as Excel leaves some CSV files."""
    if any(row[1:].count("") < len(row[1:]) for row in grid.rows):
        return grid
    text = "\n".join(str(row[0]) if row else "" for row in grid.rows)
    separator = _separator(text)
    rows = list(_split(text, separator, strict=False))
    parted = sum(len(row) > 1 for row in rows)
    if separator == " " or len(rows) != len(grid.rows) or parted < max(2, len(rows) / 2):
        return grid
    return replace(grid, rows=rows)


def decode(content: bytes, encoding: str | None, source: str) -> tuple[str, str]:
    """The text, and the encoding that it was read in."""
    if not encoding:
        found = chardet.detect(content, max_bytes=len(content) or 1, include_encodings=ENCODINGS)
        encoding = found["encoding"] or "utf-8"
    try:
        return content.decode(encoding), encoding
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{source} is not a workbook, and cannot be read as {encoding} text ({error}). "
            "Save it as xlsx, or as UTF-8. Or name its encoding in dataset.encoding."
        ) from error


def _separator(text: str) -> str:
    """The separator that gives most lines one width."""
    sample = "".join(islice(io.StringIO(text[:100_000], newline=""), 100))
    if _is_one_column(sample):
        return "\t"
    even: dict[str, list[Row]] = {}
    for separator in SEPARATORS:
        rows = [row for row in _split(sample, separator, strict=False) if len(row) > 1]
        width = max(multimode(map(len, rows)), default=0)
        even[separator] = [row for row in rows if len(row) == width]
    spaced = even.pop(" ")
    best = max(even, key=lambda separator: len(even[separator]))
    # Labels hold spaces too, so spaces count only where no true separator is left in the words.
    words = (str(word) for row in spaced for word in row if " " not in str(word))
    parted = any(best in word and not _DECIMAL_COMMA.fullmatch(word) for word in words)
    if len(spaced) > 2 * len(even[best]):
        return " "
    return " " if best == "," and not parted and len(spaced) >= max(2, len(even[best])) else best


def _is_one_column(sample: str) -> bool:
    """Whether there is a name, and one number a line under it. Then spaces part nothing."""
    lines = [line.strip() for line in sample.splitlines() if line.strip()]
    names = list(takewhile(lambda line: look(line) == "text", lines))  # titles, and the name
    if not names or not (lines := lines[len(names) :]) or re.search("[\t;|,，]", names[-1]):
        return False
    spaced = any(re.search(r"\d\s+\d", line) for line in lines)
    return not spaced and bool(read_numbers(lines, None, None).faulty.mean() < 0.5)


def _split(text: str, separator: str, strict: bool = True) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    if separator == " ":
        return _spaced(lines.readlines())
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    return (list(map(str.strip, row)) for row in rows)


def _spaced(lines: list[str]) -> Iterator[Row]:
    """Split each line at its spaces or, if only that fills the columns, at its wider spaces."""
    widths = Counter(len(_WORD.findall(line)) for line in lines[:100] if line.strip())
    phrase_widths = Counter(len(_phrases(line)) for line in lines[:100] if line.strip())
    del phrase_widths[1]
    width = max((widths + phrase_widths).items(), key=lambda pair: pair[::-1], default=(0, 0))[0]
    for line in lines:
        line = line.removeprefix("# ").removeprefix("% ")  # as NumPy and MATLAB mark a header
        words: Row = [quoted or bare for quoted, bare in _WORD.findall(line)]
        yield _phrases(line) if len(words) != width and len(_phrases(line)) == width else words


def _phrases(line: str) -> Row:
    return list(re.split(r"\s{2,}", line.strip()))
