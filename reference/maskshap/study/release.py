"""Masking a user's file into a new one."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from maskshap.checks import Floats, InputError, quoted
from maskshap.formulas.zscores import deviations
from maskshap.study.exposure import Exposure, expose, filled
from maskshap.study.registry import Setting, parse_settings
from maskshap.tables.atomic import inert, refuse_special, whole_file
from maskshap.tables.columns import holds_numbers, named_columns, sort_columns
from maskshap.tables.grid import Dialect
from maskshap.tables.read import load
from maskshap.tables.write import dialect_for, write_table

MANY_ROWS = 100_000


def one_setting(text: str) -> Setting:
    settings = parse_settings(text)
    if len(settings) > 1 or ":" not in text:
        raise InputError(f"--with {text} needs exactly one strength, as in --with {settings[0]}.")
    return settings[0]


def mask_file(
    path: Path,
    out: Path,
    setting: Setting,
    *,
    keep: Sequence[str],
    drop: Sequence[str],
    reading: dict[str, Any],
    force: bool,
    block_size: int | None,
    note: Callable[[str], object],
) -> Exposure:
    """Write the masked file, and measure what was written."""
    _refuse_to_overwrite(path, out, force)
    if block_size is not None and not setting.masking.takes("block_size"):
        raise InputError(f"--block-size has no effect on {setting.masking.name}. Leave it out.")
    table = load(path, **reading)
    frame, dialect = table.frame.reset_index(drop=True), dialect_for(out, table.dialect)
    for sentence in frame.attrs["notes"]:
        note(sentence)
    kept, dropped = named_columns(frame, keep, drop)
    varying, constant = _choose(frame.drop(columns=kept + dropped), note)
    if setting.masking.takes("block_size") and block_size is None and len(frame) > MANY_ROWS:
        note("Time grows with the square of the rows. --block-size 16384 is far faster.")
    with whole_file(out) as file:  # opened first, so that a bad path costs no masking
        new = dict(zip(varying, _mask(filled(frame[varying]), setting, block_size).T, strict=True))
        new |= {name: filled(frame[[name]])[:, 0] for name in constant}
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


def _choose(frame: pd.DataFrame, note: Callable[[str], object]) -> tuple[list[str], list[str]]:
    """The numeric columns that vary, and those that do not."""
    kinds = defaultdict(list)
    for name, kind in sort_columns(frame).items():
        is_constant_text = kind == "constant" and not holds_numbers(frame[name])
        kinds["text" if is_constant_text else kind].append(name)
    varying, constant = kinds.pop("numeric", []), kinds.pop("constant", [])
    for label, names in kinds.items():
        note(f"Left out as {label}: {quoted(names)}. --keep releases a column unmasked.")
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
    cure = (
        "Use fewer components."
        if setting.masking.parameter == "components"
        else f"Use a larger {setting.masking.parameter}."
    )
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
    frame = load(
        path,
        separator=dialect.separator,
        decimal=dialect.decimal,
        encoding=dialect.encoding,
        header=1,
        footer=0,
        text_if_present=[*kept, *map(inert, kept)],  # their own marks are not the dialect's
    ).frame.set_axis(list(columns), axis=1)
    for name, new in columns.items():
        if new is None:
            frame[name] = source[name].to_numpy()
        elif not np.array_equal(frame[name], new):
            raise InputError(f'"{name}" did not read back exactly, so nothing was written.')
    return frame
