"""Choosing the sheets of a file that hold the wanted columns, and the table in each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import zip_longest

from geoml.messages import InputError, Note, listing, suggestion
from geoml.reading import layouts
from geoml.reading.body import Body, ends_half_written, split_body
from geoml.reading.cells import Cell, Grid
from geoml.reading.column import kind_of
from geoml.reading.header import Header, HeaderFinder, Heading
from geoml.reading.names import closest, closest_columns
from geoml.reading.settings import ReadingSettings, refuse_beyond
from geoml.reading.units import split_unit

MISSPELT = 0.85  # how alike two names are, as difflib measures it, when one letter in seven differs


@dataclass(frozen=True)
class Wanted:
    """The columns to look for. `time`, `point` and `measured` are among the first two."""

    needed: Sequence[str]
    optional: Sequence[str] = ()
    time: Sequence[str] = ()  # with these, the other columns may be spread over files and sheets
    point: Sequence[str] = ()
    measured: Sequence[str] = ()
    new: bool = False  # rows for a trained model, in which every optional column counts
    unused: Sequence[str] = ()  # the other columns of its training data
    may_reshape: bool = True  # dates may stand across the header, or in the title
    exploring: bool = False  # the columns have no roles yet, and `needed` starts with the target

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.needed, *self.optional]))

    @property
    def date_column(self) -> str:
        """The name for dates that stand in a table's header or title."""
        return self.time[0] if self.time else "Date"

    @cached_property
    def values(self) -> list[str]:
        """The columns that make a file or sheet worth reading."""
        names = self.names if self.new else self.needed
        return [name for name in names if name not in (*self.time, *self.point)]


