"""Gaussian noise. Most of its laws are in `shared/noise.py`."""

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Case, Inputs, Level, require_close
from maskshap.conformance.operation import Operation, masked_table
from maskshap.conformance.shared.columns import cell_tolerance, has_constant_column, varies
from maskshap.conformance.shared.noise import hard_noise, no_noise, noise_laws, seeded_tables
from maskshap.formulas.arrays import Table

LAWS = noise_laws("gaussian")
law = LAWS.law


@law("gaussian.constant-column", where=has_constant_column)
def constant_column(case: Case, masked: Table) -> None:
    """A constant column has no variance, so it gets no noise."""
    constant = ~varies(case.data)
    before = case.data[:, constant]
    # Summing n cells leaves a deviation of up to n roundings, and the noise multiplies that.
    within = len(before) * (1 + np.sqrt(case.variance_ratio)) * cell_tolerance(case)[constant]
    require_close("A constant cell", masked[:, constant], before, within)


law("gaussian.no-noise", Level.CONVENTION, where=lambda c: c.variance_ratio == 0, may_refuse=True)(
    no_noise
)


def with_a_ratio(strength: float, rng: Generator, X: Table) -> Inputs:
    return {"data": X, "variance_ratio": float(f"{strength**2:.3g}")}


OPERATION = Operation(
    name="gaussian_noise",
    inputs=("data", "variance_ratio"),
    output=masked_table(),
    page="gaussian",
    formula="gaussian",
    own_laws=LAWS,
    seeded=lambda rng: ({"data": X, "variance_ratio": ratio} for X, ratio in seeded_tables(rng)),
    hard=hard_noise(with_a_ratio),
    random=True,
    unique=False,
    declarations=("fixed_seed",),
)
