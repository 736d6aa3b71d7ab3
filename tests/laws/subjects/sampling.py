"""The two halves of sampled KernelSHAP: drawing coalitions, and fitting them."""

import numpy as np
from hypothesis import strategies as st
from scipy.special import comb

from maskshap.conformance.law import require, require_close
from maskshap.formulas.kernel_shap import draw_coalitions, fit_pairs
from tests.laws.strategies import generators, seeds
from tests.laws.subject import Subject

draws = Subject(
    st.fixed_dictionaries({"n": st.integers(4, 7), "samples": st.just(100_001), "seed": seeds}),
    {"literal": lambda n, samples, seed: draw_coalitions(n, samples, np.random.default_rng(seed))},
    examples=12,
)


@draws.law("kernel-shap.draws")
def weighted_like_the_kernel(case, drawn):
    """Half as many pairs as samples are drawn, and each pair's expected weight is 2π(S)."""
    (Z, weights), n = drawn, case.n
    require(len(Z) == 1 + n + case.samples // 2, "Other pairs.", got=len(Z))
    found = np.bincount((Z @ 2 ** np.arange(n)).astype(int), weights, minlength=2**n)
    size = np.bitwise_count(np.arange(1, 2**n - 1)).astype(int)
    expected = np.pad(2 * (n - 1) / (comb(n, size) * size * (n - size)), 1)  # ∅ and N get none
    for cells in (np.arange(2**n), np.pad(size, 1)):  # one by one, and then size by size
        got, wanted = np.bincount(cells, found + found[::-1]), np.bincount(cells, expected)
        # A pair counts twice at most, which bounds the variance. 6 deviations are beyond chance.
        require_close("A weight", got, wanted, 6 * np.sqrt(2 * wanted * weights[-1]))


def pairs(rng):
    n = rng.integers(4, 8)
    Z = np.vstack([np.ones(n), np.eye(n), rng.integers(0, 2, (9, n))])
    return {"Z": Z, "weights": rng.uniform(1, 5, len(Z)), "contrasts": rng.normal(size=(2, len(Z)))}


fits = Subject(generators.map(pairs), {"literal": fit_pairs}, examples=12)


def by_lagrange(case, kept):
    """φ for each game, from the normal equations with a multiplier for its sum."""
    Z, w, total = case.Z[kept], case.weights[kept], case.contrasts[:, :1]
    ones = np.ones((1, Z.shape[1]))
    system = np.block([[Z.T * w @ Z, ones.T], [ones, 0]])
    sides = np.hstack([(case.contrasts[:, kept] + total) / 2 * w @ Z, total])
    return np.linalg.solve(system, sides.T)[:-1].T


@fits.law("kernel-shap.jackknife")
def refitted(case, fit):
    """A squared standard error is the sum of φ's squared moves as each drawn pair is left out."""
    rows = np.arange(len(case.Z))
    phi = by_lagrange(case, rows)
    moves = [by_lagrange(case, rows != row) - phi for row in rows[case.Z.shape[1] + 1 :]]
    require_close("A value or its error", fit, [phi, np.linalg.norm(moves, axis=0)], 1e-9)
