"""Input checks. Every error names the argument, the cause and what to do."""

import difflib
import math
import numbers
import re
import sys
import unicodedata
from collections.abc import Hashable, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Seed: TypeAlias = np.random.Generator | np.random.SeedSequence | int | None
Name = TypeVar("Name", bound=Hashable)

LARGEST = 1e150  # sums of squares of larger numbers overflow
_LARGEST_WHOLE = 2**1023  # a seed may have hundreds of bits, but it must fit a float
_SPELT_OUT = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5})")


class InputError(ValueError):
    """An argument or a file that maskshap cannot use: the cause, and a suggestion.

    `code` names the kind of fault, so that no caller need read the English. A caller that would
    word the suggestion otherwise, as a command does, adds its own to `cause`.
    """

    def __init__(self, cause: str = "", suggestion: str = "", *, code: str = "bad-input") -> None:
        super().__init__(f"{cause} {suggestion}" if suggestion else cause)
        self.cause, self.code = cause, code


def is_pandas(X: object) -> bool:
    """Whether X is a pandas DataFrame, found without importing pandas."""
    return "pandas" in sys.modules and isinstance(X, sys.modules["pandas"].DataFrame)


def is_frame(X: object) -> bool:
    """Whether X is a frame of pandas, polars or Arrow. It imports none of them."""
    if not hasattr(X, "columns"):
        return False
    from narwhals.dependencies import is_into_dataframe

    return is_into_dataframe(X)


def column_names(X: Any) -> list[Any] | None:
    """The names of a table's columns, or None if it has none, as an array has not."""
    if is_pandas(X):
        return list(X.columns)
    # Arrow's `columns` are the cells.
    names = X.column_names if hasattr(X, "column_names") else getattr(X, "columns", None)
    return None if names is None else list(names)


def refuse_lazy(X: object, name: str) -> None:
    if not is_pandas(X) and hasattr(X, "collect"):
        raise InputError(f"{name} is a lazy frame, with no rows yet.", f"Pass {name}.collect().")


def table(X: Any, name: str = "X", *, allow_nan: bool = False) -> Floats:
    """X as a read-only, C-ordered float table with at least one row and one column."""
    cells = _cells(X, name)
    if cells.size == 0:
        raise InputError(f"{name} is empty, of shape {cells.shape}. Pass at least one full row.")
    if cells.ndim == 0 and cells.dtype == object and X is not None:  # such as XGBoost's DMatrix
        raise InputError(
            f"{name} must be a table of rows and columns, but it is a {type(X).__name__}.",
            "Pass a frame or an array.",
        )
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
        size = "a number past 1e308" if abs(value) == sys.float_info.max else f"{value:g}"
        raise InputError(f"{name} has {size} in {place}, too large to square. Rescale it.")
    view = values.view()
    view.flags.writeable = False  # the caller's array may stand behind it
    return view


def _cells(X: Any, name: str) -> NDArray[Any]:
    if hasattr(X, "toarray"):
        raise InputError(f"{name} is a sparse matrix. Pass {name}.toarray().")
    if np.ma.isMaskedArray(X) and np.ma.is_masked(X):
        raise InputError(f"{name} is a masked array with hidden cells. Fill or drop them first.")
    refuse_lazy(X, name)
    if is_frame(X) and not is_pandas(X):
        return _frame_cells(X, name)
    try:
        cells = np.asarray(X)
    except ValueError:
        raise InputError(
            f"{name} has ragged rows: they differ in length. Give every row the same columns."
        ) from None
    # numpy turns a whole list into text when one cell is text, which would hide the culprit
    return np.asarray(X, dtype=object) if cells.dtype.kind in "US" else cells


def _frame_cells(X: Any, name: str) -> NDArray[Any]:
    """The cells of a polars or Arrow frame. Left to itself, polars turns dates into numbers."""
    import narwhals as nw

    if len(set(column_names(X) or ())) < X.shape[1]:
        raise InputError(f"{name} has two columns of one name.", "Rename one.")
    frame = nw.from_native(X, eager_only=True)
    if 0 in frame.shape:
        return np.empty(frame.shape)
    if all(dtype.is_numeric() or dtype == nw.Boolean for dtype in frame.schema.values()):
        return np.asarray(frame.select(nw.all().cast(nw.Float64)).to_numpy())
    cells = np.empty(frame.shape, dtype=object)
    cells[:] = frame.rows()
    return cells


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
            values[row, column] = _float(cell)
        else:
            kind = "text" if isinstance(cell, str | bytes) else f"a {type(cell).__name__}"
            raise InputError(
                f"{name} has {kind}, {cell!r}, in {_place(X, row, column)}.",
                "Convert that column to numbers or drop it.",
                code="not-a-number",
            )
    return values


