"""What a masked file exposes, when it has more in it than masked numbers.

Every released column counts unless it is declared as kept. A column whose values cannot be
compared with the original's as numbers is taken to be known to the attacker. Linkage is that of
the best of several attackers, since one column too many can mislead any single one.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import Floats
from maskshap.columns import holds_numbers
from maskshap.fast.linkage import linked_share
from maskshap.formulas.extras.gaps import filled
from maskshap.formulas.information_loss import information_loss
from maskshap.formulas.zscores import z_units
from maskshap.risk.nearest_row import Risk
from maskshap.tables.atomic import inert

SLACK = 1e-12  # n shares of 1/5 can average to a hair above 0.2
ROUNDING = 1e-13  # R and spreadsheets write 15 digits
FLAT = 1e-3  # of the widest direction; a file saved with few decimals is never quite flat
CLOSE = 0.995  # a rank correlation that leaves a hundredth of the variance unexplained
IN_ORDER = 0.8  # the least share of the expected correlation that rows in order show


@dataclass(frozen=True)
class Exposure:
    risk: Risk  # of all columns but the kept ones: what a gate judges
    masked_risk: Risk | None  # of the changed numbers alone, if other columns count too
    kept_risk: Risk | None  # of every column, if some are kept
    information_loss: float | None
    in_order: bool  # if not, each linkage is the most that any order of the rows could give
    kept: list[str]
    unmasked: list[str]  # counted, and unchanged, text, or not in the original
    close: list[str]  # changed, but nearly all in the same order of size
    gaps: list[str]  # counted, with missing cells


def is_unchanged(before: "pd.Series[Any]", after: "pd.Series[Any]") -> bool:
    """Whether each value that both have is the same, but for rounding or a guarding apostrophe."""
    both = before.notna().to_numpy() & after.notna().to_numpy()
    a, b = before.to_numpy()[both], after.to_numpy()[both]
    if holds_numbers(before) and holds_numbers(after):
        return bool(np.allclose(a, b, rtol=ROUNDING, atol=0))
    return all(y in (x, inert(str(x))) for x, y in zip(a, b, strict=True))


def expose(
    original: pd.DataFrame, masked: pd.DataFrame, kept: Collection[str], *, trust_order: bool
) -> Exposure:
    """Measure `masked`, whose columns bear the original's names where they have a counterpart."""
    counted = [name for name in masked.columns if name not in kept]
    numeric = [name for name in masked.columns if _comparable(original, masked, name)]
    changed = [name for name in numeric if not is_unchanged(original[name], masked[name])]
    scored = [name for name in numeric if name not in kept]
    altered = [name for name in scored if name in changed]

    def numbers(names: list[str]) -> tuple[Floats, Floats]:
        X, Y = (checks.table(t[names], "the table", allow_nan=True) for t in (original, masked))
        return filled(X, like=X), filled(Y, like=X)

    in_order = trust_order or not (
        any(_is_shuffled(original, masked, name) for name in masked.columns if name not in scored)
        or (bool(altered) and _seems_shuffled(*numbers(altered)))
    )
    close = [name for name in changed if abs(_rank_correlations(*numbers([name]))) >= CLOSE]
    plain = _linkage(*numbers(altered)) if altered and in_order else 0.0

    def risk(names: list[str]) -> Risk:
        sizes = np.bincount(_classes(masked[names]))
        measured = [name for name in names if name in changed]
        if not in_order or not measured:  # each class gives away one record at most
            return Risk(int(sizes.min()), len(sizes) / len(masked))
        known = masked[names].copy()
        known[measured] = masked[measured].isna()
        blocks = _classes(known)
        shares = [plain, *(_linkage_by_value(original[name], masked[name]) for name in measured)]
        if blocks.any() or measured != altered:
            shares.append(_linkage_within(blocks, *numbers(measured)))
        if near := [name for name in measured if name in close]:
            X, Y = numbers(near)  # ranks undo any rescaling, and no noisy column distracts
            signs = np.sign(_rank_correlations(X, Y))
            shares.append(_linkage_within(blocks, _ranks(X), _ranks(Y * signs)))
        return Risk(int(sizes.min()), max(shares))

    unmasked = [n for n in counted if n not in altered and masked[n].nunique(dropna=False) > 1]
    return Exposure(
        risk=risk(counted),
        masked_risk=risk(altered) if unmasked and altered else None,
        kept_risk=risk(list(masked.columns)) if kept else None,
        information_loss=information_loss(*numbers(scored)) if scored and in_order else None,
        in_order=in_order,
        kept=[name for name in masked.columns if name in kept],
        unmasked=unmasked,
        close=[name for name in close if name not in kept],
        gaps=[name for name in counted if 0 < masked[name].isna().sum() < len(masked)],
    )


