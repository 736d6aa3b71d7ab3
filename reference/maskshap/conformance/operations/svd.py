"""SVD. Singular values judge it, and PCA and NMF too, because the factors are not unique."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Book, Case, Inputs, require, require_close
from maskshap.conformance.operation import Operation, masked_table
from maskshap.conformance.shared.mistakes import UNCHANGED, rounded
from maskshap.conformance.special import InputsFrom, drawn, special_kinds, table, untied
from maskshap.formulas.arrays import Table
from maskshap.formulas.pca import pca
from maskshap.formulas.svd import svd

LAWS = Book()
law = LAWS.law


def tail(X: Table, k: int) -> float:
    """√(σ²_{k+1} + σ²_{k+2} + …): the distance from X to the nearest table of rank k."""
    return float(np.linalg.norm(np.linalg.svd(X, compute_uv=False)[k:]))


def svd_tolerance(case: Case) -> float:
    """For a cell. SVD mixes the columns and measures from 0."""
    return float(case.precision.accuracy * np.abs(case.data).max())


def require_rank(what: str, X: Table, k: int, within: float) -> None:
    problem = f"{what} has a rank above {k}. These are its singular values."
    holds = tail(X, k) <= within * np.sqrt(X.size)
    require(holds, problem, f"zeros after the first {k}", np.linalg.svd(X, compute_uv=False))


def is_full(case: Case) -> bool:
    return bool(case.k == case.data.shape[1])


@law("svd.rank")
def svd_rank(case: Case, masked: Table) -> None:
    """The masked table has rank k at most."""
    require_rank("The masked table", masked, case.k, svd_tolerance(case))


@law("svd.eckart-young")
def svd_error(case: Case, masked: Table) -> None:
    """The error is the least that rank k allows: the norm of the dropped singular values."""
    X = case.data
    within = svd_tolerance(case) * np.sqrt(X.size)
    require_close("The error's norm", np.linalg.norm(X - masked), tail(X, case.k), within)


@law("svd.full-rank", where=is_full)
def svd_full(case: Case, masked: Table) -> None:
    """With as many components as columns, the table comes back."""
    require_close("A cell", masked, case.data, svd_tolerance(case))


def seeded_tables(rng: Generator) -> Iterator[Inputs]:
    for rows, columns in [(3, 2), (6, 3), (12, 4), (40, 3), (25, 6)]:
        for k in range(1, columns + 1):
            yield {"data": table(rng, rows, columns), "k": k}


def fading(rng: Generator, rows: int, columns: int) -> Table:
    """Each direction is a fifth weaker than the last, so that an iterative solver converges."""
    directions = np.linalg.qr(rng.normal(size=(columns, columns)))[0]
    strengths = 100 * 0.8 ** np.arange(columns)
    return np.asarray((rng.normal(size=(rows, columns)) * strengths @ directions).round(3))


def has_k_components(case: Case) -> bool:
    return bool(case.k <= min(case.data.shape) and np.ptp(case.data, axis=0).any())


def of_rank(k: int) -> InputsFrom:
    return lambda rng, X: {"data": X, "k": k}


OPERATION = Operation(
    name="svd",
    inputs=("data", "k"),
    output=masked_table(svd_tolerance),
    page="svd",
    formula="svd",
    own_laws=LAWS,
    seeded=seeded_tables,
    hard={
        **special_kinds(of_rank(2), rows=41, columns=4),
        "square": drawn(of_rank(2), fading, 5, 5),
        "more-columns-than-rows": drawn(of_rank(2), fading, 5, 12),
        "k-12": drawn(of_rank(12), fading, 30, 16),
        "columns-65": drawn(of_rank(3), fading, 70, 65),
        "rows-2049": drawn(of_rank(2), untied, 2049, 4),
    },
    mistakes={
        **UNCHANGED,
        "This is PCA. SVD does not centre the table.": lambda c: pca(c.data, c.k),
        **rounded(lambda c: svd(c.data, c.k)),
    },
    shrinks_to=has_k_components,
)
