"""The maskings that are not from the papers: refined MDAV and restored covariance."""

import numpy as np
from hypothesis import strategies as st
from scipy.linalg import expm

import maskshap
from maskshap.conformance.law import require, require_close, tolerance
from maskshap.conformance.operations.microaggregation import pairwise_sse
from maskshap.conformance.shared.columns import centred, classes
from maskshap.formulas.extras.refined_mdav import NEIGHBOURS, nearest_rows, refinements
from maskshap.formulas.extras.restore_covariance import restore_covariance
from maskshap.formulas.mdav import mdav_groups
from maskshap.formulas.sse import aggregate
from maskshap.formulas.zscores import deviations, z_units
from tests.laws.strategies import generators, groupings, tables
from tests.laws.subject import Subject


def z_scores(table, X):
    return centred(table) / z_units(X)


def literal_refined_mdav(data, k):
    unit = z_units(data)
    Z = (data - np.median(data, axis=0)) / unit
    *_, groups = refinements(Z, mdav_groups(data, k, unit), k, nearest_rows(Z, NEIGHBOURS))
    return aggregate(data, groups)


def public_refined_mdav(data, k):
    return maskshap.refined_mdav(data, k)


refined = Subject(
    groupings(), {"literal": literal_refined_mdav, "public": public_refined_mdav}, examples=20
)


def some_column_has_no_ties(case):
    """Then no two groups share a centroid, short of a coincidence."""
    return any(len(set(column)) == len(column) > 5 for column in case.data.T)


@refined.law("refined-mdav.group-sizes", where=some_column_has_no_ties)
def group_sizes(case, masked):
    """Where no tie can make centroids coincide, every group has from k to 2k − 1 rows."""
    sizes = np.bincount(classes(masked))
    require(case.k <= sizes.min() <= sizes.max() < 2 * case.k, "A size is wrong.", case.k, sizes)


@refined.law("refined-mdav.never-worse")
def never_worse(case, masked):
    """The information loss is at most MDAV's."""
    loss = maskshap.information_loss(case.data, masked)
    most = maskshap.information_loss(case.data, maskshap.mdav(case.data, case.k))
    require(loss <= most + 1e-9, "It loses more than MDAV.", most, loss)


@refined.law("refined-mdav.local-minimum", where=some_column_has_no_ties)
def local_minimum(case, masked):
    """On up to 64 rows, no swap of two rows and no allowed move of one lowers the SSE."""
    Z, labels = z_scores(case.data, case.data), classes(masked)
    sizes = np.bincount(labels)
    for i, j in np.argwhere(labels[:, None] != labels):
        A, B = labels[i], labels[j]
        swapped, moved = labels.copy(), labels.copy()
        swapped[[i, j]], moved[i] = (B, A), B
        may_move = sizes[A] > case.k and sizes[B] < 2 * case.k - 1
        now, *others = (
            pairwise_sse(Z[groups == A]) + pairwise_sse(Z[groups == B])
            for groups in (labels, swapped, moved if may_move else labels)
        )
        require(min(others) >= now - 1e-9, f"Row {i} should change.", now, min(others))


@refined.law("refined-mdav.deterministic", also=lambda case: [case])
def deterministic(case, masked, again):
    """The same table and k always give the same result."""
    require_close("The second answer", again, masked, 0)


@st.composite
def spanning(draw):
    """Three times as many groups as columns, the last of which may be a sum of the others."""
    k, width = draw(st.integers(1, 4)), draw(st.integers(1, 4))
    X = draw(tables(k * 3 * (width + 1) + draw(st.integers(0, 5)), width))
    if draw(st.booleans()):
        X = np.column_stack([X, z_scores(X, X).sum(axis=1)])
    noise = deviations(X) * draw(generators).normal(size=X.shape) * draw(st.sampled_from([0, 0, 1]))
    return {"masked": maskshap.mdav(X + noise, k), "original": X}


def spans(case):
    Z, M = (z_scores(table, case.original) for table in (case.original, case.masked))
    return np.linalg.matrix_rank(M @ Z.T, 1e-4) == np.linalg.matrix_rank(Z, 1e-9)


restored = Subject(
    spanning(),
    {
        "literal": lambda masked, original: restore_covariance(masked, original),
        "public": maskshap.restore_covariance,
    },
)


@restored.law("restored-mdav.moments", where=spans)
def moments(case, output):
    """The result has the original's mean and covariance."""
    X = case.original
    require_close("A mean", output.mean(axis=0), X.mean(axis=0), tolerance(X, axis=0))
    got, expected = (np.cov(z_scores(table, X).T) for table in (output, X))
    require_close("The covariance of the z-scores", got, expected, 1e-6)


@restored.law("restored-mdav.equal-rows", where=spans)
def equal_rows(case, output):
    """Rows that were equal stay equal to the last bit, and so k-anonymity stays."""
    labels = classes(case.masked)
    require_close("A row", output, output[(labels[:, None] == labels).argmax(axis=1)], 0)


@restored.law("restored-mdav.constant-column", where=lambda c: spans(c) and constant(c).any())
def constant_column(case, output):
    """A column that is constant in the original comes back bit for bit."""
    require_close("A cell", output[:, constant(case)], case.original[:, constant(case)], 0)


def constant(case):
    return np.ptp(case.original, axis=0) == 0


@restored.law("restored-mdav.affine", where=spans)
def affine(case, output):
    """The result is an affine function of the masked rows."""
    M, result = (z_scores(table, case.original) for table in (case.masked, output))
    require_close("The best affine fit", M @ np.linalg.lstsq(M, result)[0], result, 1e-5)


@restored.law("restored-mdav.least-movement", where=spans)
def least_movement(case, output):
    """No other affine map with that mean and covariance moves the z-scores less."""
    M, result = (z_scores(table, case.original) for table in (case.masked, output))
    P, s, Vt = np.linalg.svd(result, full_matrices=False)
    cross = (P.T @ M @ Vt.T * s)[s > 1e-4][:, s > 1e-4]  # symmetric, or a small turn moves less
    require_close("Against its transpose, a product", cross, cross.T, 1e-5)
    least = ((result - M) ** 2).sum()
    for angle in (-1e-2, 1e-2, 3):
        skew = angle * np.triu(np.random.default_rng(0).normal(size=(len(s), len(s))))
        other = ((P @ expm(skew - skew.T) * s @ Vt - M) ** 2).sum()
        require(other >= least - 1e-5, "A turned copy moves less.", least, other)


def is_regression(case):
    Z = z_scores(case.original, case.original)[:, :-1]
    return spans(case) and Z.size and np.linalg.matrix_rank(Z, 1e-2) == Z.shape[1]


@restored.law("restored-mdav.least-squares", where=is_regression)
def least_squares(case, output):
    """Least squares of one column on the others gives the unmasked model's Shapley values."""
    X = case.original
    rows = z_scores(X, X)[:, :-1]

    def shapley(table):
        Z = (table - X[0] - (X - X[0]).mean(axis=0)) / z_units(X)
        weights = np.linalg.lstsq(centred(Z[:, :-1]), centred(Z[:, -1:]))[0].ravel()
        return weights * (rows - Z[:, :-1].mean(axis=0))

    require_close("A Shapley value", shapley(output), shapley(X), 1e-5)
