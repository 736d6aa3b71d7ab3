"""Reading a masked file beside its original, and judging it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from maskshap.checks import InputError, quoted
from maskshap.columns import Roles, holds_numbers
from maskshap.risk.exposure import SLACK, Exposure, is_unchanged
from maskshap.tables.options import Reading
from maskshap.tables.read import Table, load

ROW_NAMES = "row names"


@dataclass(frozen=True)
class Pair:
    original: pd.DataFrame
    masked: pd.DataFrame  # under the original's names
    targets: list[str]
    kept: list[str]
    faults: list[str]  # reasons to fail any gate, whatever the figures


def read_pair(
    original_path: Path,
    masked_path: Path,
    roles: Roles,
    reading: Reading,
    note: Callable[[str], object],
) -> Pair:
    source = load(original_path, reading)
    original = source.frame
    table = _load_masked(masked_path, original, reading)
    for each in (source, table):
        for sentence in each.notes:
            note(f"{each.name}: {sentence}")
    if len(table.frame) != len(original):
        raise InputError(
            f"{original_path.name} has {len(original):,} rows, but {masked_path.name} has "
            f"{len(table.frame):,}. An audit needs the same records in the same order."
        )
    masked = table.frame.rename(columns=counterparts(table.frame.columns, original.columns))
    if not isinstance(masked.index, pd.RangeIndex):  # released like any other column
        masked.insert(0, f"{ROW_NAMES}_" if ROW_NAMES in masked else ROW_NAMES, masked.index)
    original, masked = original.reset_index(drop=True), masked.reset_index(drop=True)

    targets = list(Roles(target=roles.target).found_in(original.columns, source.name).target)
    either = dict.fromkeys([*original.columns, *masked.columns])
    named = Roles(keep=roles.keep, drop=roles.drop).found_in(either, "either file")
    kept, dropped = list(named.keep), named.drop
    kept += [n for n in targets if n in masked and is_unchanged(original[n], masked[n])]
    if all(name in kept for name in masked.columns):
        raise InputError("Every released column is kept, so none is left to judge. Keep fewer.")
    if withheld := [name for name in original.columns if name not in masked]:
        note(f"Not in {masked_path.name}: {quoted(withheld)}.")

    faults = []
    if present := [name for name in dropped if name in masked]:
        faults.append(f"the file holds {quoted(present)}, which --drop rules out")
    if table.other_sheets:
        faults.append(f"the workbook has sheets that were not judged: {quoted(table.other_sheets)}")
    return Pair(original, masked, targets, [name for name in kept if name in masked], faults)


def _load_masked(path: Path, original: pd.DataFrame, reading: Reading) -> Table:
    """The masked file, read as the original was or, if that fails, by its own looks."""
    alike = replace(
        reading,
        text=(),
        header=None if reading.header is None else 1,
        footer=None if reading.footer is None else 0,
    )
    own = Reading(missing=reading.missing)
    text = [name for name in original.columns if not holds_numbers(original[name])]
    for flags in (alike, own):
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


def shortfalls(
    pair: Pair, exposure: Exposure, k: int | None, max_linkage: float | None
) -> list[str]:
    """Why the file fails the gate. It passes if there is no reason."""
    risk, reasons = exposure.risk, []
    if k is not None and risk.smallest_class < k:
        reasons.append(f"the smallest class is {risk.smallest_class}, below --k {k}")
    if max_linkage is not None and risk.linkage > max_linkage + SLACK:
        verb = "is" if exposure.in_order else "may be"
        reasons.append(f"linkage {verb} {risk.linkage:.4g}, above --max-linkage {max_linkage:g}")
    return reasons + pair.faults