def _float(number: Any) -> float:
    """A real number as a float. One that no float holds, such as 10**400, is the largest."""
    try:
        return float(number)
    except OverflowError:
        return sys.float_info.max if number > 0 else -sys.float_info.max


def _place(X: Any, row: int, column: int) -> str:
    names = column_names(X)
    return f"row {row}, column " + (str(column) if names is None else f'"{names[column]}"')


def like(X: Any, values: Floats) -> Any:
    """The values as a frame of X's kind, with its names and index, if X is a frame."""
    if is_pandas(X):
        return sys.modules["pandas"].DataFrame(values, index=X.index, columns=X.columns)
    if not is_frame(X):
        return values
    import narwhals as nw

    frame = nw.from_native(X, eager_only=True)
    columns = dict(zip(frame.columns, np.array(values.T, order="C"), strict=True))
    return nw.from_dict(columns, backend=frame.implementation).to_native()


def same_columns(a: Any, b: Any, names: tuple[str, str]) -> None:
    """Refuse two checked tables whose columns differ in number or, for frames, in name."""
    width_a, width_b = np.shape(a)[1], np.shape(b)[1]
    if width_a != width_b:
        raise InputError(
            f"{names[0]} has {width_a} columns, but {names[1]} has {width_b}. "
            "Pass the same columns in both."
        )
    names_a, names_b = column_names(a), column_names(b)
    if names_a is not None and names_b is not None:
        for mine, theirs in zip(names_a, names_b, strict=True):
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
    if is_pandas(a) and is_pandas(b):
        same_order(a, b, names)
    return first, second


def same_order(a: Any, b: Any, names: tuple[str, str]) -> None:
    """Refuse two pandas objects that have the same index in another order."""
    if not a.index.equals(b.index) and set(a.index) == set(b.index):
        raise InputError(
            f"{names[1]} has the index of {names[0]} in another order. Put its rows back in "
            "order or, if they are in order already, pass arrays."
        )


def whole(value: Any, name: str, *, least: int = 1, most: int = _LARGEST_WHOLE) -> int:
    """A whole number from `least` to `most`. 3.0 is one; 2.5 and True are not."""
    if not _is_finite(value) or value != int(value) or value < least:
        raise InputError(
            f"{name} = {_shown(value)} is not allowed. Use a whole number, {least} or more."
        )
    if value > most:
        raise InputError(f"{name} = {_shown(value)} is too large. Use {_shown(most)} or less.")
    return int(value)


def amount(value: Any, name: str, *, zero: bool = True) -> float:
    """A finite number that is not negative and, unless `zero`, not 0."""
    if not _is_finite(value) or value < 0 or (value == 0 and not zero):
        wanted = "0 or more" if zero else "above 0"
        raise InputError(f"{name} = {_shown(value)} is not allowed. Use a finite number, {wanted}.")
    if _float(value) == sys.float_info.max:
        raise InputError(f"{name} = {_shown(value)} is too large. Use a number below 1e308.")
    return float(value)


def _is_finite(value: Any) -> bool:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    return is_number and math.isfinite(_float(value))


def _shown(value: Any) -> str:
    if isinstance(value, int | Fraction) and abs(int(value)) > 10**30:
        # Python refuses to print a whole number of thousands of digits.
        return f"{Decimal(int(value)):.3g}"
    return repr(value.item() if isinstance(value, np.generic) else value)


def generator(rng: Seed) -> np.random.Generator:
    """A random generator: the one given, one from a seed, or one from fresh entropy."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"rng = {_shown(rng)} is no seed.",
            "Pass a whole number from 0, a numpy Generator or None.",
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
    folded, key = [_folded(name) for name in names], _folded(wanted)
    matches = [name for name, fold in zip(names, folded, strict=True) if fold == key]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f'"{wanted}" could be {quoted(matches)}{where}. Type it exactly.')
    close = difflib.get_close_matches(key, folded, n=1)
    suggestion = (
        f'Did you mean "{names[folded.index(close[0])]}"?'
        if close
        else f"Choose from {quoted(names)}."
    )
    raise InputError(f'No {kind} "{wanted}"{where}. {suggestion}')


def _folded(name: object) -> str:
    r"""A name whatever its case and spaces, and also as a message spells it out: \u540d for 名."""
    text = _SPELT_OUT.sub(lambda code: chr(int(code[0][2:], 16)), str(name))
    return unicodedata.normalize("NFC", " ".join(text.split())).casefold()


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
