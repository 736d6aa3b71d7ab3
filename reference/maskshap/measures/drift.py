"""How far masking moves a model's explanations."""

from dataclasses import InitVar, dataclass, field
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import Floats, InputError
from maskshap.fast.spearman import spearman_by_row
from maskshap.formulas import comparisons
from maskshap.formulas.distortion import distortion_rate
from maskshap.formulas.extras.significant import significant
from maskshap.formulas.importance import importances
from maskshap.formulas.irregularity import irregularity, irregularity_bounded
from maskshap.formulas.overlap import top_overlap
from maskshap.formulas.spearman import spearman
from maskshap.measures.pairs import PairDrift, compare_pairs


@dataclass(frozen=True, eq=False)
class RowDrift:
    """Each row's own drift. `shift` has a column for each feature: how far its value moved."""

    spearman: Floats
    top_spearman: Floats
    distance: Floats
    shift: Floats


@dataclass(frozen=True)
class Drift:
    """How far two explanations of the same rows lie apart.

    The first four fields are the 2022 paper's comparisons of signed values. The next five
    compare importances, as the 2024 paper does; `irregularity_bounded` is our repair of its
    Eq. 4. `constant_rows` counts the rows that have no rank correlation, because all their
    values are equal on one side; `mean_spearman` is the mean over the others.

    `top_spearman` is `mean_spearman` for each row's most significant values alone, `by_row` has
    each row's own drift, and `by_pair` that of the interactions. `==` looks at none of the three.
    """

    distance_of_means: float
    spearman_of_means: float
    mean_distance: float
    mean_spearman: float
    distortion_rate: float
    irregularity: float
    irregularity_bounded: float
    importance_spearman: float
    top_overlap: float
    constant_rows: int
    top_spearman: float = field(default=np.nan, compare=False)
    rows: InitVar[RowDrift | None] = None  # no field, so that `asdict` gives plain numbers
    pairs: InitVar[PairDrift | None] = None

    def __post_init__(self, rows: RowDrift | None, pairs: PairDrift | None) -> None:
        object.__setattr__(self, "_rows", rows)
        object.__setattr__(self, "_pairs", pairs)

    @property
    def by_row(self) -> RowDrift | None:
        """Each row's own drift; None unless this came from `compare`."""
        return getattr(self, "_rows", None)

    @property
    def by_pair(self) -> PairDrift | None:
        """The drift of pairs of features; None unless both explanations had interactions."""
        return getattr(self, "_pairs", None)


def compare(original: Any, masked: Any, *, top: int | None = None) -> Drift:
    """Compare two `Explanation`s, or two arrays of Shapley values, of the same rows.

    `top` is how many leading features `top_overlap` and `top_spearman` look at: half of them by
    default. With several outputs, the comparisons are averaged and importances are summed.

    >>> drift = compare([[4, 3, 2, 1]], [[3, 4, 2, 1]])
    >>> drift.distortion_rate, drift.mean_spearman, drift.top_overlap
    (0.5, 0.8, 1.0)
    """
    A, B = _same_shape(original, masked)
    width = A.shape[1]
    m = max(1, width // 2) if top is None else checks.whole(top, "top")
    if m > width:
        raise InputError(f"top = {m} is more than the {width} features. Use a smaller top.")
    outputs = [(A[:, :, output], B[:, :, output]) for output in range(A.shape[2])]
    by_row = np.array([spearman_by_row(a, b) for a, b in outputs])
    top_by_row = np.array(
        [spearman_by_row(significant(a, m), significant(b, m)) for a, b in outputs]
    )
    before, after = importances(A), importances(B)
    return Drift(
        distance_of_means=_mean([comparisons.distance_of_means(a, b) for a, b in outputs]),
        spearman_of_means=_mean([comparisons.spearman_of_means(a, b) for a, b in outputs]),
        mean_distance=_mean([comparisons.mean_distance(a, b) for a, b in outputs]),
        mean_spearman=_mean(by_row),
        distortion_rate=distortion_rate(before, after),
        irregularity=irregularity(before, after),
        irregularity_bounded=irregularity_bounded(before, after),
        importance_spearman=spearman(before, after),
        top_overlap=top_overlap(before, after, m),
        constant_rows=int(np.isnan(by_row).any(axis=0).sum()),
        top_spearman=_mean(top_by_row),
        rows=RowDrift(
            spearman=_mean_over_outputs(by_row),
            top_spearman=_mean_over_outputs(top_by_row),
            distance=np.linalg.norm(A - B, axis=1).mean(axis=1),
            shift=np.abs(A - B).sum(axis=2),
        ),
        pairs=_pair_drift(original, masked),
    )


def _pair_drift(original: Any, masked: Any) -> PairDrift | None:
    A, B = (getattr(side, "interactions", None) for side in (original, masked))
    # A frame may have a column of that name.
    return compare_pairs(A, B) if isinstance(A, np.ndarray) and isinstance(B, np.ndarray) else None


def _mean_over_outputs(rho: Floats) -> Floats:
    """Each column's mean over the outputs that have a ρ; NaN if none has."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(rho, axis=0) / (~np.isnan(rho)).sum(axis=0))


def _mean(values: Any) -> float:
    """The mean of the values that are defined."""
    defined = np.asarray(values)[~np.isnan(values)]
    return float(defined.mean()) if defined.size else np.nan


def _same_shape(original: Any, masked: Any) -> tuple[Floats, Floats]:
    A, B = _shapley_array(original, "original"), _shapley_array(masked, "masked")
    if A.shape != B.shape:
        raise InputError(
            f"original has {A.shape} rows, features and outputs, but masked has {B.shape}. "
            "Explain the same rows and columns with both models."
        )
    names = [getattr(side, "feature_names", None) for side in (original, masked)]
    if names[0] is not None and names[1] is not None and list(names[0]) != list(names[1]):
        raise InputError(
            f"original explains {checks.quoted(names[0])}, but masked explains "
            f"{checks.quoted(names[1])}. Pass the same columns, in the same order."
        )
    if checks.is_frame(original) and checks.is_frame(masked):
        checks.same_columns(original, masked, ("original", "masked"))
    return A, B


def _shapley_array(explanation: Any, name: str) -> Floats:
    """Values as (rows, features, outputs). A plain vector is one row."""
    values = explanation.values if hasattr(explanation, "base_values") else explanation
    try:
        shape = np.shape(values)
    except ValueError:
        shape = ()  # ragged, which checks.table explains
    if len(shape) == 1:
        values = [list(values)]
    if len(shape) == 3 and all(shape):
        return checks.table(np.reshape(values, (shape[0], -1)), name).reshape(shape)
    return checks.table(values, name)[:, :, None]