def _comparable(original: pd.DataFrame, masked: pd.DataFrame, name: str) -> bool:
    return name in original and all(
        holds_numbers(table[name]) and table[name].notna().any() for table in (original, masked)
    )


def _classes(columns: pd.DataFrame) -> NDArray[np.intp]:
    """A number for each row, shared by equal rows. A missing cell is a value like any other."""
    classes = np.zeros(len(columns), np.intp)
    for _, column in columns.items():
        codes, values = pd.factorize(column, use_na_sentinel=False)
        classes = pd.factorize(classes * len(values) + codes)[0]
    return classes


def _units(X: Floats, Y: Floats) -> list[Floats]:
    """Raw units and z-scores. Against a lower rank also shares of the range, which NMF uses."""
    units, span = [np.ones(X.shape[1]), z_units(X)], np.ptp(X, axis=0)
    before, after = (np.linalg.matrix_rank(_z_scores(table), rtol=FLAT) for table in (X, Y))
    return [*units, np.where(span > 0, span, np.inf)] if after < before else units


def _linkage(X: Floats, Y: Floats) -> float:
    return max(linked_share(X, Y, unit) for unit in _units(X, Y))


def _linkage_within(blocks: NDArray[np.intp], X: Floats, Y: Floats) -> float:
    """Linkage by an attacker who looks for each record in its own block only."""
    if blocks.max() + 1 == len(blocks):
        return 1.0
    shares = []
    for unit in _units(X, Y):
        # One more column sets the blocks farther apart than any record is from its own row.
        apart = 2 * np.linalg.norm((X - Y) / unit, axis=1).max() or 1.0
        tables = (np.column_stack([table, blocks * apart]) for table in (X, Y))
        shares.append(linked_share(next(tables), next(tables), np.append(unit, 1.0)))
    return max(shares)


def _linkage_by_value(before: "pd.Series[Any]", after: "pd.Series[Any]") -> float:
    """Linkage by an attacker who looks up one column's exact value, in case masking spared it."""
    return float((1 / after.map(after.value_counts()))[before == after].sum() / len(before))


def _z_scores(X: Floats) -> Floats:
    return np.asarray((X - X.mean(axis=0)) / z_units(X))


def _correlations(X: Floats, Y: Floats) -> Floats:
    """Of each column with its counterpart; 0 if either is constant."""
    return np.asarray((_z_scores(X) * _z_scores(Y)).mean(axis=0))


def _ranks(X: Floats) -> Floats:
    return pd.DataFrame(X).rank().to_numpy(float)


def _rank_correlations(X: Floats, Y: Floats) -> Floats:
    return _correlations(_ranks(X), _ranks(Y))


def _is_shuffled(original: pd.DataFrame, masked: pd.DataFrame, name: str) -> bool:
    """Whether a column holds the original's values, but in other rows."""
    if name not in original or is_unchanged(original[name], masked[name]):
        return False
    return original[name].value_counts().to_dict() == masked[name].value_counts().to_dict()


def _seems_shuffled(X: Floats, Y: Floats) -> bool:
    """Whether the columns are clearly less correlated than rows in order would make them.

    Noise adds variance and averaging removes it. Either way a column's correlation with its
    original is the smaller standard deviation over the larger. Shuffling leaves none. SVD and
    NMF break that rule, but their rows follow from the original's almost linearly.
    """
    varies = (np.ptp(X, axis=0) > 0) & (np.ptp(Y, axis=0) > 0)
    if not varies.any() or _share_explained(X, Y[:, varies]) >= IN_ORDER**2:
        return False
    X, Y = X[:, varies], Y[:, varies]
    expected = np.minimum(z_units(X), z_units(Y)) / np.maximum(z_units(X), z_units(Y))
    # Rank swapping keeps the order of a skewed column far better than its values.
    found = np.maximum(_correlations(X, Y), _rank_correlations(X, Y))
    error = np.sqrt((expected**2 * (1 - expected**2)).sum() / len(X))
    return bool(found @ expected < IN_ORDER * expected @ expected - 3 * error)


def _share_explained(X: Floats, Y: Floats) -> float:
    """The adjusted R² of Y's z-scores on X's, or 0 with too few rows to tell."""
    rows, columns = X.shape
    if rows < 2 * (columns + 1):
        return 0.0
    A, B = _z_scores(X), _z_scores(Y)
    residuals = B - A @ np.linalg.lstsq(A, B)[0]
    return float(1 - (residuals**2).mean() * (rows - 1) / (rows - columns - 1))
