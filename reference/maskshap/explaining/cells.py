"""A user's tables as floats that can be mixed cell by cell, and any mix as such a table again.

A number stands for itself, and a gap is NaN. Any other cell is coded as its place among its
column's labels. Frames are in `frame_cells.py`, as arrays of numbers must load no pandas.
"""

from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import Floats, InputError


class Coding(Protocol):
    @property
    def labelled(self) -> frozenset[int]:
        """The columns whose cells have no mean: categories, text, truth values and dates."""

    @property
    def dtypes(self) -> list[Any]:
        """The dtype in which a model gets each column."""

    def holding(self, cells: Floats) -> Self:
        """The same, with floats in place of any integers that cannot hold these cells."""

    def decode(self, cells: Floats) -> Any:
        """A new table of the user's kind."""

    def shown(self, cells: Floats) -> NDArray[Any]:
        """The cells for a reader: floats, or objects if some are not numbers."""


@dataclass(frozen=True)
class ArrayCoding:
    dtype: np.dtype[Any]
    width: int

    @property
    def labelled(self) -> frozenset[int]:
        return frozenset(range(self.width) if self.dtype.kind == "b" else ())

    @property
    def dtypes(self) -> list[Any]:
        return [self.dtype] * self.width

    def holding(self, cells: Floats) -> Self:
        return self if holds(self.dtype, cells) else replace(self, dtype=np.dtype(np.float64))

    def decode(self, cells: Floats) -> Any:
        return cells.astype(self.dtype)

    def shown(self, cells: Floats) -> NDArray[Any]:
        return cells.copy()


def holds(dtype: Any, cells: Floats) -> bool:
    """Whether a dtype holds these numbers. One of floats may round them, as the model would."""
    plain = np.dtype(getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", dtype)))
    if plain.kind == "f":
        return not (np.abs(cells) > np.finfo(plain).max).any()
    if not isinstance(dtype, np.dtype):  # pandas' own dtypes hold gaps
        cells = cells[~np.isnan(cells)]
    low, high = (0, 1) if plain.kind == "b" else (np.iinfo(plain).min, np.iinfo(plain).max)
    return bool(((cells == np.round(cells)) & (cells >= low) & (cells <= high)).all())


def as_table(X: Any, name: str) -> Any:
    """A frame or an array with rows and columns. A list has no dtype, so its numbers are floats."""
    if checks.is_frame(X) and 0 not in X.shape:
        return X
    if isinstance(X, np.ndarray) and X.dtype.kind in "biuf":
        checks.table(X, name, allow_nan=True)
        return np.asarray(X)
    try:
        return checks.table(X, name, allow_nan=True)
    except InputError as error:
        if error.code != "not-a-number":
            raise
        return X if isinstance(X, np.ndarray) else np.array(X, dtype=object)


def encode(X: Any, background: Any, categories: frozenset[int]) -> tuple[Coding, Floats, Floats]:
    """The coding of two tables from `as_table`, and their cells. The dtypes are those of X."""
    if all(isinstance(T, np.ndarray) and T.dtype.kind in "biuf" for T in (X, background)):
        coding = ArrayCoding(X.dtype, X.shape[1])
        return coding, np.asarray(X, np.float64), np.asarray(background, np.float64)
    from maskshap.explaining.frame_cells import encode_frames

    return encode_frames(X, background, categories)


def encode_exactly(
    X: Any, background: Any, categories: frozenset[int]
) -> tuple[Coding, Floats, Floats]:
    """The same, but whole numbers that a float would round, such as long ids, are labels too."""
    coding, ours, theirs = encode(X, background, categories)
    is_huge = (np.abs(ours) >= 2**53).any(axis=0) | (np.abs(theirs) >= 2**53).any(axis=0)
    huge = {int(j) for j in np.flatnonzero(is_huge) if coding.dtypes[j].kind in "iu"}
    if not huge:
        return coding, ours, theirs
    from maskshap.explaining.frame_cells import encode_frames

    return encode_frames(X, background, categories | huge)
