"""Noise added to each cell."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import Floats, InputError, Seed
from maskshap.formulas import gaussian, laplace
from maskshap.maskings.direct import numbers_of
from maskshap.maskings.traits import SCALE, VARIANCE_RATIO, Masking, Options
from maskshap.table.coded import CodedTable


def gaussian_noise(X: Any, *, variance_ratio: float, rng: Seed = None) -> Any:
    """Add normal noise whose variance is `variance_ratio` times each column's.

    Whoever knows a seed can subtract its noise, so leave `rng` out for a real release.
    """
    values, ratio = numbers_of(X), checks.amount(variance_ratio, "variance_ratio")
    return checks.like(X, gaussian.gaussian_noise(values, ratio, checks.generator(rng)))


def laplace_noise(
    X: Any,
    *,
    variance_ratio: float | None = None,
    scale: float | None = None,
    epsilon: float | None = None,
    bounds: Any = None,
    rng: Seed = None,
) -> Any:
    """Add Laplace noise, whose strength is set in exactly one of three ways.

    - `variance_ratio`: the noise's variance over each column's.
    - `scale`: b, in the table's units. The standard deviation is b·√2.
    - `epsilon` with `bounds=(low, high)`, each a number or one number a column: cells are
      clipped, and ε is split evenly over the columns. Bounds must not come from the data.

    Floating-point noise leaks through its low bits, so this is not production-grade
    differential privacy. Whoever knows a seed can subtract its noise.
    """
    values, generator = numbers_of(X), checks.generator(rng)
    ways = {"variance_ratio": variance_ratio, "scale": scale, "epsilon": epsilon}
    given = [name for name, value in ways.items() if value is not None]
    if len(given) != 1:
        raise InputError(
            f"laplace_noise got {' and '.join(given) or 'no strength'}. "
            "Pass exactly one of variance_ratio, scale and epsilon."
        )
    if epsilon is not None:
        budget = checks.amount(epsilon, "epsilon", zero=False)
        low, high = _bounds(bounds, values.shape[1])
        return checks.like(X, laplace.private_noise(values, budget, low, high, generator))
    if bounds is not None:
        raise InputError(f"bounds has no effect with {given[0]}. Drop it, or pass epsilon.")
    b = (
        checks.amount(scale, "scale")
        if variance_ratio is None
        else laplace.scale_for_variance_ratio(
            values, checks.amount(variance_ratio, "variance_ratio")
        )
    )
    return checks.like(X, laplace.laplace_noise(values, b, generator))


def _bounds(bounds: Any, width: int) -> tuple[Floats, Floats]:
    advice = (
        f"Pass bounds=(low, high), each a number or {width} numbers, "
        "known without looking at the data."
    )
    if bounds is None:
        raise InputError(f"epsilon needs bounds, which limit what one record can reveal. {advice}")
    try:
        low, high = (np.broadcast_to(np.asarray(side, dtype=float), width) for side in bounds)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"bounds = {bounds!r} does not fit {width} columns. {advice}") from None
    if width == 2 and not isinstance(bounds, tuple) and np.ndim(bounds[0]):
        raise InputError(f"bounds = {bounds!r} could be a pair for each column. {advice}")
    if not (np.isfinite([low, high]).all() and (low <= high).all()):
        raise InputError(f"bounds = {bounds!r} must be finite, with low at most high. {advice}")
    return low, high


def _on_known(
    noise: Callable[..., Any], table: CodedTable, ratio: float, options: Options
) -> CodedTable:
    """Add noise in proportion to the variance of the known cells, as filling would shrink it."""
    add = partial(noise, variance_ratio=ratio, rng=checks.generator(options.rng))
    if not table.missing.any():
        return table.with_values(add(table.values))
    masked = table.values.copy()
    for x in masked.T:
        known = ~np.isnan(x)
        x[known] = add(x[known, None])[:, 0]
    return table.with_values(masked)


def _at_scale(table: CodedTable, scale: float, options: Options) -> CodedTable:
    return table.with_values(laplace_noise(table.values, scale=scale, rng=options.rng))


GAUSSIAN = Masking(
    "gaussian",
    partial(_on_known, gaussian_noise),
    VARIANCE_RATIO,
    defaults=(0.5, 1, 1.5),
    takes_gaps=True,
    studied_in_pair=True,
)
LAPLACE = Masking(
    "laplace",
    partial(_on_known, laplace_noise),
    VARIANCE_RATIO,
    defaults=(0.5, 1, 1.5),
    takes_gaps=True,
)
LAPLACE_SCALE = Masking("laplace-scale", _at_scale, SCALE, defaults=(1, 3))
