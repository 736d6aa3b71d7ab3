"""SVD, PCA and NMF. Singular values judge them, because their factors are not unique."""

import numpy as np

from maskshap.conformance.law import Book, Case, Level, require, require_close
from maskshap.conformance.lawbook.columns import cell_tolerance, centred
from maskshap.conformance.lawbook.grouping import FAR, far_away
from maskshap.formulas.arrays import Table

LAWS = Book()
law = LAWS.law


def tail(X: Table, k: int) -> float:
    """√(σ²_{k+1} + σ²_{k+2} + …): the distance from X to the nearest table of rank k."""
    return float(np.linalg.norm(np.linalg.svd(X, compute_uv=False)[k:]))


def svd_tolerance(case: Case) -> float:
    """For a cell. SVD mixes the columns and measures from 0."""
    return float(case.precision.accuracy * np.abs(case.data).max())


def pca_tolerance(case: Case) -> float:
    """For a cell. PCA mixes the columns, so the widest sets it."""
    return float(cell_tolerance(case).max())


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


@law("pca.rank")
def pca_rank(case: Case, masked: Table) -> None:
    """Less its column means, the masked table has rank k at most."""
    require_rank("The centred answer", centred(masked), case.k, pca_tolerance(case))


@law("pca.eckart-young")
def pca_error(case: Case, masked: Table) -> None:
    """The error is the norm of the centred table's dropped singular values."""
    X = case.data
    within = pca_tolerance(case) * np.sqrt(X.size)
    require_close("The error's norm", np.linalg.norm(X - masked), tail(centred(X), case.k), within)


@law("pca.means")
def pca_means(case: Case, masked: Table) -> None:
    """Every column keeps its mean."""
    first = case.data[0]  # measured from here, a long sum keeps its digits
    before, after = (first + (table - first).mean(axis=0) for table in (case.data, masked))
    require_close("A column's mean", after, before, pca_tolerance(case))


@law("pca.full-rank", where=is_full)
def pca_full(case: Case, masked: Table) -> None:
    """With as many components as columns, the table comes back."""
    require_close("A cell", masked, case.data, pca_tolerance(case))


@law("pca.offset", Level.CONVENTION, also=far_away, feat=True)
def pca_offset(case: Case, masked: Table, far: Table) -> None:
    """Adding 1e9 to every cell leaves the error as it was."""
    X = case.data
    within = (pca_tolerance(case) + pca_tolerance(*far_away(case))) * np.sqrt(X.size)
    errors = np.linalg.norm(X + FAR - far), np.linalg.norm(X - masked)
    require_close("The second error's norm", *errors, within)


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
