"""PRAM: categories that are changed at random."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import InputError, Seed
from maskshap.formulas.extras import pram as literal
from maskshap.maskings.direct import mask_frame
from maskshap.maskings.traits import CATEGORIES, Masking, Options, Parameter
from maskshap.table import frames
from maskshap.table.coded import CodedTable


def pram(
    X: Any, *, keep: float | None = None, epsilon: float | None = None, rng: Seed = None
) -> Any:
    """Change labels at random. How many stay is set in exactly one of two ways.

    - `keep`: the chance that a cell keeps its label. Otherwise it takes any of its column's other
      labels, with equal chance. In a column of m labels, a chance below 1/m counts as 1/m.
    - `epsilon`: randomised response, with ε split evenly over the columns.

    X is a frame of categories, or an array of text or whole numbers. Missing values stay missing.
    A column's labels are those of its categorical dtype, or else those that occur. ε protects
    neither which cells are missing, nor labels that are read from the data. Whoever knows a seed
    can undo its changes.

    >>> pram([["yes"], ["no"], ["no"]], keep=1).ravel().tolist()
    ['yes', 'no', 'no']
    """
    if (keep is None) == (epsilon is None):
        raise InputError("pram needs its strength.", "Pass exactly one of keep and epsilon.")
    if keep is None:
        masking, value = PRAM_EPSILON, checks.amount(epsilon, "epsilon")
    else:
        masking, value = PRAM, KEEP.checked(checks.amount(keep, "keep"), "keep")
    mask = partial(mask_frame, masking=masking, value=value, rng=rng)
    return mask(X) if frames.is_frame(X) else _on_array(X, mask)


def _on_array(X: Any, mask: Callable[[Any], Any]) -> Any:
    """An array has no dtype to mark labels with, so its whole numbers are taken for them."""
    import pandas as pd

    cells = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
    checks.table(pd.isna(cells))  # refuses a shape that is no table's
    frame = pd.DataFrame(cells).infer_objects()
    for j, column in frame.items():
        if column.dtype.kind == "f" and (column.dropna() % 1).any():
            raise InputError(
                f"pram cannot mask column {j}, which holds fractions.",
                "Mask it with gaussian_noise or rank_swap.",
                code="cannot-take",
            )
    masked = mask(frame.astype("category"))
    return np.where(frame.isna(), cells, masked.astype(object)).astype(cells.dtype)


def _keeping(table: CodedTable, keep: float, options: Options) -> CodedTable:
    return _randomised(table, lambda _: keep, options)


def _spending(table: CodedTable, epsilon: float, options: Options) -> CodedTable:
    for_each_column = epsilon / len(table.columns)
    return _randomised(table, partial(literal.keep_for_epsilon, for_each_column), options)


def _randomised(
    table: CodedTable, keep_among: Callable[[int], float], options: Options
) -> CodedTable:
    """Randomise each column. `keep_among` gives the chance to stay, among so many labels."""
    rng, masked = checks.generator(options.rng), np.empty(table.values.shape)
    for j, column in enumerate(table.columns):
        m = len(column.labels)
        masked[:, j] = literal.pram(table.values[:, j], m, keep_among(m), rng)
    return table.with_values(masked)


def _wiped_out(keep: float) -> str:
    """At a chance of 1/m or less, every one of m labels is as likely as the true one."""
    if keep > 1 / 2:
        return ""
    which = f"a category with up to {int(1 / keep)} labels" if keep > 1e-9 else "any category"
    return f"Keeping {keep:g} of the labels leaves nothing of {which}: its cells are pure chance."


KEEP = Parameter(
    "share kept",
    False,
    0,
    lambda keep, _: keep == 1,
    "Keep a smaller share.",
    most=1,
    step=lambda keep: round(keep - 0.1, 9),
    caveat=_wiped_out,
)
EPSILON = Parameter(
    "epsilon", False, 0, lambda *_: False, "Use a smaller epsilon.", step=lambda value: value / 2
)
PRAM = Masking("pram", _keeping, KEEP, defaults=(0.9, 0.7, 0.5), kinds=CATEGORIES)
PRAM_EPSILON = Masking(
    "pram-epsilon", _spending, EPSILON, defaults=(10, 3, 1), kinds=CATEGORIES, studied=False
)
