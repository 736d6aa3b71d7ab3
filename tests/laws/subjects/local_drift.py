"""Agreement on the most significant values, and each row's own drift."""

import numpy as np
from hypothesis import strategies as st
from scipy import stats

import maskshap
from maskshap.conformance.law import require, require_close, tolerance
from maskshap.formulas.extras.significant import top_spearman
from tests.laws.strategies import tables
from tests.laws.subject import Subject

CLOSE = 1e-12  # for results near 1, after a few dozen roundings


@st.composite
def explanations(draw):
    A = draw(tables())
    return {"A": A, "B": draw(tables(*A.shape)), "m": draw(st.integers(1, A.shape[1]))}


def small(phi, m):
    """Where m values of the same row are larger in size."""
    return stats.rankdata(-np.abs(phi), "min", axis=1) > m


top = Subject(
    explanations(),
    {
        "literal": top_spearman,
        "public": lambda A, B, m: maskshap.compare(A, B, top=m).top_spearman,
    },
    examples=25,
)


@top.law("local-drift.top-values")
def by_scipy(case, rho):
    """`top_spearman` is the mean of scipy's ρ, once each value that m others of its row exceed in
    size is 0."""
    A, B = (np.where(small(phi, case.m), 0, phi) for phi in (case.A, case.B))
    rows = [(a, b) for a, b in zip(A, B, strict=True) if np.ptp(a) and np.ptp(b)]
    expected = np.mean([stats.spearmanr(*row).statistic for row in rows] or np.nan)
    require_close("ρ", rho, expected, CLOSE)


@top.law("local-drift.all-features", also=lambda case: [case.but(m=case.A.shape[1])])
def all_features(case, _, rho):
    """With m equal to the number of features, `top_spearman` is `mean_spearman`."""
    require_close("ρ", rho, maskshap.compare(case.A, case.B).mean_spearman, CLOSE)


def shrunk(case):
    return [case.but(B=np.where(small(case.B, case.m), -case.B / 2, case.B))]


@top.law("local-drift.small-values", also=shrunk)
def small_values(case, rho, after_shrinking):
    """Shrinking the values that are not significant changes nothing."""
    require_close("ρ", after_shrinking, rho, CLOSE)


rows = Subject(
    explanations(), {"public": lambda A, B, m: maskshap.compare(A, B, top=m).by_row}, examples=15
)


@rows.law("local-drift.rows")
def each_row_alone(case, by_row):
    """A row's drift is what `compare` gives for that row alone."""
    alone = [maskshap.compare(a, b, top=case.m) for a, b in zip(case.A, case.B, strict=True)]
    require_close("ρ", by_row.spearman, [drift.mean_spearman for drift in alone], CLOSE)
    require_close("Top ρ", by_row.top_spearman, [drift.top_spearman for drift in alone], CLOSE)
    distances = [drift.mean_distance for drift in alone]
    require_close("A distance", by_row.distance, distances, tolerance([case.A, case.B]))


@rows.law("local-drift.shift")
def shifts(case, by_row):
    """A row's distance is the length of its shifts, none of which is negative."""
    require((by_row.shift >= 0).all(), "A shift is negative.", got=by_row.shift)
    lengths = np.sqrt((by_row.shift**2).sum(axis=1))
    require_close("A distance", by_row.distance, lengths, tolerance([case.A, case.B]))
