"""NMF's factors, which its masked table does not show."""

from itertools import islice

import numpy as np

from maskshap.conformance.law import require
from maskshap.formulas.nmf import factorisations
from tests.laws.strategies import low_ranks
from tests.laws.subject import Subject


def scaled(inputs):
    X, span = inputs["data"], np.ptp(inputs["data"], axis=0)
    return {"V": (X - X.min(axis=0)) / np.where(span > 0, span, 1), "k": inputs["k"]}


steps = Subject(
    low_ranks().map(scaled), {"literal": lambda V, k: list(islice(factorisations(V, k), 40))}
)


@steps.law("nmf.factors")
def non_negative(case, factors):
    """At every step W and H are non-negative, and have at most k parts."""
    for W, H in factors:
        require(W.min() >= 0 and H.min() >= 0, "A factor is negative.", got=(W, H))
        require(W.shape[1] == len(H) <= case.k, "There are too many parts.", case.k, len(H))


@steps.law("nmf.descent")
def error_never_rises(case, factors):
    """The error never rises from one step to the next."""
    errors = [np.linalg.norm(case.V - W @ H) for W, H in factors]
    require(np.diff(errors).max() <= 1e-12, "The error rose.", got=errors)  # V is within [0, 1]
