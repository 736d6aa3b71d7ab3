"""Input checks. Every error names the argument, the cause and the cure."""

import difflib
import math
import numbers
import sys
from collections.abc import Hashable, Iterable
from decimal import Decimal
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Seed: TypeAlias = np.random.Generator | np.random.SeedSequence | int | None
Name = TypeVar("Name", bound=Hashable)

LARGEST = 1e150  # sums of squares of larger numbers overflow


class InputError(ValueError):
    """An argument or a file that maskshap cannot use: the cause, and then the cure.

    `code` names the kind of fault, so that no caller need read the English. A caller that would
    spell the cure otherwise, as a command does, adds its own to `cause`.
    """

    def __init__(self, cause: str = "", cure: str = "", *, code: str = "bad-input") -> None:
        super().__init__(f"{cause} {cure}" if cure else cause)
        self.cause, self.code = cause, code


def is_frame(X: object) -> bool:
    """Whether X is a pandas DataFrame, found without importing pandas."""
    return "pandas" in sys.modules and isinstance(X, sys.modules["pandas"].DataFrame)


def table(X: Any, name: str = "X", *, allow_nan: bool = False) -> Floats:
    """X as a read-only, C-ordered float table with at least one row and one column."""
    cells = _cells(X, name)
    if cells.size == 0:
        raise InputError(f"{name} is empty, of shape {cells.shape}. Pass at least one full row.")
    if cells.ndim != 2:
        raise InputError(
            f"{name} must be a table of rows and columns, but it has shape {cells.shape}. "
            f"For one column pass {name}.reshape(-1, 1), and for one row {name}.reshape(1, -1)."
        )
    values = _floats(X, cells, name)
    usable = (values >= -LARGEST) & (values <= LARGEST)
    if allow_nan:
        usable |= np.isnan(values)
    if not usable.all():
        row, column = np.argwhere(~usable)[0]
        value, place = values[row, column], _place(X, row, column)
        if np.isnan(value):
            raise InputError(f"{name} has NaN in {place}. Fill or drop the missing cells first.")
        if np.isinf(value):
            raise InputError(f"{name} has infinity in {place}. Replace it or drop the row.")
        raise InputError(f"{name} has {value:g} in {place}, too large to square. Rescale it.")
    view = values.view()
    view.flags.writeable = False  # the caller's array may stand behind it
    return view


def _cells(X: Any, name: str) -> NDArray[Any]:
    if hasattr(X, "toarray"):
        raise InputError(f"{name} is a sparse matrix. Pass {name}.toarray().")
    if np.ma.isMaskedArray(X) and np.ma.is_masked(X):
        raise InputError(f"{name} is a masked array with hidden cells. Fill or drop them first.")
    try:
        cells = np.asarray(X)
    except ValueError:
        raise InputError(
            f"{name} has ragged rows: they differ in length. Give every row the same columns."
        ) from None
    # numpy turns a whole list into text when one cell is text, which would hide the culprit
    return np.asarray(X, dtype=object) if cells.dtype.kind in "US" else cells


def _floats(X: Any, cells: NDArray[Any], name: str) -> Floats:
    if cells.dtype.kind in "biuf":
        return np.ascontiguousarray(cells, dtype=np.float64)
    if cells.dtype.kind != "O":
        raise InputError(f"{name} holds {cells.dtype} values. Convert them to real numbers.")
    values = np.empty(cells.shape)
    missing = getattr(sys.modules.get("pandas"), "NA", None)
    for (row, column), cell in np.ndenumerate(cells):
        if cell is None or cell is missing:
            values[row, column] = np.nan
        elif isinstance(cell, numbers.Real | Decimal | np.bool_):
            values[row, column] = cell
        else:
            kind = "text" if isinstance(cell, str | bytes) else f"a {type(cell).__name__}"
            raise InputError(
                f"{name} has {kind}, {cell!r}, in {_place(X, row, column)}. "
                "Convert that column to numbers or drop it."
            )
    return values


def _place(X: Any, row: int, column: int) -> str:
    return f"row {row}, column " + (f'"{X.columns[column]}"' if is_frame(X) else str(column))


