"""Read a masked file, or a control, beside its original."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from maskshap.checks import InputError, quoted
from maskshap.files.options import Reading
from maskshap.files.read import Table, load
from maskshap.risk.results import Finding
from maskshap.table.column import Roles
from maskshap.table.describe import holds_numbers

ROW_NAMES = "row names"


@dataclass(frozen=True)
class FilePair:
    original: pd.DataFrame
    masked: pd.DataFrame  # under the original's names
    roles: Roles  # as the files spell them
    faults: list[Finding]  # reasons to fail any gate, whatever the figures


def read_pair(
    original_path: Path,
    masked_path: Path,
    roles: Roles,
    reading: Reading,
    note: Callable[[str], object],
) -> FilePair:
    source = load(original_path, reading)
    original = source.frame
    table = _load_like(masked_path, original, reading)
    for sentence in source.notes:
        note(f"{source.name}: {sentence}")
    for sentence in table.notes:
        # A top code or a star among numbers is no slip, and `assess` reads the numbers beside it.
        if not any(stray in sentence for stray in table.strays.values()):
            note(f"{table.name}: {sentence}")
    masked = table.frame.rename(columns=counterparts(table.frame.columns, original.columns))
    if not isinstance(masked.index, pd.RangeIndex):  # released like any other column
        masked.insert(0, f"{ROW_NAMES}_" if ROW_NAMES in masked else ROW_NAMES, masked.index)
    original, masked = original.reset_index(drop=True), masked.reset_index(drop=True)

    Roles(target=roles.target, person=roles.person).found_in(original.columns, source.name)
    roles = roles.found_in(dict.fromkeys([*original.columns, *masked.columns]), "either file")
    source.refuse_strays(roles.target)
    if withheld := [name for name in original.columns if name not in masked]:
        note(f"Not in {masked_path.name}: {quoted(withheld)}.")

    faults = []
    if present := [name for name in roles.drop if name in masked]:
        faults.append(Finding("drop", f"the file holds {quoted(present)}, which --drop rules out"))
    if table.other_sheets:
        sentence = f"the workbook has sheets that were not judged: {quoted(table.other_sheets)}"
        faults.append(Finding("not-judged", sentence))
    if table.unread:
        sentence = f"the file holds what was not judged: {', '.join(table.unread)}"
        faults.append(Finding("not-judged", sentence))
    return FilePair(original, masked, roles, faults)


def read_control(
    path: Path, original: pd.DataFrame, reading: Reading, note: Callable[[str], object]
) -> pd.DataFrame:
    """Records that were not masked, under the original's names."""
    table = _load_like(path, original, reading, replace(reading, text=()))
    for sentence in table.notes:
        note(f"{table.name}: {sentence}")
    return table.frame.rename(columns=counterparts(table.frame.columns, original.columns))


def _load_like(path: Path, original: pd.DataFrame, reading: Reading, *first: Reading) -> Table:
    """A file, read as the original was or, if that fails, by its own looks."""
    alike = replace(
        reading,
        text=(),
        number=(),  # which would turn every interval, and any other text, into a missing cell
        header=None if reading.header is None else 1,
        footer=None if reading.footer is None else 0,
    )
    own = Reading(missing=reading.missing)
    text = [name for name in original.columns if not holds_numbers(original[name])]
    for flags in (*first, alike, own):
        with suppress(InputError):
            table = load(path, flags, text_if_present=text)
            if counterparts(table.frame.columns, original.columns):
                return table
    names = load(path, own).frame.columns
    raise InputError(
        f"{path.name} has none of the original's columns, but {quoted(names, 5)}. "
        "Give both files the same column names."
    )


def counterparts(masked: Iterable[str], original: Iterable[str]) -> dict[str, str]:
    """The original's name for each masked column that has one.

    Other tools change case and punctuation, and R puts an X before a digit:

    >>> counterparts(["age", "Smokes..years.", "X2015", "new"], ["Age", "Smokes (years)", "2015"])
    {'age': 'Age', 'Smokes..years.': 'Smokes (years)', 'X2015': '2015'}
    """
    ours, theirs = list(masked), list(original)
    found: dict[str, str] = {}
    for key in (str, lambda name: name.removeprefix("'"), str.casefold, _bare):
        counts = Counter(map(key, ours)), Counter(map(key, theirs))
        by_key = {key(name): name for name in theirs}
        found |= {n: by_key[key(n)] for n in ours if counts[0][key(n)] == counts[1][key(n)] == 1}
        taken = {*found.values()}
        ours, theirs = [n for n in ours if n not in found], [n for n in theirs if n not in taken]
    return found


def _bare(name: str) -> str:
    return re.sub(r"^X(?=[\d._])|[\W_]", "", name).casefold()
