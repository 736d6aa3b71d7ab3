"""What `assess` measures beyond classes: linkage, copies, inference, membership and row order."""

from itertools import product

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import maskshap
from maskshap.conformance.law import require, require_close
from maskshap.formulas.extras import attackers, inference
from maskshap.formulas.extras.copies import copies
from maskshap.formulas.extras.membership import membership, shadow_scores
from maskshap.formulas.extras.row_order import rolling_error
from maskshap.formulas.extras.unusual import remoteness
from tests.conformance.literal import mondrian
from tests.laws.strategies import generators, tables
from tests.laws.subject import Subject

CLOSE = 1e-9  # for shares, after a least-squares fit at most
FEW = 12  # examples, as each runs twenty attackers


def smooth(rng, rows, columns):
    """Correlated columns in unlike units. No two distances tie, so rounding decides nothing."""
    return rng.normal(size=(rows, columns)) @ rng.normal(size=(columns, columns)) * 10 + 50


def with_noise(rng, X):
    return X + rng.normal(size=X.shape) * X.std(axis=0) * rng.uniform(0.1, 1.5, X.shape[1])


@st.composite
def noisy(draw, fewest=8, most=30):
    rng = draw(generators)
    X = smooth(rng, draw(st.integers(fewest, most)), draw(st.integers(2, 3)))
    return {"X": X, "masked": with_noise(rng, X)}


@st.composite
def awkward(draw):
    """Grouped, noisy, or noisy with some cells and rows left as they were."""
    X, rng = draw(tables()), draw(generators)
    if draw(st.booleans()):
        return {"X": X, "masked": mondrian(X, draw(st.integers(1, len(X))))}
    spared = rng.random(X.shape) < draw(st.sampled_from([0, 0.3, 0.9]))
    return {"X": X, "masked": np.where(spared, X, X + rng.normal(size=X.shape) * (1 + X.std(0)))}


def paired(X, masked):
    return maskshap.assess(X, masked, paired=True)


def literal_views(X, masked):
    ones = np.ones(X.shape[1])
    views = {
        "z-scores": (X, masked, X.std(axis=0)),
        "raw units": (X, masked, ones),
        "ranges": (X, masked, np.ptp(X, axis=0)),
        "standardised": (attackers.standardised(X), attackers.standardised(masked), ones),
        "plain ranks": (attackers.ranks(X), attackers.ranks(masked), ones),
        "weighted": attackers.weighted(X, masked),
        "ranks": attackers.weighted(attackers.ranks(X), attackers.ranks(masked)),
    }
    if X.shape[1] < len(X) // 2:
        views["regression"] = attackers.regressed(X, masked)
    return views


searches = Subject(noisy(), {"public": paired}, examples=FEW)


@searches.law("attackers.views")
def each_view(case, found):
    """Without ties, each view's share, in each direction, is that of its literal formula."""
    for name, view in literal_views(case.X, case.masked).items():
        if "ranks" not in name:  # whose distances lie on a grid, and can tie
            shares = found.attacks[name], found.attacks[f"{name}, from the row"]
            require_close(f"The share by {name}", shares, attackers.both_ways(*view), CLOSE)


def rescaled(case):
    return [case.but(masked=case.masked * [1e3, 1e-3, 7][: case.X.shape[1]] - 40)]


@searches.law("attackers.own-units", also=rescaled)
def own_units(case, found, after):
    """A change of units in the released table hides nothing from the standardised and weighted
    views."""
    for name in ("standardised", "weighted"):
        require_close(f"The share by {name}", after.attacks[name], found.attacks[name], CLOSE)


def bent(case):
    return [case.but(masked=np.exp(attackers.standardised(case.masked)))]


@searches.law("attackers.ranks", also=bent)
def ranks_undo_bending(case, found, after):
    """No rescaling that keeps each column's order changes the share by ranks."""
    require_close("The share", after.attacks["ranks"], found.attacks["ranks"], CLOSE)


matches = Subject(noisy(4, 5), {"public": paired}, examples=FEW)


def best_view(found):
    nearest = [
        name for name in found.attacks if name not in ("assignment", "exact value", "rank window")
    ]
    return max(nearest, key=found.attacks.get).split(",")[0]


def is_assigned(case):
    found = paired(case.X, case.masked)
    return "assignment" in found.attacks and "ranks" not in best_view(found)


@matches.law("attackers.assignment", where=is_assigned)
def assignment(case, found):
    """Without ties, assignment links at least as many as trying all orders does in each of its
    views."""
    views = literal_views(case.X, case.masked)
    tried = (best_view(found), "z-scores", "standardised")
    least = max(attackers.by_assignment(*views[name]) for name in tried)
    share = found.attacks["assignment"]
    require(share >= least - CLOSE, "It is too low.", least, share)


@matches.law("attackers.rank-window", where=lambda c: "rank window" in paired(**c.inputs).attacks)
def rank_window(case, found):
    """The share by rank window is that of its literal formula."""
    expected = attackers.by_rank_window(case.X, case.masked)
    require_close("The share", found.attacks["rank window"], expected, CLOSE)


best = Subject(awkward(), {"public": paired}, examples=30)