def like(X: Any, values: Floats) -> Any:
    """The values, with the index and column names of X if it is a DataFrame."""
    if is_frame(X):
        return sys.modules["pandas"].DataFrame(values, index=X.index, columns=X.columns)
    return values


def same_columns(a: Any, b: Any, names: tuple[str, str]) -> None:
    """Refuse two checked tables whose columns differ in number or, for DataFrames, in name."""
    width_a, width_b = np.shape(a)[1], np.shape(b)[1]
    if width_a != width_b:
        raise InputError(
            f"{names[0]} has {width_a} columns, but {names[1]} has {width_b}. "
            "Pass the same columns in both."
        )
    if is_frame(a) and is_frame(b):
        for mine, theirs in zip(a.columns, b.columns, strict=True):
            if mine != theirs:
                raise InputError(
                    f'{names[0]} has the column "{mine}" where {names[1]} has "{theirs}". '
                    "Pass the same columns, in the same order."
                )


def pair(a: Any, b: Any, names: tuple[str, str]) -> tuple[Floats, Floats]:
    """Two tables that hold the same records, row for row."""
    first, second = table(a, names[0]), table(b, names[1])
    same_columns(a, b, names)
    if len(first) != len(second):
        raise InputError(
            f"{names[0]} has {len(first)} rows, but {names[1]} has {len(second)}. "
            "Pass the same records, in the same order."
        )
    framed = is_frame(a) and is_frame(b)
    if framed and not a.index.equals(b.index) and set(a.index) == set(b.index):
        raise InputError(
            f"{names[1]} has the index of {names[0]} in another order. Put its rows back in "
            "order or, if they are in order already, pass arrays."
        )
    return first, second


def whole(value: Any, name: str, *, least: int = 1) -> int:
    """A whole number. 3.0 is one; 2.5 and True are not."""
    if not _is_finite(value) or value != int(value) or value < least:
        raise InputError(
            f"{name} = {_shown(value)} is not allowed. Use a whole number, {least} or more."
        )
    return int(value)


def amount(value: Any, name: str, *, zero: bool = True) -> float:
    """A finite number that is not negative and, unless `zero`, not 0."""
    if not _is_finite(value) or value < 0 or (value == 0 and not zero):
        wanted = "0 or more" if zero else "above 0"
        raise InputError(f"{name} = {_shown(value)} is not allowed. Use a finite number, {wanted}.")
    return float(value)


def _is_finite(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value)


def _shown(value: Any) -> str:
    return repr(value.item() if isinstance(value, np.generic) else value)


def generator(rng: Seed) -> np.random.Generator:
    """A random generator: the one given, one from a seed, or one from fresh entropy."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"rng = {rng!r} is no seed. Pass a whole number from 0, a numpy Generator or None."
        ) from None


def find(wanted: object, known: Iterable[Name], kind: str, where: str = "") -> Name:
    """The known name that `wanted` means, whatever its case; a typo gets a suggestion.

    >>> find("glucos", ["Age", "Glucose"], "column", " in dataR2.csv")
    Traceback (most recent call last):
    maskshap.checks.InputError: No column "glucos" in dataR2.csv. Did you mean "Glucose"?
    """
    names = list(known)
    if wanted in names:
        return names[names.index(wanted)]
    folded = [str(name).strip().casefold() for name in names]
    key = str(wanted).strip().casefold()
    matches = [name for name, fold in zip(names, folded, strict=True) if fold == key]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f'"{wanted}" could be {quoted(matches)}{where}. Type it exactly.')
    close = difflib.get_close_matches(key, folded, n=1)
    cure = (
        f'Did you mean "{names[folded.index(close[0])]}"?'
        if close
        else f"Choose from {quoted(names)}."
    )
    raise InputError(f'No {kind} "{wanted}"{where}. {cure}')


def listed(given: Any) -> tuple[Any, ...]:
    """An option that a command takes several times: none, one, or several."""
    if given is None:
        return ()
    several = isinstance(given, Iterable) and not (isinstance(given, str) or hasattr(given, "fit"))
    return tuple(given) if several else (given,)


def quoted(names: Iterable[object], most: int = 20) -> str:
    """Names for a message: "a", "b" and 3 more."""
    shown = [f'"{name}"' for name in names]
    rest = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest
