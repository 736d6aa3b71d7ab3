"""Laplace noise. Most of its laws are in `shared/noise.py`."""

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Inputs, Level
from maskshap.conformance.operation import Operation, masked_table
from maskshap.conformance.shared.noise import hard_noise, no_noise, noise_laws, seeded_tables
from maskshap.formulas.arrays import Table

LAWS = noise_laws("laplace")
LAWS.law("laplace.no-noise", Level.CONVENTION, where=lambda c: c.scale == 0, may_refuse=True)(
    no_noise
)


def with_a_scale(strength: float, rng: Generator, X: Table) -> Inputs:
    """A scale that suits the widest column, so that rounding hides the noise in none."""
    typical = np.abs(X - np.median(X, axis=0)).mean(axis=0).max()
    return {"data": X, "scale": float(f"{typical * strength:.3g}")}


OPERATION = Operation(
    name="laplace_noise",
    inputs=("data", "scale"),
    output=masked_table(),
    page="laplace",
    formula="laplace",
    own_laws=LAWS,
    seeded=lambda rng: ({"data": X, "scale": scale} for X, scale in seeded_tables(rng)),
    hard=hard_noise(with_a_scale),
    random=True,
    unique=False,
    declarations=("fixed_seed",),
)
