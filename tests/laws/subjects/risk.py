"""Information loss, record linkage and the smallest class."""

import numpy as np
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import maskshap
from maskshap.conformance.law import require, require_close
from maskshap.conformance.lawbook.microaggregation import centred, classes
from maskshap.formulas.anonymity import smallest_class
from maskshap.formulas.information_loss import information_loss
from maskshap.formulas.linkage import linkage
from tests.conformance.literal import mondrian
from tests.laws.strategies import generators, tables
from tests.laws.subject import Subject


@st.composite
def maskings(draw):
    X = draw(tables())
    if draw(st.booleans()):
        return {"X": X, "masked": mondrian(X, draw(st.integers(1, len(X))))}
    return {"X": X, "masked": X + np.ptp(X, axis=0) * draw(generators).normal(0, 0.3, X.shape)}


def varying(case):
    return np.ptp(case.X, axis=0) > 0


def unmasked(case):
    return [case.but(masked=case.X)]


def only_means(case):
    return [case.but(X=centred(case.X), masked=np.zeros_like(case.X))]


def in_other_units(case):
    factors = np.resize([1024, 1 / 64], case.X.shape[1])
    return [case.but(X=case.X * factors, masked=case.masked * factors)]


loss = Subject(maskings(), {"literal": information_loss, "public": maskshap.information_loss})


@loss.law("information-loss.identity", also=unmasked)
def loss_identity(case, _, same):
    """A table that comes back unchanged loses 0."""
    require_close("The loss", same, 0, 0)


@loss.law("information-loss.only-means", where=lambda c: varying(c).any(), also=only_means)
def loss_of_all(case, _, everything):
    """A table of which only the column means are left loses 100."""
    require_close("The loss", everything, 100, 1e-9)


@loss.law("information-loss.columns", where=lambda case: varying(case).any())
def loss_by_column(case, value):
    """The loss is 100 times the mean, over the columns that vary, of SSE/SST."""
    sse, sst = (
        ((part**2).sum(axis=0))[varying(case)] for part in (case.X - case.masked, centred(case.X))
    )
    require_close("The loss", value, 100 * np.mean(sse / sst), 1e-9 * value)


@loss.law("information-loss.units", also=in_other_units)
def loss_units(case, value, rescaled):
    """The unit of a column does not matter."""
    require_close("The loss", rescaled, value, 1e-9 * value)


def public_risk(field):
    return lambda X, masked: getattr(maskshap.disclosure_risk(X, masked), field)


link = Subject(maskings(), {"literal": linkage, "public": public_risk("linkage")})


@link.law("linkage.bounds")
def linkage_bounds(case, share):
    """Linkage lies between 0 and the number of distinct masked rows over n, so at most 1/k."""
    most = (classes(case.masked).max() + 1) / len(case.X)
    require(0 <= share <= most + 1e-12, "It is out of bounds.", most, share)


def rows_are_clear(case):
    """Whether rows that differ do so by enough for a squared distance to show it."""
    return np.array_equal(cdist(case.X, case.X) == 0, (case.X[:, None] == case.X).all(axis=2))


@link.law("linkage.identity", where=rows_are_clear, also=unmasked)
def linkage_identity(case, _, share):
    """An unmasked table gives its number of distinct rows over n."""
    require_close("The share", share, (classes(case.X).max() + 1) / len(case.X), 1e-12)


def distances(case):
    """What each attacker sees, by scipy."""
    X, masked = (
        table[:, varying(case)] - case.X[0, varying(case)] for table in (case.X, case.masked)
    )
    return cdist(case.X, case.masked), cdist(X, masked, "seuclidean", V=X.var(axis=0))


def nearest_is_clear(case):
    if len(case.X) < 2 or not varying(case).any():
        return False
    ordered = np.sort(distances(case), axis=2)
    return (ordered[..., 1] > ordered[..., 0] * (1 + 1e-6)).all()


@link.law("linkage.nearest", where=nearest_is_clear)
def linkage_nearest(case, share):
    """Without ties, it is the larger share of right guesses, by raw distance or by z-scores."""
    hits = np.argmin(distances(case), axis=2) == np.arange(len(case.X))
    require_close("The share", share, hits.mean(axis=1).max(), 1e-12)


def plus_1e9(case):
    """On a grid that 1e9 does not round."""
    X, masked = (np.round((table - case.X[0]) * 1024) / 1024 for table in (case.X, case.masked))
    return [case.but(X=X, masked=masked), case.but(X=X + 1e9, masked=masked + 1e9)]


@link.law("linkage.offset", also=plus_1e9)
def linkage_offset(case, _, near, far):
    """Adding 1e9 to both tables changes nothing."""
    require_close("The share", far, near, 1e-12)


rarest = Subject(
    maskings(),
    {"literal": lambda X, masked: smallest_class(masked), "public": public_risk("smallest_class")},
)


@rarest.law("smallest-class.count")
def rarest_count(case, count):
    """It is the fewest rows that equal any one row, that row included."""
    equal = (case.masked[:, None] == case.masked).all(axis=2)
    require_close("The count", count, equal.sum(axis=1).min(), 0)


def doubled(case):
    return [case.but(X=np.tile(case.X, (2, 1)), masked=np.tile(case.masked, (2, 1)))]


@rarest.law("smallest-class.doubling", also=doubled)
def rarest_doubles(case, count, twice):
    """Writing every row twice doubles it."""
    require_close("The count", twice, 2 * count, 0)


def nudged(case):
    masked = case.masked.copy()
    masked[0, 0] = np.nextafter(masked[:, 0].max(), np.inf)
    return [case.but(masked=masked)]


@rarest.law("smallest-class.last-bit", also=nudged)
def rarest_by_one_bit(case, _, count):
    """A row that differs from all others, if only in its last bit, makes it 1."""
    require_close("The count", count, 1, 0)
