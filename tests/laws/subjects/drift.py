"""The four comparisons, bounded irregularity, top overlap, utility, and agreement with scipy."""

import numpy as np
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import braycurtis
from sklearn.metrics import accuracy_score, r2_score

import maskshap
from maskshap.conformance.law import require, require_close
from maskshap.conformance.operations.distortion_rate import moved_share, unmasked
from maskshap.conformance.operations.spearman import both_vary
from maskshap.formulas.importance import importances as importances_of
from maskshap.formulas.irregularity import irregularity_bounded
from maskshap.formulas.overlap import top_overlap
from maskshap.formulas.utility import accuracy, r_squared
from tests.conformance.literal import LITERAL_FORMULAS
from tests.conformance.public import PUBLIC_FUNCTIONS, drift
from tests.laws.strategies import generators, importances, pairs, tables
from tests.laws.subject import Subject

CLOSE = 1e-12  # for results near 1, after a few dozen roundings


def scipy_rho(a, b):
    return stats.spearmanr(a, b).statistic if np.ptp(a) and np.ptp(b) else np.nan


rank = Subject(
    pairs("a", "b"),
    {"literal": LITERAL_FORMULAS["spearman"], "public": PUBLIC_FUNCTIONS["spearman"]},
)


@rank.law("spearman.scipy", where=both_vary)
def agrees_with_scipy(case, rho):
    """ρ agrees with `scipy.stats.spearmanr`."""
    require_close("ρ", rho, scipy_rho(case.a, case.b), CLOSE)


importance = Subject(st.fixed_dictionaries({"phi": tables()}), {"literal": importances_of})


def with_its_negative(case):
    return [case.but(phi=np.dstack([case.phi, -case.phi]))]


@importance.law("distortion-rate.importance", also=with_its_negative)
def mean_size(case, one_output, two_outputs):
    """A feature's importance is its mean absolute value over rows, summed over outputs."""
    expected = np.linalg.norm(case.phi, 1, axis=0) / len(case.phi)
    require_close("An importance", [one_output, two_outputs / 2], expected, CLOSE * expected)


bounded = Subject(
    importances, {"literal": irregularity_bounded, "public": drift("irregularity_bounded")}
)


@bounded.law("irregularity.bounded-range", also=unmasked)
def bounded_range(case, value, same):
    """The bounded form lies between 0 and 2, and is 0 only for equal importances."""
    differ = (case.original != case.masked).any()
    require(0 <= value <= 2 and (value > 0) == differ and same == 0, "Out of range.", got=value)


@bounded.law("irregularity.bounded-values", where=lambda c: c.original.any() or c.masked.any())
def bounded_values(case, value):
    """The bounded form is the distortion rate plus scipy's Bray–Curtis distance."""
    require_close("It", value, moved_share(case) + braycurtis(case.original, case.masked), CLOSE)


@st.composite
def tops(draw):
    inputs = draw(importances)
    return inputs | {"m": draw(st.integers(1, len(inputs["masked"])))}


def public_overlap(original, masked, m):
    return maskshap.compare([original], [masked], top=m).top_overlap


top = Subject(tops(), {"literal": top_overlap, "public": public_overlap})


@top.law("top-overlap.sets")
def overlap_of_sets(case, share):
    """It is the size of the intersection of the two top sets, over m. Ties keep column order."""
    before, after = (stats.rankdata(-v, "ordinal") <= case.m for v in (case.original, case.masked))
    require_close("The share", share, np.sum(before & after) / case.m, CLOSE)


@top.law("top-overlap.bounds", also=unmasked)
def overlap_bounds(case, share, same):
    """It lies between max(0, 2 − n/m) and 1, and is 1 for equal importances."""
    least = max(0, 2 - len(case.masked) / case.m)
    require(least - CLOSE <= share <= 1 and same == 1, "Out of bounds.", least, share)


regression = Subject(pairs("y", "predicted"), {"literal": r_squared})


def y_varies(case):
    return np.ptp(case.y) > 0


@regression.law("utility.r-squared", where=y_varies)
def r_squared_by_sklearn(case, score):
    """R² agrees with sklearn's `r2_score`."""
    require_close("R²", score, r2_score(case.y, case.predicted), 1e-9 * (1 + abs(score)))


def perfect_and_mean(case):
    return [case.but(predicted=case.y), case.but(predicted=np.full_like(case.y, case.y.mean()))]


@regression.law("utility.landmarks", where=y_varies, also=perfect_and_mean)
def landmarks(case, score, perfect, mean):
    """R² is at most 1. It is 1 for a perfect prediction, and 0 for predicting the mean."""
    require(score <= 1 and perfect == 1 and abs(mean) <= CLOSE, "Misplaced.", got=score)


@regression.law("utility.constant", where=lambda case: not y_varies(case))
def constant_target(case, score):
    """A constant target has no R², and gives NaN."""
    require(np.isnan(score), "It got a number.", got=score)


def labels(rng):
    y, predicted = rng.choice(["a", "b", "c"], (2, rng.integers(1, 9)))
    return {"y": y, "predicted": predicted}


classification = Subject(generators.map(labels), {"literal": accuracy})


@classification.law("utility.accuracy")
def accuracy_by_sklearn(case, score):
    """Accuracy agrees with sklearn's `accuracy_score`."""
    require_close("The accuracy", score, accuracy_score(case.y, case.predicted), CLOSE)
