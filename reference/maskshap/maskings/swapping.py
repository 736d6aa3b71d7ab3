"""Rank swapping: each column keeps its values, and gives them to other rows."""

import numpy as np

from maskshap import checks
from maskshap.checks import Floats
from maskshap.formulas.extras import rank_swap as literal
from maskshap.maskings.traits import Masking, Options, Parameter


def _swapped(X: Floats, percent: float, options: Options) -> Floats:
    rng, masked = checks.generator(options.rng), X.copy()
    for x in masked.T:
        known = ~np.isnan(x)
        x[known] = literal.rank_swap(x[known], percent, rng)
    return masked


PERCENT = Parameter(
    "percent", False, 0, lambda percent, _: percent == 0, "Use a larger percent.", most=100
)
RANK_SWAP = Masking(
    "rank-swap",
    _swapped,
    PERCENT,
    defaults=(10, 20, 40),
    takes_ordered=True,
    takes_gaps=True,
    studied_in_pair=True,
    caveat="rank-swap releases every value of a column, the extremes included, in other rows.",
)