@dataclass(frozen=True)
class Part:
    """The table in one file or sheet."""

    grid: Grid
    header: Header
    wanted: Wanted
    reshaped: Body | None = None  # where the rows or columns are not simply those of the grid
    day: str = ""  # the date in the title of a daily sheet

    @cached_property
    def found(self) -> dict[str, list[Heading]]:
        """The columns that each wanted name could mean, for the names that have any."""
        found = {name: self.header.find(name) for name in self.wanted.names}
        free = self._free([heading for headings in found.values() for heading in headings])
        for name in [name for name in found if not found[name] and split_unit(name)[1]]:
            # Under another unit it is still the column. The unit is checked when it is read.
            found[name] = [h for h in free if closest_columns(split_unit(name)[0], [h.name])]
        return {name: headings for name, headings in found.items() if headings}

    @cached_property
    def body(self) -> Body:
        if self.reshaped:
            return self.reshaped
        grid, wanted, width = self.grid, self.wanted, len(self.header.headings)
        if grid.index is None:
            rows, left_out = split_body(grid, self.header, wanted.new and not wanted.time)
        else:  # every row of a data frame is data
            rows, left_out = list(range(1, len(grid.rows))), []
        cut = rows[-1] if ends_half_written(grid, rows, width, bool(wanted.time)) else None
        # A new row that is cut is kept, to be held, unless its time or point is cut too.
        keys = [h.position for n in self.held([*wanted.time, *wanted.point]) for h in self.found[n]]
        if cut is not None and not (wanted.new and max(keys, default=-1) < len(grid.rows[cut]) - 1):
            rows.pop()
        refuse_beyond("cells", len(rows) * width, grid.source, "Remove what you do not need.")
        columns = list(zip_longest(*(grid.rows[i][:width] for i in rows), fillvalue=""))
        return Body(rows, [*columns, *[("",) * len(rows)] * (width - len(columns))], left_out, cut)

    @cached_property
    def headings(self) -> dict[str, Heading]:
        """By the name that the table knows each column by: its own, or the one that is wanted."""
        names = {heading: heading.name for heading in self.header.headings}
        for name, found in self.found.items():
            if len(found) > 1:
                raise InputError(
                    f"{self.grid.source} has several columns that '{name}' could mean: "
                    f"{listing(repr(heading.name) for heading in found)}. Use one of these names."
                )
            known = closest_columns(name, [found[0].name]) and not self.wanted.new
            if names[found[0]] == found[0].name and not known:
                names[found[0]] = name
        return {
            name: heading
            for heading, name in names.items()
            if heading.parts or name in self.found or set(self.cells(heading)) != {""}
        }

    def cells(self, heading: Heading) -> Sequence[Cell]:
        return self.body.columns[heading.position]

    def units(self, heading: Heading) -> list[str]:
        """What is said of a column's unit. In a survey sheet, the title speaks of the readings."""
        measured = self.held(self.wanted.measured or self.wanted.needed[:1])
        is_reading = self.reshaped and any(heading in self.found[name] for name in measured)
        # A daily sheet's own heading overrules its title. With dates across, the user named it.
        in_title = is_reading and not (self.day and heading.unit)
        stated = layouts.unit_in_title(self.grid, self.header) if in_title else None
        return list(filter(None, [heading.unit, stated]))

    def holds(self, names: Sequence[str]) -> bool:
        return all(name in self.found for name in names)

    def held(self, names: Sequence[str]) -> frozenset[str]:
        return frozenset(name for name in names if name in self.found)

    def require(self, names: Sequence[str]) -> None:
        for name in names:
            if name not in self.found:
                raise InputError(self._no_column(name))

    def refuse_misspelt(self) -> None:
        """Refuse a column whose name is nearly a wanted one, as it would be passed over."""
        for name in self.wanted.values:
            if name in self.found:
                continue
            # P11 is not P12, and Settlement_lower is from an earlier prediction.
            typed = name.casefold()
            others = [n for n in self._free_names if _digits(n) == _digits(typed)]
            others = [n for n in others if not n.startswith(f"{typed}_")]
            if near := get_close_matches(typed, others, 1, MISSPELT):
                raise InputError(
                    f"{self.grid.source} has no column '{name}', but it has "
                    f"'{self._free_names[near[0]]}'. If that is the same, in the same unit, "
                    "rename it. If not, give it a name that is less alike."
                )

    def has_readings(self) -> bool:
        """Whether there are numbers under a measured name, or beside dates under any name."""
        measured = self.held(self.wanted.measured or self.wanted.values)
        positions = {heading.position for name in measured for heading in self.found[name]}
        kinds = list(map(kind_of, self.body.columns))
        numbers = {position for position, kind in enumerate(kinds) if kind == "number"}
        return bool(numbers & positions or (numbers and "time" in kinds and self.body.rows[2:]))

    def _free(self, taken: list[Heading]) -> list[Heading]:
        """The columns that are neither wanted nor known to be something else."""
        return [
            heading
            for heading in self.header.headings
            if heading not in taken and not closest(heading.name, self.wanted.unused)
            if heading.parts or not self.header.rows
        ]

    @cached_property
    def _free_names(self) -> dict[str, str]:
        free = self._free([heading for found in self.found.values() for heading in found])
        return {heading.name.casefold(): heading.name for heading in free}

    def _no_column(self, name: str) -> str:
        free = self._free_names.values()
        text = f"{self.grid.source} has no column '{name}'."
        if free:
            text += f" {suggestion(name, free)}"
        if self.grid.index is None and not self.found:
            text += (
                f" Row {self.header.rows[-1] + 1} was taken for the header."
                if self.header.rows
                else " No header was found, so the columns are numbered."
            )
            text += " Set dataset.header to its row, or to none."
        if self.grid.separator and not all(map(str.isascii, [name, *free])):
            text += " If the names look garbled, set dataset.encoding."
        return text


