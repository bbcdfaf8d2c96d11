"""Where a grid's header is, and what it calls each column."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice, pairwise
from statistics import median

from geoml.messages import InputError
from geoml.reading.cells import Grid, as_text, is_gap, look
from geoml.reading.names import closest
from geoml.reading.units import as_unit, split_unit

SAMPLE_ROWS = 120  # a header is looked for among the first half of these


@dataclass(frozen=True)
class Heading:
    """What the header says of one column."""

    position: int
    name: str  # unique; its number, counting from 1, where the header gives none
    parts: tuple[str, ...] = ()  # one from each row of the header
    unit: str | None = None

    def aliases(self) -> set[str]:
        """Return the shorter names that a user may give: some of the parts, or no unit."""
        ends = range(len(self.parts) + 1)
        runs = {" ".join(self.parts[i:j]) for i in ends for j in ends if i < j}
        bare = {split_unit(run)[0] for run in runs}
        with_unit = {f"{run} ({self.unit})" for run in bare if self.unit}
        return runs | bare | with_unit | {run.lstrip("'#") for run in runs}


@dataclass(frozen=True)
class Header:
    headings: list[Heading]
    rows: tuple[int, ...]  # the positions of the rows that hold names
    body: int  # the position of the first row below it
    valued: frozenset[int]  # the columns that hold numbers or dates
    passed: tuple[int, ...] = ()  # rows of explanation between the names and the body

    def find(self, name: str) -> list[Heading]:
        """The columns that a name could mean."""
        if names := closest(name, [heading.name for heading in self.headings]):
            return [heading for heading in self.headings if heading.name in names]
        return [heading for heading in self.headings if closest(name, heading.aliases())]


def name_columns(parts: list[tuple[str, ...]], units: dict[int, str]) -> list[Heading]:
    """Make each column's heading from its labels and unit. Repeated names are numbered."""
    names = [" ".join(part) or str(j + 1) for j, part in enumerate(parts)]
    repeats, taken = Counter(names), set(names)
    headings = []
    for j, name in enumerate(names):
        unit = units.get(j) or split_unit(name)[1]
        if repeats[name] > 1:
            name = next(new for n in range(1, 9999) if (new := f"{name}_{n}") not in taken)
            taken.add(name)
        headings.append(Heading(j, name, parts[j], unit))
    return headings


