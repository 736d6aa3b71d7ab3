"""PRAM: categories that are changed at random."""

from collections.abc import Callable
from functools import partial

import numpy as np

from maskshap import checks
from maskshap.checks import Floats
from maskshap.formulas.extras import pram as literal
from maskshap.maskings.traits import CATEGORIES, Masking, Options, Parameter


def _keeping(X: Floats, keep: float, options: Options) -> Floats:
    return _randomised(X, lambda _: keep, options)


def _spending(X: Floats, epsilon: float, options: Options) -> Floats:
    return _randomised(X, partial(literal.keep_for_epsilon, epsilon / X.shape[1]), options)


def _randomised(X: Floats, keep_among: Callable[[int], float], options: Options) -> Floats:
    """Each column by itself. In plain numbers, the labels are the values that occur."""
    rng, masked = checks.generator(options.rng), np.empty(X.shape)
    for j, x in enumerate(X.T):
        labels = np.arange(len(options.columns[j].labels)) if options.columns else np.unique(x)
        m, places = len(labels), np.searchsorted(labels, x).astype(float)
        masked[:, j] = labels[literal.pram(places, m, keep_among(m), rng).astype(np.intp)]
    return masked


KEEP = Parameter(
    "share kept",
    False,
    0,
    lambda keep, _: keep == 1,
    "Keep a smaller share.",
    most=1,
    step=lambda keep: round(keep - 0.2, 9),
)
EPSILON = Parameter(
    "epsilon", False, 0, lambda *_: False, "Use a smaller epsilon.", step=lambda value: value / 2
)
PRAM = Masking("pram", _keeping, KEEP, defaults=(0.9, 0.7, 0.5), kinds=CATEGORIES)
PRAM_EPSILON = Masking(
    "pram-epsilon", _spending, EPSILON, defaults=(10, 3, 1), kinds=CATEGORIES, studied=False
)
