"""PCA: the SVD of the centred table. It has the same cases."""

from dataclasses import replace
from typing import Any

import numpy as np

from maskshap.conformance.law import Book, Case, Level, require_close
from maskshap.conformance.operation import masked_table
from maskshap.conformance.operations.svd import OPERATION as SVD
from maskshap.conformance.operations.svd import is_full, require_rank, tail
from maskshap.conformance.shared.columns import cell_tolerance, centred, column_means, far_away
from maskshap.conformance.shared.mistakes import CANCELS, UNCHANGED, rounded
from maskshap.conformance.special import FAR
from maskshap.formulas.arrays import Table
from maskshap.formulas.pca import pca
from maskshap.formulas.svd import svd

LAWS = Book()
law = LAWS.law


def pca_tolerance(case: Case) -> float:
    """For a cell. PCA mixes the columns, so the widest sets it."""
    return float(cell_tolerance(case).max())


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
    before, after = (column_means(X, case.data[0]) for X in (case.data, masked))
    require_close("A column's mean", after, before, pca_tolerance(case))


@law("pca.full-rank", where=is_full)
def pca_full(case: Case, masked: Table) -> None:
    """With as many components as columns, the table comes back."""
    require_close("A cell", masked, case.data, pca_tolerance(case))


@law("pca.offset", Level.CONVENTION, also=far_away, may_refuse=True)
def pca_offset(case: Case, masked: Table, far: Table) -> None:
    """Adding 1e9 to every cell leaves the error as it was."""
    X = case.data
    within = (pca_tolerance(case) + pca_tolerance(*far_away(case))) * np.sqrt(X.size)
    errors = np.linalg.norm(X + FAR - far), np.linalg.norm(X - masked)
    require_close("The second error's norm", *errors, within)


def one_pass_pca(case: Case) -> Any:
    X, means = case.data, case.data.mean(axis=0)
    directions = np.linalg.eigh(X.T @ X / len(X) - np.outer(means, means))[1][:, -case.k :]
    return means + (X - means) @ directions @ directions.T


OPERATION = replace(
    SVD,
    name="pca",
    output=masked_table(pca_tolerance),
    page="pca",
    formula="pca",
    own_laws=LAWS,
    mistakes={
        **UNCHANGED,
        "This is SVD. PCA centres the table first.": lambda c: svd(c.data, c.k),
        "The means were not added back.": lambda c: pca(c.data, c.k) - c.data.mean(axis=0),
        CANCELS: one_pass_pca,
        **rounded(lambda c: pca(c.data, c.k)),
    },
)
