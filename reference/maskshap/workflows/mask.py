"""Masking a user's file into a new one."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from maskshap import checks
from maskshap.checks import Floats, InputError, quoted
from maskshap.columns import Roles, describe, having, left_out, names_of
from maskshap.formulas.extras.gaps import filled
from maskshap.formulas.zscores import deviations
from maskshap.kinds import Column, Role
from maskshap.maskings.registry import Setting
from maskshap.risk.exposure import Exposure, expose
from maskshap.tables.atomic import inert, refuse_special, whole_file
from maskshap.tables.grid import Dialect
from maskshap.tables.options import Reading
from maskshap.tables.read import load
from maskshap.tables.write import dialect_for, write_table

MANY_ROWS = 100_000


def mask_file(
    path: Path,
    out: Path,
    setting: Setting,
    *,
    roles: Roles,
    reading: Reading,
    force: bool,
    block_size: int | None,
    note: Callable[[str], object],
) -> Exposure:
    """Write the masked file, and measure what was written."""
    _refuse_to_overwrite(path, out, force)
    if block_size is not None and not setting.masking.in_blocks:
        raise InputError(f"--block-size has no effect on {setting.masking.name}. Leave it out.")
    table = load(path, reading)
    frame, dialect = table.frame.reset_index(drop=True), dialect_for(out, table.dialect)
    for sentence in table.notes:
        note(sentence)
    described = describe(frame, roles.found_in(frame.columns, table.name))
    kept = names_of(having(described, Role.KEPT))
    varying, constant = _choose(frame, having(described, Role.QUASI, Role.IDENTIFIER), note)
    if setting.masking.in_blocks and block_size is None and len(frame) > MANY_ROWS:
        note("Time grows with the square of the rows. --block-size 16384 is far faster.")
    with whole_file(out) as file:  # opened first, so that a bad path costs no masking
        new = dict(zip(varying, _mask(_filled(frame[varying]), setting, block_size).T, strict=True))
        new |= {name: _filled(frame[[name]])[:, 0] for name in constant}
        columns = {name: new.get(name) for name in frame.columns if name in new or name in kept}
        write_table(file, table, columns, dialect)
        file.flush()
        written = _read_back(Path(file.name), frame, columns, dialect)
        return expose(frame, written, kept, trust_order=True)


def _refuse_to_overwrite(path: Path, out: Path, force: bool) -> None:
    if out.exists() and path.exists() and out.samefile(path):
        raise InputError(f"{out} is the input, which is never overwritten. Choose another -o.")
    refuse_special(out)
    if out.exists() and not force:
        raise InputError(f"{out} exists. Choose another -o, or pass --force to replace it.")


def _filled(frame: pd.DataFrame) -> Floats:
    X = checks.table(frame, "the table", allow_nan=True)
    return filled(X, like=X)


def _choose(
    frame: pd.DataFrame, columns: list[Column], note: Callable[[str], object]
) -> tuple[list[str], list[str]]:
    """The numeric columns that vary, and those that do not."""
    numeric = [each for each in having(columns, Role.QUASI) if each.is_numeric and each.distinct]
    for sentence in left_out(column for column in columns if column not in numeric):
        note(f"{sentence} --keep releases a column unmasked.")
    varying = names_of(column for column in numeric if column.varies)
    constant = names_of(column for column in numeric if not column.varies)
    if not varying:
        raise InputError("No numeric column that varies is left to mask. Keep or drop fewer.")
    if constant:
        note(f"Written with their one value in every row: {quoted(constant)}.")
    gaps = frame[varying + constant].isna().sum()
    if gaps.any():
        note(
            f"Filled missing cells with their column's mean before masking: {gaps.sum():,}, "
            f"in {quoted(gaps.index[gaps > 0], 5)}."
        )
    return varying, constant


def _mask(X: Floats, setting: Setting, block_size: int | None) -> Floats:
    cure = setting.masking.parameter.stronger
    if setting.masks_nothing(X.shape[1]):
        raise InputError(f"{setting} masks nothing in these {X.shape[1]} columns. {cure}")
    masked = setting.apply(X, block_size=block_size, progress=True)
    # A factorisation gives back a table of low rank to about this precision, not exactly.
    rounding = 1e-6 * deviations(X) + 1e-14 * np.abs(X).max(axis=0)
    if (np.abs(masked - X) <= rounding).all():
        raise InputError(f"{setting} masks nothing: it gives this table back as it is. {cure}")
    return masked


def _read_back(
    path: Path, source: pd.DataFrame, columns: dict[str, Floats | None], dialect: Dialect
) -> pd.DataFrame:
    """The new file's table, once each masked number in it proves to be exact."""
    kept = [name for name, new in columns.items() if new is None]
    reading = Reading(
        separator=dialect.separator,
        decimal=dialect.decimal,
        encoding=dialect.encoding,
        header=1,
        footer=0,
    )
    as_text = [*kept, *map(inert, kept)]  # their own marks are not the dialect's
    frame = load(path, reading, text_if_present=as_text).frame.set_axis(list(columns), axis=1)
    for name, new in columns.items():
        if new is None:
            frame[name] = source[name].to_numpy()
        elif not np.array_equal(frame[name], new):
            raise InputError(f'"{name}" did not read back exactly, so nothing was written.')
    return frame
