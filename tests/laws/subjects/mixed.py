"""Masking by groups, and information loss, in tables of numbers and categories."""

from fractions import Fraction
from statistics import median_low, mode

import numpy as np
from hypothesis import strategies as st

import maskshap
from maskshap.conformance.law import Level, require, require_close, tolerance
from maskshap.conformance.shared.columns import classes
from maskshap.formulas.extras import mixed
from maskshap.formulas.extras.mixed import Scale
from maskshap.formulas.extras.mixed_mondrian import mixed_mondrian_groups
from tests.conformance.literal import mixed_mdav as literal_mdav
from tests.laws.mixed_tables import as_frame, mixed_groupings, mixed_tables, through_frames
from tests.laws.strategies import generators
from tests.laws.subject import Subject


def literal_mondrian(data, scales, k):
    return mixed.aggregate(data, mixed_mondrian_groups(data, k, scales), scales)


MDAV = {"literal": literal_mdav, "public": through_frames(maskshap.mdav)}
MONDRIAN = {"literal": literal_mondrian, "public": through_frames(maskshap.mondrian)}
REFINED = {"public": through_frames(maskshap.refined_mdav)}

grouping = Subject(
    mixed_groupings(),
    {"mdav": MDAV["public"], "mondrian": MONDRIAN["public"], "refined": REFINED["public"]},
    examples=15,
)


# The oracles work in exact fractions, and share no code with the formulas.
def exact(data):
    return [[Fraction(cell) for cell in row] for row in data.tolist()]


def centre(rows, scales):
    middle = {
        Scale.NUMERIC: lambda x: sum(x) / len(x),
        Scale.ORDINAL: median_low,
        Scale.NOMINAL: mode,  # of equally common values, it gives the first
    }
    return [middle[scale](x) for x, scale in zip(zip(*rows, strict=True), scales, strict=True)]


def squares(a, b, scales):
    cells = zip(a, b, scales, strict=True)
    return np.array(
        [int(x != y) if s == Scale.NOMINAL else (x - y) ** 2 for x, y, s in cells], object
    )


def errors(rows, others, scales):
    """For each column, the sum of the squared differences."""
    return sum(squares(a, b, scales) for a, b in zip(rows, others, strict=True))


def spreads(rows, scales):
    return errors(rows, [centre(rows, scales)] * len(rows), scales)


def loss(case, masked):
    rows = exact(case.data)
    pairs = zip(errors(rows, exact(masked), case.scales), spreads(rows, case.scales), strict=True)
    return float(np.mean([100 * Fraction(sse) / sst for sse, sst in pairs if sst] or [0]))


def require_centres(case, masked, groups):
    for rows in groups:
        expected = np.array(centre(exact(case.data[sorted(rows)]), case.scales), float)
        require_close("A centre", masked[rows], expected, tolerance(case.data, axis=0))


def groups_of(masked):
    labels = classes(masked)
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]


def numbers_tell_groups_apart(case):
    numbers = case.data[:, case.scales == Scale.NUMERIC]
    return any(len(set(column)) == len(column) > 5 for column in numbers.T)


@grouping.law("mixed.k-anonymous")
def k_anonymous(case, masked):
    """Every released row occurs at least k times."""
    smallest = min(map(len, groups_of(masked)))
    require(smallest >= case.k, "A class is too small.", case.k, smallest)


@grouping.law("mixed.group-sizes", where=numbers_tell_groups_apart)
def group_sizes(case, masked):
    """Where no tie can make centres coincide, every group has fewer than 2k rows."""
    largest = max(map(len, groups_of(masked)))
    require(largest < 2 * case.k, "A group is too large.", 2 * case.k - 1, largest)


@grouping.law("mixed.centres", where=numbers_tell_groups_apart)
def centres(case, masked):
    """A group takes its mean, its lower median label, or the first of its commonest labels."""
    require_centres(case, masked, groups_of(masked))


def renamed(case, data):
    """Nominal labels in the opposite order, and with other steps between them."""
    return np.where(case.scales == Scale.NOMINAL, (39 - 7 * data) % 40, data)


mdav = Subject(mixed_groupings(), MDAV, examples=25)


@mdav.law("mixed-mdav.names", also=lambda case: [case.but(data=renamed(case, case.data))])
def names_do_not_matter(case, masked, other):
    """Renaming the labels of a category with no order renames them in the result, and no more."""
    require_close("A cell", other, renamed(case, masked), 0)