@best.law("attackers.best")
def best_of_all(case, found):
    """Linkage is the best attacker's share, and the mean of the records' own risks."""
    require_close("Linkage", found.linkage, max(found.attacks.values()), 0)
    require_close("Linkage", found.linkage, found.record_risk.mean(), CLOSE)


@best.law("attackers.at-least")
def at_least(case, found):
    """Linkage is at least that of the nearest row, and that of looking up an exact value."""
    least = max(
        maskshap.disclosure_risk(case.X, case.masked).linkage,
        attackers.by_exact_value(case.X, case.masked),
    )
    require(found.linkage >= least - CLOSE, "It is too low.", least, found.linkage)


@best.law("attackers.at-most")
def at_most(case, found):
    """Linkage is at most the number of classes over n, and so at most 1/k. That number is also the
    bound for rows that cannot be paired."""
    most = attackers.by_class(case.masked)
    require(found.linkage <= most + CLOSE, "It is too high.", most, found.linkage)
    bound = maskshap.assess(case.X, case.masked[::-1], paired=False).linkage
    require_close("The bound", bound, most, CLOSE)


@st.composite
def whole_numbers(draw):
    rng, n = draw(generators), draw(st.integers(1, 12))
    X, released = (rng.integers(3, size=(rows, 2)) * 1.0 for rows in (n, draw(st.integers(1, 12))))
    return {"X": X, "released": released, "k": draw(st.integers(2, 4))}


def public_copies(X, released, k):
    return maskshap.assess(X, released, k=k, paired=False, quick=True).copies


copied = Subject(whole_numbers(), {"literal": copies, "public": public_copies}, examples=20)


@copied.law("copies.count")
def copies_count(case, count):
    """It counts the released rows that equal some record, and that fewer than k rows equal."""
    is_record = (case.released[:, None] == case.X).all(axis=2).any(axis=1)
    sizes = (case.released[:, None] == case.released).all(axis=2).sum(axis=1)
    require_close("The count", count, (is_record & (sizes < case.k)).sum(), 0)


@copied.law("copies.k-anonymous", also=lambda c: [c.but(released=np.tile(c.X, (c.k, 1)))])
def copies_in_crowds(case, _, count):
    """A table whose smallest class has k rows has none."""
    require_close("The count", count, 0, 0)


@st.composite
def secrets(draw):
    """Two known columns and a secret: an amount, one of three labels, or a rare yes."""
    rng, kind = draw(generators), draw(st.sampled_from(["amount", "label", "rare"]))
    table = smooth(rng, 80, 3)
    if kind != "amount":
        table[:, 2] = np.resize([0, 1, 2, 0] if kind == "label" else [1] + [0] * 9, 80)
    X, outsiders = table[:50], table[50:]
    known = mondrian(X[:, :2], 4) if draw(st.booleans()) else with_noise(rng, X[:, :2])
    return {"X": X, "released": np.column_stack([known, X[:, 2]]), "outsiders": outsiders}


def controlled(X, released, outsiders):
    return maskshap.assess(X, released, sensitive=2, control=outsiders, paired=False, quick=True)


def seen(case):
    """Members and outsiders, and the rows, in each view that needs no pairing."""
    people, rows = np.vstack([case.X, case.outsiders])[:, :2], case.released[:, :2]
    for unit in (people.std(axis=0), 1, np.ptp(people, axis=0)):
        yield people / unit, rows / unit
    yield attackers.standardised(people), attackers.standardised(rows)
    yield attackers.ranks(people), attackers.ranks(rows)
    if len(np.unique(rows, axis=0)) < len(rows):  # groups share the ends of their range
        held = people.clip(rows.min(axis=0), rows.max(axis=0))
        yield attackers.standardised(held), attackers.standardised(rows)


def tie_breaks(people, rows):
    """The people, and each way to nudge those who are equally near to two rows towards one."""
    points = np.unique(rows, axis=0)
    distances = ((people[:, None] - points) ** 2).sum(axis=2)
    nearest = np.isclose(distances, distances.min(axis=1, keepdims=True), rtol=CLOSE, atol=0)
    tied = np.flatnonzero(nearest.sum(axis=1) > 1)
    for chosen in product(*(points[nearest[person]] for person in tied)):
        nudged = people.copy()
        nudged[tied] += 1e-9 * (np.reshape(chosen, (-1, 2)) - people[tied])
        yield nudged


def literal_errors(case):
    """For each view and way of guessing: the members' and outsiders' errors, by each tie-break."""
    shown, sides = case.X[:, 2], (slice(50), slice(50, None))
    truth = np.append(shown, case.outsiders[:, 2])

    def of_labels(guesses):
        return [inference.label_error(guesses[s], truth[s]) for s in sides]

    for people, rows in seen(case):
        nudged = list(tie_breaks(people, rows))
        if len(set(truth)) > 3:
            yield [
                [inference.amount_error(each[s], truth[s], rows, shown, truth) for s in sides]
                for each in nudged
            ]
            continue
        yield [of_labels(inference.by_vote(each, rows, shown, truth)) for each in nudged]
        if len(set(truth)) == 2:
            yield [of_labels(inference.by_detour(people, rows, shown == 1))]