def choose_parts(
    grids: list[Grid], file: str, settings: ReadingSettings, wanted: Wanted, alone: bool
) -> tuple[list[Part], list[Note]]:
    """Choose the sheets to read, and note those that are passed over.

    That is the one sheet with the wanted columns; all such sheets, if each is a point or a day; or
    the sheets that share the columns out. `alone` says that no other file is read with this one.
    """
    grids = [grid for grid in grids if any(row.count("") < len(row) for row in grid.rows)]
    if not grids:
        raise InputError(f"{file} is empty.")
    ranked = [_best_part(grid, settings, wanted) for grid in grids]
    if settings.depth == "columns":
        ranked = [(with_depths_across(part), 0) for part, _ in ranked]
    may_be_days = wanted.exploring and settings.point != "sheet" and (grids[1:] or not alone)
    ranked = [(_dated_by_title(part, bool(may_be_days)), rank) for part, rank in ranked]
    quantities = (wanted.needed[:1] or ["Reading"]) if wanted.exploring else wanted.measured
    found = any(p.held(quantities) or (wanted.needed and p.holds(wanted.needed)) for p, _ in ranked)
    if wanted.may_reshape and not found and len(quantities) == 1 and not wanted.time[1:]:
        ranked = [(_with_dates_across(part, quantities[0]), 0) for part, _ in ranked]
    parts = [part for part, _ in ranked]
    if len(parts) == 1:
        return parts, []
    by_sheet = settings.point == "sheet"
    useful = [(p, rank) for p, rank in ranked if p.held(wanted.values) and p.holds(wanted.time)]
    useful = [(part, rank) for part, rank in useful if part.body.rows]
    if not by_sheet:  # a sheet that explains the columns names them too, but not in its header
        useful = [pair for pair in useful if pair[1] == 0 or pair[0].day] or useful
    chosen = [part for part, _ in useful]
    if any(part.holds(wanted.needed) for part in chosen) or not wanted.time:
        needed = [name for name in wanted.needed if name in wanted.values]
        chosen = [
            p for p in chosen if p.holds(wanted.needed) or (wanted.time and not p.held(needed))
        ]
    if not chosen:  # reading the nearest miss will name what it lacks
        return [max(parts, key=lambda part: (len(part.found), len(part.grid.rows)))], []
    days = [part for part in chosen if part.day]
    chosen = days if days[1:] and wanted.exploring else chosen
    if not by_sheet:
        _refuse_rivals(chosen, file, wanted)
    others = [part for part in parts if not any(part is one for one in chosen)]
    if not by_sheet and not days and not (wanted.new and wanted.time):
        return chosen, []
    read_days = {"", *(part.day for part in days)}
    for part in others:
        is_a_day = days and part.held(wanted.point) and _day_of(part) not in read_days
        is_alike = by_sheet or part.held(wanted.measured or wanted.values[:1])
        if is_a_day or (is_alike and part.has_readings()):
            names = wanted.values if is_a_day and not is_alike else wanted.names
            missing = next((n for n in names if n not in part.found), wanted.date_column)
            raise InputError(
                f"{part.grid.source} holds readings, but has no column '{missing}'. Its columns "
                f"are {listing(heading.name for heading in part.header.headings)}. Head it like "
                f"the other sheets{', with one date in its title' if days else ''}, or remove it. "
                "Or list it in dataset.ignore_sheets."
            )
    sheets = listing(part.grid.sheet for part in others)
    note = Note("Sheets without the named columns were left out: {sheets}.", sheets=sheets)
    return chosen, [note] if others else []


def check_parts(parts: list[Part], wanted: Wanted) -> None:
    """Each part has every needed column, unless timed parts share those out between them."""
    if wanted.time and parts[1:]:
        needed = [name for name in wanted.needed if name in wanted.values]
        shares = list(dict.fromkeys(part.held(needed) for part in parts))
        for part in parts:
            part.require(wanted.time)
            if not part.held(wanted.values):
                part.require(wanted.values)
            if part.held(wanted.point) or (part.held(wanted.measured) and not wanted.new):
                part.require([name for name in wanted.point if name in wanted.needed])
            for share in shares:  # a part with some of another's columns lacks the rest
                part.require(sorted(share) if share & part.held(needed) else ())
        if missing := [name for name in needed if not any(name in share for share in shares)]:
            parts[0].require(missing)
    else:
        for part in parts:
            part.require(wanted.needed)
    for part in parts:
        if not part.body.rows:
            raise InputError(f"{part.grid.source} has no rows of data under its header.")
        if wanted.new:
            part.refuse_misspelt()