class HeaderFinder:
    """Finds the header among the top rows of a grid: text that stands over columns of values."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        filled = ((i, row) for i, row in enumerate(grid.rows) if row.count("") < len(row))
        self.looks = {i: [look(cell) for cell in row] for i, row in islice(filled, SAMPLE_ROWS)}
        lower = list(self.looks.values())[len(self.looks) // 2 :]
        lower = [row for row in lower if "value" in row] or lower  # a short table is half header
        values, texts = (
            Counter(j for row in lower for j, seen in enumerate(row) if seen == kind)
            for kind in ("value", "text")
        )
        self.valued = frozenset(j for j in values if values[j] >= texts[j])
        self.used = {*values, *texts}
        self.usual_fill = median([len(row) - row.count("gap") for row in lower] or [0])

    def candidates(self) -> Iterator[Header]:
        """Yield the possible headers, the likeliest first."""
        top = list(self.looks)[: SAMPLE_ROWS // 2]
        wide = [i for i in top if self._fill(i) >= self.usual_fill / 2]
        if wide and not self.valued:
            yield from map(self._around, sorted(wide, key=self._fill, reverse=True))
            return
        # A title may hold a date, but then the names of all the columns of values follow it.
        titles = [i for i, j in pairwise(wide) if self._count(j, "text") == len(self.valued) > 1]
        data = (i for i in wide if self._count(i, "value") > self._count(i, "text"))
        first = next((i for i in data if i not in titles), None)
        worded = [i for i in wide if self._count(i, "text")]
        above = [i for i in worded if first is None or i <= first]
        above.sort(key=lambda i: (self._is_unlikely(i), -self.looks[i].count("text"), -i))
        yield from map(self._around, above)
        yield self._header([], first or 0, {})
        if first is not None:  # names such as 551 and 552 look like data
            yield from map(self._around, [first, *(i for i in worded if i > first)])

    def fixed(self, rows: tuple[int, ...]) -> Header:
        """Return the header of a format that fixes its rows: the names, the units, and others."""
        units = dict(enumerate(map(as_text, self.grid.rows[rows[1]])))
        return self._header([rows[0]], rows[-1] + 1, units)

    def given(self, numbers: Sequence[int]) -> Header:
        """Return the header on the rows that the user names. With none, columns are numbered."""
        if not numbers:
            return self._header([], 0, {})
        if numbers[-1] > len(self.grid.rows):
            raise InputError(
                f"the header is said to be on row {numbers[-1]}, "
                f"but {self.grid.source} has {len(self.grid.rows)} rows. Correct dataset.header."
            )
        rows, units, body = [numbers[0] - 1], {}, numbers[-1]
        for i in [*(number - 1 for number in numbers[1:]), body]:
            if (found := self._units(i)) is not None:
                units, body = found, max(body, i + 1)
            elif i < numbers[-1]:
                rows.append(i)
        return self._header(rows, body, units)

    def _around(self, main: int) -> Header:
        """Build a header from row `main`, and the rows next to it that help tell columns apart."""
        rows, units, body, passed = [main], {}, main + 1, []
        for i in islice((i for i in self.looks if i > main), 4):
            if (found := self._units(i)) is not None:
                units = found
            elif "value" in self.looks[i] or not self._count(i, "text"):
                break
            elif self._unnamed([*rows, i]) < self._unnamed(rows):
                rows.append(i)
            elif self._count(i, "text") > max(1, len(self.valued) / 2):
                passed.append(i)
            else:
                break  # data with a faulty cell
            body = i + 1
        while (above := rows[0] - 1) in self.looks and len(rows) < 5:
            is_title = set(self.looks[above][1:]) <= {"gap"}
            if is_title or self._unnamed([above, *rows]) >= self._unnamed(rows):
                break
            rows.insert(0, above)
        return replace(self._header(rows, body, units), passed=tuple(passed))

    def _header(self, rows: list[int], body: int, units: dict[int, str]) -> Header:
        return Header(name_columns(self._parts(rows), units), tuple(rows), body, self.valued)

    def _parts(self, rows: list[int]) -> list[tuple[str, ...]]:
        """List each column's labels from the top down. A group's label extends to its right."""
        if not rows:
            lengths = Counter(len(row) for row in self.looks.values())
            return [()] * max(lengths, key=lambda length: (lengths[length], length), default=0)
        lines = [[as_text(cell) for cell in self.grid.rows[i]] for i in rows]
        width = max(map(len, lines))
        lines = [line + [""] * (width - len(line)) for line in lines]
        for level, line in enumerate(lines[:-1]):
            group = ""
            for j, label in enumerate(line):
                heads_more = any(lower[j] not in ("", label) for lower in lines[level + 1 :])
                new_parent = j and any(upper[j] != upper[j - 1] for upper in lines[:level])
                group = (label or ("" if new_parent else group)) if heads_more else ""
                line[j] = label or group
        return [tuple(k for k, _ in groupby(filter(None, c))) for c in zip(*lines, strict=True)]

    def _unnamed(self, rows: list[int]) -> int:
        """How many columns with data these rows leave without a name of their own."""
        parts = self._parts(rows)
        return len(self.used) - len({parts[j] for j in self.used if j < len(parts)} - {()})

    def _units(self, i: int) -> dict[int, str] | None:
        """The units on a row, by column, if it is a row of units."""
        if i not in self.looks:
            return None
        row = self.grid.rows[i]
        texts = {j: as_text(cell) for j, cell in enumerate(row) if not is_gap(cell)}
        texts = {j: text for j, text in texts.items() if text.strip("()[]-1")}  # no dimension
        known = {j for j, text in texts.items() if as_unit(text)}
        if not known & self.valued or len(known) < len(texts) / 2:
            return None
        if any(self.looks[i][j] == "value" for j in texts):
            return None
        if self.grid.separator == " " and len(row) != len(self.used):
            return {}  # which column each stands under is lost
        return {j: text.strip("()（）[] ") for j, text in texts.items()}

    def _is_unlikely(self, i: int) -> bool:
        """Whether a row holds units, or is a sentence above a table of spaced text."""
        is_sentence = self.grid.separator == " " and len(self.looks[i]) > len(self.used)
        return is_sentence or self._units(i) is not None

    def _count(self, i: int, kind: str) -> int:
        return sum(seen == kind for j, seen in enumerate(self.looks[i]) if j in self.valued)

    def _fill(self, i: int) -> int:
        return len(self.looks[i]) - self.looks[i].count("gap")
