"""Where the table lies in a grid: below a title, a header and units, and above a footer."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from maskshap.checks import InputError
from maskshap.files import totals
from maskshap.files.grid import JOINT, TextGrid, counted, excerpt
from maskshap.table.numerals import is_missing, is_number

SAMPLE_ROWS = 200
REMARK = re.compile(r"[#*©`]|\(\d+ rows?\b|[^\W\d][\w ]{0,30}:( |$)")
UNIT = re.compile(r"|\(.*\)|\[.*\]|:?-+:?")
YEAR = re.compile(r"(18|19|20|21)\d\d")


@dataclass(frozen=True)
class TableArea:
    """The rows of a grid that make up the table."""

    header: list[str] | None  # one cell short if R left the row names without a name
    records: range
    width: int
    outside: list[int]  # the rows of the title, the units and the footer


@dataclass(frozen=True)
class RowPattern:
    """What the table's rows look like, as its first rows show."""

    width: int
    used: list[int]  # the columns that hold anything
    numeric: list[int]
    missing: Collection[str]

    def is_word(self, cell: str) -> bool:
        return not (is_missing(cell) or is_number(cell) or cell in self.missing)

    def in_numeric(self, cells: list[str]) -> list[str]:
        return [cells[column] for column in self.numeric if column < len(cells)]

    def fits(self, cells: list[str]) -> bool:
        """Whether a row has the width, and enough text, to be the header."""
        wide_enough = len(cells) >= self.width - 1 and not any(cells[self.width :])
        over_row_names = len(cells) == 2 and not cells[0]
        return wide_enough and (2 * sum(map(bool, cells)) > len(self.used) or over_row_names)

    def is_all_names(self, cells: list[str]) -> bool:
        """Whether a row names every column, but perhaps the first, and cannot be a record."""
        named = len(cells) == self.width and all(cells[column] for column in self.used[1:])
        words = [cell for cell in self.in_numeric(cells) if cell and not YEAR.fullmatch(cell)]
        return named and bool(words) and all(map(self.is_word, words)) and not _are_units(words)

    def is_aside(self, cells: list[str]) -> bool:
        """Whether a row is words that do not fill the table's columns."""
        sparse = len(cells) != self.width or 2 * sum(map(bool, cells)) <= len(self.used)
        return sparse and any(map(self.is_word, cells)) and not any(map(is_number, cells))


