"""NMF. Any solver will do, so the laws bound its error. It has the same cases as SVD."""

from dataclasses import replace

import numpy as np

from maskshap.conformance.law import Book, Case, require, require_close
from maskshap.conformance.operation import masked_table
from maskshap.conformance.operations.svd import OPERATION as SVD
from maskshap.conformance.operations.svd import require_rank, tail
from maskshap.conformance.shared.columns import cell_tolerance
from maskshap.conformance.shared.mistakes import UNCHANGED
from maskshap.formulas.arrays import Table

LAWS = Book()
law = LAWS.law


def scaled(case: Case, masked: Table) -> tuple[Table, Table, float]:
    """The table and the answer, with the table's columns from 0 to 1, and a cell's tolerance."""
    X = case.data
    low, span = X.min(axis=0), np.ptp(X, axis=0)
    unit = np.where(span > 0, span, np.maximum(np.abs(low), 1))
    within = case.precision.accuracy + (cell_tolerance(case) / unit).max()
    return (X - low) / unit, (masked - low) / unit, within


@law("nmf.rank")
def nmf_rank(case: Case, masked: Table) -> None:
    """Less each original column's minimum, the masked table has rank k at most."""
    _, WH, within = scaled(case, masked)
    require_rank("Scaled as the table was, the answer", WH, case.k, within)


@law("nmf.non-negative")
def nmf_non_negative(case: Case, masked: Table) -> None:
    """No masked cell lies below its original column's minimum."""
    _, WH, within = scaled(case, masked)
    problem = "A column falls below its minimum. These are the minima."
    require(WH.min() >= -within, problem, case.data.min(axis=0), masked.min(axis=0))


@law("nmf.lower-bound")
def nmf_lower_bound(case: Case, masked: Table) -> None:
    """On the scaled table, the error is at least that of SVD."""
    V, WH, within = scaled(case, masked)
    error, least = np.linalg.norm(V - WH), tail(V, case.k)
    holds = error >= least - within * np.sqrt(V.size)
    require(holds, "The error is too good to be true.", f"{least:.6g} or more", error)


def plain_error(V: Table, k: int) -> float:
    """What Lee and Seung's multiplicative updates reach, from a start that favours no column."""
    rng, tiny = np.random.default_rng(0), np.finfo(float).tiny
    W, H = rng.random((len(V), k)), rng.random((k, V.shape[1]))
    for _ in range(200):
        H = H * (W.T @ V) / (W.T @ W @ H + tiny)
        W = W * (V @ H.T) / (W @ (H @ H.T) + tiny)
    return float(np.linalg.norm(V - W @ H))


@law("nmf.fit")
def nmf_fit(case: Case, masked: Table) -> None:
    """The scaled error is at most halfway from a plain solver's to rank 1's, plus 10% of ‖V‖."""
    V, WH, within = scaled(case, masked)
    # Loose on purpose: from another start, a right solver ends in another local minimum.
    halfway = (plain_error(V, case.k) + tail(V, 1)) / 2
    most = halfway + 0.1 * np.linalg.norm(V) + within * np.sqrt(V.size)
    error = np.linalg.norm(V - WH)
    require(error <= most, "The factors fit badly.", f"an error of {most:.6g} or less", error)


@law("nmf.one-part", where=lambda case: case.k == 1)
def nmf_one_part(case: Case, masked: Table) -> None:
    """With k = 1 the scaled error is that of SVD, to within 2% of the norm."""
    V, WH, within = scaled(case, masked)
    slack = 0.02 * np.linalg.norm(V) + within * np.sqrt(V.size)  # solvers stop early
    require_close("The error's norm", np.linalg.norm(V - WH), tail(V, 1), slack)


OPERATION = replace(
    SVD,
    name="nmf",
    output=masked_table(),
    page="nmf",
    formula="nmf",
    own_laws=LAWS,
    mistakes=UNCHANGED,
    unique=False,
)