def floor(case):
    return inference.LEAST_BASELINE if len(set(case.X[:, 2])) <= 3 else 0


learnt = Subject(secrets(), {"public": controlled}, examples=FEW)


@learnt.law("inference.formula")
def inference_formula(case, found):
    """It is the advantage, by the literal formulas, of an attacker who errs least on members."""
    ways = list(literal_errors(case))
    least = min(max(error for error, _ in errors) for errors in ways)
    best = [pair for errors in ways for pair in errors if pair[0] < least + CLOSE]
    allowed = [max(inference.advantage(*pair, floor(case)), -1) for pair in best]
    require(np.isclose(found.inference, allowed).any(), "It is off.", allowed, found.inference)


@learnt.law("inference.interval")
def inference_interval(case, found):
    """The estimate lies in its interval, and the interval between −1 and 1."""
    each = found.inferences[2]
    require(-1 <= each.low <= each.value <= each.high <= 1, "It is out of order.", got=each)


def unmasked(case):
    return [case.but(released=case.X[::-1])]


@learnt.law("inference.unmasked", also=unmasked)
def inference_unmasked(case, _, found):
    """The records themselves, in any order, give 1 if no two are alike in the known columns."""
    require_close("Inference", found.inference, 1, CLOSE)


@learnt.law("membership.formula")
def membership_formula(case, found):
    """With a control, and no exact value in the file, it is the largest value of the literal
    formula over the views, or 0."""
    expected = max(membership(people[:50], people[50:], rows) for people, rows in seen(case))
    # Distances between ranks can tie, and rounding then moves a few of the 1,500 pairs.
    require_close("Membership", found.membership, max(expected, 0), 0.01)


@learnt.law("membership.unmasked", also=unmasked)
def membership_unmasked(case, _, found):
    """The records themselves, in any order, give 1 if no outsider equals one."""
    require_close("Membership", found.membership, 1, CLOSE)


@st.composite
def clues(draw):
    rng, shape = draw(generators), (draw(st.integers(2, 6)), draw(st.integers(1, 8)))
    return {"inside": rng.normal(1, 1, shape), "outside": rng.normal(size=shape)}


scored = Subject(clues(), {"literal": shadow_scores}, examples=20)


def first_cut_swapped(case):
    inside, outside = case.inside.copy(), case.outside.copy()
    inside[0], outside[0] = case.outside[0], case.inside[0]
    return [case.but(inside=inside, outside=outside)]


@scored.law("membership.blind", also=first_cut_swapped)
def scores_are_blind(case, scores, swapped):
    """The scores of a cut do not depend on which of its two files holds a person."""
    require_close("The scores", swapped[0][0], scores[1][0], CLOSE)


def in_own_units(case):
    units = np.arange(1, case.inside.shape[1] + 1)
    return [case.but(inside=case.inside * units + units, outside=case.outside * units + units)]


@scored.law("membership.own-scale", also=in_own_units)
def scores_have_no_unit(case, scores, rescaled):
    """Shifting or stretching one person's clues changes no score."""
    require_close("The scores", np.array(rescaled), np.array(scores), CLOSE)


@st.composite
def mixed(draw):
    rng, rows = draw(generators), draw(st.integers(4, 30))
    labels = rng.permutation(np.append([0, 1], rng.integers(4, size=rows - 2)))
    return {"X": np.column_stack([smooth(rng, rows, 2), labels]), "nominal": [False, False, True]}


remote = Subject(mixed(), {"literal": remoteness}, examples=20)


@remote.law("unusual.columns-alike")
def columns_count_alike(case, distances):
    """The mean over the records is the number of columns that vary."""
    require_close("The mean", distances.mean(), 3, CLOSE)


@remote.law("unusual.units", also=lambda case: [case.but(X=7 - case.X * [1e3, 1e-3, 2])])
def remoteness_has_no_unit(case, distances, rescaled):
    """Neither a column's unit nor the numbering of its labels matters."""
    require_close("The distances", rescaled, distances, CLOSE)


@st.composite
def series(draw):
    rng, n = draw(generators), draw(st.integers(9, 40))
    x = np.sort(rng.normal(size=n)) if draw(st.booleans()) else rng.normal(size=n)
    return {"x": x, "masked": x + rng.normal(size=n), "width": draw(st.sampled_from([1, 3, 9]))}


rolling = Subject(series(), {"literal": rolling_error}, examples=20)


@rolling.law("row-order.rolling")
def rolling_by_pandas(case, error):
    """The error is sd(x) · √(1 − r²), where r is the correlation of x with pandas' rolling mean."""
    means = pd.Series(case.masked).rolling(case.width, center=True, min_periods=1).mean()
    r = np.corrcoef(case.x, means)[0, 1]
    require_close("The error", error, case.x.std() * np.sqrt(1 - r**2), CLOSE)


@rolling.law("row-order.units", also=lambda case: [case.but(masked=5 - 1000 * case.masked)])
def rolling_units(case, error, rescaled):
    """The unit of the masked column does not matter."""
    require_close("The error", rescaled, error, CLOSE)