def _best_part(grid: Grid, settings: ReadingSettings, wanted: Wanted) -> tuple[Part, int]:
    """Return the table whose header has most of the wanted names, and that header's rank."""
    finder = HeaderFinder(grid)
    given = () if settings.header == "none" else settings.header
    headers = finder.candidates() if given is None else [finder.given(given)]
    options = []
    for rank, header in enumerate(
        [finder.fixed(grid.fixed_header)] if grid.fixed_header else headers
    ):
        options.append((part := Part(grid, header, wanted), rank))
        if part.holds(wanted.needed):
            break
    return max(options, key=lambda option: len(option[0].found))


def _with_dates_across(part: Part, quantity: str) -> Part:
    """If the table has a column for each date, read those columns as this quantity."""
    grid, wanted = part.grid, part.wanted
    row = layouts.row_of_dates(grid, fewest=1 if wanted.new else 3)
    # Where a row has the quantity's name, the other rows are other quantities, and not points.
    if row is None or closest_columns(quantity, [str(cells[0]) for cells in grid.rows if cells]):
        return part
    layouts.refuse_other_dates(grid, row)
    wide = Part(grid, HeaderFinder(grid).given([row + 1]), wanted)
    names = (wanted.date_column, quantity)
    header, body = layouts.one_row_a_date(grid.rows[row], wide.header, wide.body, *names)
    return Part(grid, header, wanted, body)


def with_depths_across(part: Part) -> Part:
    """If the table has a column for each depth, read those columns as the measured one."""
    grid, wanted = part.grid, part.wanted
    if (row := layouts.row_of_depths(grid)) is None:
        return part
    wide = Part(grid, HeaderFinder(grid).given([row + 1]), wanted)
    names = (wanted.date_column, [*wanted.measured, *wanted.needed][0])
    header, body = layouts.one_row_a_depth(grid.rows[row], wide.header, wide.body, *names)
    return Part(grid, header, wanted, body)


def _dated_by_title(part: Part, unasked: bool) -> Part:
    """Give a daily sheet its column of dates, if that column is wanted or may be."""
    wanted, header, time = part.wanted, part.header, part.wanted.date_column
    lacks_time = (unasked or time in wanted.names) and not header.find(time) and not wanted.time[1:]
    may_be_daily = wanted.may_reshape and lacks_time and part.held(wanted.values)
    if may_be_daily and (day := _day_of(part)):
        headings = [*header.headings, Heading(len(header.headings), time, (time,))]
        body = replace(part.body, columns=[*part.body.columns, [day] * len(part.body.rows)])
        return Part(part.grid, replace(header, headings=headings), wanted, body, day)
    return part


def _day_of(part: Part) -> str:
    return layouts.date_in_title(part.grid, part.header, part.body)


def _refuse_rivals(chosen: list[Part], file: str, wanted: Wanted) -> None:
    """Ask about sheets with the same columns, which may be points, years or versions."""
    alike = defaultdict(list)
    for part in chosen:
        if part.holds(wanted.needed) or part.held(wanted.measured):
            alike[part.day, part.held(wanted.values if wanted.time else ())].append(part.grid.sheet)
    for (day, _), sheets in alike.items():
        if sheets[1:] and day:
            raise InputError(
                f"{file}: the sheets {listing(sheets)} are all dated {day}. Correct their titles."
            )
        if sheets[1:]:
            raise InputError(
                f"{file} has the named columns on several sheets: {listing(sheets)}. Keep one, or "
                "put their rows together. Or name one in dataset.sheet. If each is a monitoring "
                "point, set dataset.point to sheet."
            )


def _digits(name: str) -> list[str]:
    return [character for character in name if character.isdigit()]