def usual_width(rows: Iterable[Sequence[str]]) -> int:
    """The width of the rows that hold most of the cells."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (width * counts[width], counts[width]), default=1)


def has_amounts(cells: Iterable[str]) -> bool:
    """Whether a row has a number that is not a year, which a header may have."""
    return any(is_number(cell) and not YEAR.fullmatch(cell.strip()) for cell in cells)


def find_layout(
    grid: TextGrid,
    header: int | None,
    footer: int | None,
    missing: Collection[str],
    notes: list[str],
) -> TableArea:
    """Find the table, and note each row that is left out of it. `header` is a line number."""
    if not grid:
        raise InputError("it is empty. Save the table again.")
    top = _row_on(grid, header) if header else 0
    pattern = _pattern(grid, range(top, max(top + 1, len(grid) - (footer or 0))), missing)
    named = header != 0
    if header is None:
        top = _header_row(grid, pattern)
        named = _holds_names(grid, top, pattern)
        if not named:
            notes.append("The first row holds numbers and was read as a record; see --header.")
    start = top + 1 if named else top
    _note_left_out(grid, range(top), "a title", "--header names the line of the header", notes)
    if named and start < len(grid) and _is_units_row(grid, start, pattern, header is not None):
        _note_left_out(grid, range(start, start + 1), "units", "it holds no number", notes)
        start += 1
    stop = _footer_row(grid, start, pattern) if footer is None else len(grid) - footer
    if stop <= start:
        raise InputError("it has a header but no rows of data. Save the whole table.")
    _note_left_out(grid, range(stop, len(grid)), "a footer", "--footer 0 keeps all rows", notes)
    if footer is None:
        _note_kept_total(grid, range(start, stop), notes)
    if gaps := sum(start <= row < stop for row in grid.after_gap):
        notes.append(f"Empty rows were skipped, in {counted(gaps, 'place')}.")
    outside = [*range(top), *range(top + 1, start), *range(stop, len(grid))]
    layout = TableArea(
        grid.cells(top) if named else None, range(start, stop), pattern.width, outside
    )
    _refuse_ragged(grid, layout, top)
    return layout


def _row_on(grid: TextGrid, line: int) -> int:
    if line not in grid.lines:
        raise InputError(f"no row starts on line {line}. Give --header the line of the names.")
    return grid.lines.index(line)


def _pattern(grid: TextGrid, rows: range, missing: Collection[str]) -> RowPattern:
    sample = [grid.cells(row) for row in rows[:SAMPLE_ROWS]]
    width = usual_width(sample)
    even = [cells for cells in sample if len(cells) == width]
    used, numeric = [], []
    for place, column in enumerate(zip(*even, strict=True)):
        present = [cell for cell in column[1:] if not is_missing(cell) and cell not in missing]
        if any(column):
            used.append(place)
        if present and 2 * sum(map(is_number, present)) >= len(present):
            numeric.append(place)
    return RowPattern(width, used, numeric, missing)


def _header_row(grid: TextGrid, pattern: RowPattern) -> int:
    """The first row that fits, unless it is flawed and a better one comes before the numbers."""
    rows = [row for row in range(min(len(grid), SAMPLE_ROWS)) if pattern.fits(grid.cells(row))]
    if not rows:
        raise InputError("no line names the columns. Give --header its line, or 0 if none does.")
    top = rows[0]
    for row in rows[1:]:
        ours, theirs = grid.cells(top), grid.cells(row)
        flawed = (
            len(ours) != pattern.width
            or not all(ours[column] for column in pattern.used[1:])
            or REMARK.match(ours[0])
            or (row in grid.after_gap and row + 1 not in grid.after_gap)
        )
        if not flawed or has_amounts(theirs):
            break
        if pattern.is_all_names(theirs):
            top = row
    return top


def _holds_names(grid: TextGrid, top: int, pattern: RowPattern) -> bool:
    """Whether the top row is a header, not a record. Years and 0, 1, 2… may be names."""
    cells = grid.cells(top)
    ours = pattern.in_numeric([""] * (pattern.width - len(cells)) + cells)
    numbers = [cell for cell in ours if is_number(cell)]
    has_words = any(map(pattern.is_word, ours))
    whole = all(map(str.isdigit, numbers))
    if not numbers or (has_words and whole and top == 0 and 2 * len(numbers) <= len(ours)):
        return True
    below = pattern.in_numeric(grid.cells(top + 1)) if top + 1 < len(grid) else []
    if all(map(YEAR.fullmatch, numbers)) and (has_words or not all(map(YEAR.fullmatch, below))):
        return True
    if len(numbers) > 2 and numbers == [str(place) for place in range(len(numbers))]:
        return True
    if top == 0 and not has_words and not whole:
        return False
    if top > 0 and len(grid.cells(top - 1)) not in (1, pattern.width):
        usual = (row for row in range(top, len(grid)) if len(grid.cells(row)) == pattern.width)
        raise _ragged(grid, next(usual, top), top - 1)
    raise InputError(
        f"line {grid.lines[top]}, {excerpt(grid.rows[top])}, could be the header or a record. "
        "Give --header the line of the column names, or 0 if there is none. "
        "If its cells are cut wrongly, give --separator."
    )


def _are_units(cells: list[str]) -> bool:
    return all(map(UNIT.fullmatch, cells))


def _is_units_row(grid: TextGrid, row: int, pattern: RowPattern, header_is_known: bool) -> bool:
    cells = grid.cells(row)
    if len(cells) != pattern.width or not pattern.numeric or any(map(is_number, cells)):
        return False
    if _are_units(cells):
        return True
    if sum(map(pattern.is_word, pattern.in_numeric(cells))) < 2:
        return False
    if header_is_known or not all(cells[column] for column in pattern.used):
        return True
    first, second = grid.lines[row - 1], grid.lines[row]
    raise InputError(
        f"line {second}, {excerpt(grid.rows[row])}, has words above columns of numbers. Pass "
        f"--header {first} if they are units, --header {second} if they are the column names, "
        "or --missing if they mark missing cells."
    )


def _footer_row(grid: TextGrid, start: int, pattern: RowPattern) -> int:
    """The first row of the footer. A short last row is no footer unless something sets it off."""
    stop = len(grid)
    for row in range(len(grid) - 1, start, -1):
        cells = grid.cells(row)
        if not pattern.is_aside(cells):
            break
        misplaced = 0 in pattern.numeric and re.search(r"[^\W\d]{3}", cells[0])
        if row in grid.after_gap or REMARK.match(cells[0]) or misplaced:
            stop = row
    return stop - totals.count_summaries(grid, range(start, stop), pattern.numeric)


def _note_kept_total(grid: TextGrid, records: range, notes: list[str]) -> None:
    """Note the first record that is labelled as a total, since its numbers did not prove it one."""
    last = records[-1]
    for row in records:
        if row != last and "total" not in grid.rows[row][:40].lower():
            continue
        label = next(filter(None, grid.cells(row)))
        if totals.BARE_TOTAL.fullmatch(label) or (row == last and totals.TOTAL.match(label)):
            advice = f"pass --footer {len(grid) - last}" if row == last else "delete such rows"
            notes.append(
                f"Line {grid.lines[row]} starts with {excerpt(label)}, but was read as a record. "
                f"If it sums up others, {advice}."
            )
            return


def _note_left_out(grid: TextGrid, rows: range, role: str, hint: str, notes: list[str]) -> None:
    if rows:
        first, last = grid.lines[rows[0]], grid.lines[rows[-1]]
        lines = f"Line {first} was" if first == last else f"Lines {first} to {last} were"
        notes.append(f"{lines} left out as {role}; {hint}.")


def _refuse_ragged(grid: TextGrid, layout: TableArea, top: int) -> None:
    header, joints = layout.header, layout.width - 1
    if header is not None and (len(header) < joints or any(header[layout.width :])):
        rows = (row for row in layout.records if len(grid.cells(row)) != len(header))
        raise _ragged(grid, next(rows, top), top)
    for row in layout.records:
        if grid.rows[row].count(JOINT) != joints:
            even = (r for r in range(top, len(grid)) if grid.rows[r].count(JOINT) == joints)
            raise _ragged(grid, row, next(even))


def _ragged(grid: TextGrid, row: int, model: int) -> InputError:
    found, wanted = len(grid.cells(row)), len(grid.cells(model))
    if row == len(grid) - 1 and found < wanted:
        advice = "The file may be cut short. If that line is a footer, pass --footer 1."
    else:
        advice = (
            "Correct the line, or say how to read the file with --separator, --header or --footer."
        )
    return InputError(
        f"line {grid.lines[row]} has {counted(found, 'cell')}, "
        f"but line {grid.lines[model]} has {wanted}. {advice}"
    )