def exact_mdav(case):
    """MDAV's groups, or None if two rows are so nearly as far that rounding could choose."""
    rows, scales, k = exact(case.data), case.scales, case.k
    weights = np.array([1 / Fraction(sst) if sst else 0 for sst in spreads(rows, scales)], object)
    left, groups, margins = list(range(len(rows))), [], [1]

    def first(count, point, sign):
        far = {i: squares(rows[i], point, scales) @ weights for i in left}
        order = sorted(left, key=lambda i: sign * far[i])
        last, following = (far[i] for i in order[count - 1 : count + 1])
        margins.append(abs(last - following) / (last + following or 1))
        return order[:count]

    r = None
    while len(left) >= 2 * k:
        origin = rows[r] if len(groups) % 2 else centre([rows[i] for i in left], scales)
        [r] = first(1, origin, -1)
        groups.append(first(k, rows[r], 1))
        left = [i for i in left if i not in groups[-1]]
    return [*groups, left] if min(margins) > 1e-5 else None


@mdav.law("mixed-mdav.exact", where=lambda case: len(exact_mdav(case) or ()) > 1)
def follows_the_steps(case, masked):
    """Where no two distances tie, the groups are those of the steps above in exact arithmetic."""
    require_centres(case, masked, exact_mdav(case))


refined = Subject(mixed_groupings(), REFINED, examples=20)


@refined.law("mixed-mdav.refined")
def never_worse(case, masked):
    """Refined MDAV loses at most as much information as MDAV."""
    most, lost = loss(case, literal_mdav(**case.inputs)), loss(case, masked)
    require(lost <= most + 1e-4, "It loses more than MDAV.", most, lost)  # means near 1e9 round


mondrian = Subject(mixed_groupings(), MONDRIAN, examples=25)


def plain_mondrian(case, rows):
    def extent(rows, j):
        values = case.data[rows, j]
        return len(set(values)) - 1 if case.scales[j] == Scale.NOMINAL else np.ptp(values)

    def places(j):
        if case.scales[j] == Scale.NUMERIC:
            return [n // 2]
        below = [(case.data[rows, j] < label).sum() for label in sorted(set(case.data[rows, j]))]
        return [count for count in below if case.k <= count <= n - case.k]

    n = len(rows)
    if n < 2 * case.k:
        return [rows]
    widths = [extent(rows, j) / (extent(slice(None), j) or 1) for j in range(len(case.scales))]
    by_width = sorted(range(len(widths)), key=lambda j: -widths[j])
    cuts = [(j, places(j)) for j in by_width if widths[j] and places(j)]
    j, allowed = cuts[0] if cuts else (by_width[0], [n // 2])
    lower = min(allowed, key=lambda count: abs(n - 2 * count))
    order = sorted(rows, key=lambda i: (case.data[i, j], i))
    return plain_mondrian(case, order[:lower]) + plain_mondrian(case, order[lower:])


@mondrian.law("mixed-mondrian.cuts", Level.CONVENTION)
def follows_the_cuts(case, masked):
    """The groups are those of the cuts above, with ties to the lower column, place and row."""
    require_centres(case, masked, plain_mondrian(case, list(range(len(case.data)))))


@st.composite
def one_category(draw):
    k, rng = draw(st.integers(1, 5)), draw(generators)
    counts = draw(st.lists(st.integers(k, 4 * k), min_size=2, max_size=6))
    data = rng.permutation(np.repeat(np.arange(len(counts)), counts))[:, None].astype(float)
    return {"data": data, "scales": np.array([draw(st.integers(1, 2))]), "k": k}


safe_already = Subject(one_category(), MONDRIAN, examples=15)


@safe_already.law("mixed-mondrian.whole-labels")
def keeps_whole_labels(case, masked):
    """One category in which every label has k rows comes back as it is."""
    require_close("A label", masked, case.data, 0)


@st.composite
def changed(draw):
    """Some cells give way to those of other rows."""
    inputs, rng = draw(mixed_tables(draw(st.integers(2, 14)))), draw(generators)
    data = inputs["data"]
    return inputs | {"masked": np.where(rng.random(data.shape) < 0.5, rng.permutation(data), data)}


def literal_loss(data, scales, masked):
    losses = map(mixed.column_loss, data.T, masked.T, scales)
    return np.mean([each for each in losses if each is not None] or [0])


def public_loss(data, scales, masked):
    return maskshap.information_loss(as_frame(data, scales), as_frame(masked, scales))


information = Subject(changed(), {"literal": literal_loss, "public": public_loss}, examples=25)


@information.law("mixed.loss")
def mean_of_the_columns(case, lost):
    """The loss is 100 times the mean, over the columns that vary, of SSE/SST."""
    require_close("The loss", lost, loss(case, case.masked), 1e-4)  # a spread near 1e9 is rounded


def only_centres(case):
    point = np.array(centre(exact(case.data), case.scales), float)
    return [case.but(masked=case.data), case.but(masked=np.tile(point, (len(case.data), 1)))]


@information.law("mixed.loss-ends", where=lambda c: np.ptp(c.data, axis=0).any(), also=only_centres)
def from_0_to_100(case, _, unchanged, flattened):
    """An unchanged table loses 0, and one of which only the centre is left loses 100."""
    require_close("The loss", [unchanged, flattened], [0, 100], 1e-4)
