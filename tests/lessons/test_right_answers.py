"""Right answers pass, however they are written."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache, reduce
from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, optimize, spatial, special
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from maskshap.lessons.checking import mark
from maskshap.lessons.exercises import EXERCISES

RIGHT = {name: [] for name in EXERCISES}


def right(name, *functions):
    RIGHT[name] += functions


def gains_by_lists(game, order):
    steps = np.diff([game(order[:count]) for count in range(len(order) + 1)])
    return steps[np.argsort(order)]


def gains_by_one_set(game, order):
    result, arrived = {}, set()
    for player in order:
        before = game(arrived)
        arrived.add(player)
        result[player] = game(arrived) - before
    return tuple(result[player] for player in sorted(result))


def shapley_by_cache(game, n):
    worth = cache(game)
    subsets = [frozenset(S) for size in range(n + 1) for S in combinations(range(n), size)]
    return [
        sum(
            (worth(S) - worth(S - {i})) / (len(S) * math.comb(n, len(S))) for S in subsets if i in S
        )
        for i in range(n)
    ]


right("gains", gains_by_lists, gains_by_one_set)
right(
    "weight",
    lambda size, n: Fraction(1, n * math.comb(n - 1, size)),
    lambda size, n: special.beta(size + 1, n - size),
    lambda size, n: np.prod(range(1, size + 1)) * np.prod(range(1, n - size)) / math.factorial(n),
)
right(
    "shapley",
    shapley_by_cache,
    lambda game, n: np.mean([gains_by_lists(game, o) for o in permutations(range(n))], axis=0),
)


def filled(x, row, known):
    return [x[j] if j in known else row[j] for j in range(len(x))]


right(
    "baseline_worth",
    lambda f, x, rows, S: f([filled(x, rows.mean(axis=0), S)])[0],
    lambda f, x, rows, S: f(np.where(np.isin(range(len(x)), [*S]), x, rows.mean(0))[None]).item(),
)
right(
    "interventional_worth",
    lambda f, x, rows, S: sum(f([filled(x, row, S)])[0] for row in rows) / len(rows),
    lambda f, x, rows, S: f(np.where([j in S for j in range(len(x))], x, rows)).mean(),
)
right(
    "importance",
    lambda values: [sum(map(abs, column)) / len(column) for column in values.T],
    lambda values: pd.DataFrame(values).abs().mean(),
)
right(
    "smallest_class",
    lambda table: np.unique(table, axis=0, return_counts=True)[1].min(),
    lambda table: pd.DataFrame(table).value_counts().min(),
)


def z_by_columns(table):
    return np.transpose([(c - c.mean()) / c.std() if np.ptp(c) else 0 * c for c in table.T])


def z_by_mending(table):
    with np.errstate(invalid="ignore"):
        return np.nan_to_num((table - table.mean(axis=0)) / table.std(axis=0))


def mdav_by_masks(table, k):
    Z, masked, left = scale(table), table.copy(), np.ones(len(table), bool)

    def distances(point, if_taken):
        return np.where(left, np.linalg.norm(Z - point, axis=1), if_taken)

    def group(row, size):
        members = np.argsort(distances(Z[row], np.inf))[:size]
        masked[members], left[members] = table[members].mean(axis=0), False

    while left.sum() >= 2 * k:
        r = distances(Z[left].mean(axis=0), -1).argmax()
        s = distances(Z[r], -1).argmax()  # before r's group is taken out
        for row in [r, s] if left.sum() >= 3 * k else [r]:
            group(row, k)
    group(0, left.sum())
    return masked


def mdav_by_turns(table, k):
    Z, left, groups = z_by_columns(table).tolist(), set(range(len(table))), []
    centre = None
    while len(left) >= 2 * k:
        if len(groups) % 2 == 0:
            centre = np.mean([Z[row] for row in left], axis=0)
        centre = Z[max(left, key=lambda row: math.dist(Z[row], centre))]
        groups.append(sorted(left, key=lambda row: math.dist(Z[row], centre))[:k])
        left -= set(groups[-1])
    means = {row: table[each].mean(axis=0) for each in [*groups, [*left]] for row in each}
    return [means[row] for row in range(len(table))]


def noise_by_inversion(table, b, rng):
    u = rng.uniform(-0.5, 0.5, table.shape)
    return table - b * np.sign(u) * np.log(1 - 2 * np.abs(u))


right("z_scores", z_by_columns, z_by_mending)
right("mdav", mdav_by_masks, mdav_by_turns)
right(
    "laplace_noise",
    noise_by_inversion,
    lambda t, b, rng: t + rng.exponential(b, t.shape) - rng.exponential(b, t.shape),
)
right(
    "odds",
    lambda x, one, other, b: math.e ** ((abs(x - other) - abs(x - one)) / b),
    lambda x, one, other, b: np.divide(*np.exp(-np.abs(x - np.array([one, other])) / b) / (2 * b)),
)
right(
    "scales",
    lambda low, high, e: [len(low) * (b - a) / e for a, b in zip(low, high, strict=True)],
    lambda low, high, e: np.ptp([low, high], axis=0) * high.size / e,
)


def pca_by_eigenvectors(table, k):
    vectors = np.linalg.eigh(np.cov(table.T))[1][:, -k:]
    return (table - table.mean(axis=0)) @ vectors @ vectors.T + table.mean(axis=0)


def pca_by_scipy(table, k):
    U, s, Vh = linalg.svd(table - table.mean(axis=0))
    return U[:, :k] * s[:k] @ Vh[:k] + table.mean(axis=0)


def linkage_by_matrix(table, masked):
    distances = spatial.distance.cdist(table, masked)
    nearest = np.isclose(distances, distances.min(axis=1, keepdims=True))
    return np.mean(nearest.diagonal() / nearest.sum(axis=1))


def linkage_by_lists(table, masked):
    lists = [[math.dist(x, row) for row in masked] for x in table]
    return sum((d[i] == min(d)) / d.count(min(d)) for i, d in enumerate(lists)) / len(table)


right(
    "project",
    lambda table, u: np.outer(table @ u / (u @ u), u),
    lambda table, u: table @ np.linalg.pinv(u[None]) @ u[None],
)
right("pca", pca_by_eigenvectors, pca_by_scipy)
right("linkage", linkage_by_matrix, linkage_by_lists)


def ranks_by_places(values):
    return np.array([np.mean(np.flatnonzero(np.sort(values) == value)) + 1 for value in values])


def spearman_by_numpy(a, b):
    if len(set(a)) == 1 or len(set(b)) == 1:
        return float("nan")
    return np.corrcoef(ranks_by_places(a), ranks_by_places(b))[0, 1]


def spearman_by_signs(a, b):
    r, s = (np.sign(each[:, None] - each).sum(axis=1) for each in (a, b))
    return r @ s / math.sqrt((r @ r) * (s @ s)) if r.any() and s.any() else math.nan


def agreement_by_filter(before, after):
    defined = [rho for rho in map(spearman_by_signs, before, after) if not math.isnan(rho)]
    return sum(defined) / len(defined)


right(
    "ranks",
    ranks_by_places,
    lambda v: (np.searchsorted(sorted(v), v) + np.searchsorted(sorted(v), v, "right") + 1) / 2,
)
right("spearman", spearman_by_numpy, spearman_by_signs)
right(
    "agreement",
    agreement_by_filter,
    lambda before, after: pd.Series(list(map(spearman_by_numpy, before, after))).mean(),
)
right(
    "bootstrap",
    lambda n, rng: sorted(rng.choice(n, n)),
    lambda n, rng: [int(n * rng.random()) for _ in range(n)],
    lambda n, rng: np.repeat(np.arange(n), rng.multinomial(n, np.full(n, 1 / n))),
)
right(
    "unique_share",
    lambda table, columns: (table.groupby(columns).size() == 1).sum() / len(table),
    lambda table, columns: len(table.drop_duplicates(columns, keep=False)) / len(table),
)
right(
    "look_up",
    lambda table, known: table.index[(table[list(known)] == pd.Series(known)).all(axis=1)],
    lambda table, known: {i for i in table.index if all(table[c][i] == known[c] for c in known)},
    lambda table, known: table.query(" and ".join(f"{c} == {known[c]!r}" for c in known)).index,
)
right(
    "attack",
    lambda a, b: optimize.linear_sum_assignment(spatial.distance.cdist(scale(a), scale(b)))[1],
    lambda a, b: NearestNeighbors().fit(scale(b)).kneighbors(scale(a))[1][:, 0],
    lambda a, b: np.abs(scale(a)[:, None] - scale(b)).sum(axis=2).argmin(axis=1),
)


def closeness_by_crosstab(table, columns, secret):
    shares = pd.crosstab([table[c] for c in columns], table[secret], normalize="index")
    return (shares - table[secret].value_counts(normalize=True)).abs().sum(axis=1).max() / 2


def closeness_by_overlap(table, columns, secret):
    def shares(values):
        return Counter({value: count / len(values) for value, count in Counter(values).items()})

    classes = table.groupby(columns)[secret]
    return 1 - min((shares(each) & shares(table[secret])).total() for _, each in classes)


right(
    "diversity",
    lambda table, columns, secret: min(len(set(c[secret])) for _, c in table.groupby(columns)),
    lambda t, columns, secret: t.drop_duplicates([*columns, secret]).value_counts(columns).min(),
)
right("closeness", closeness_by_crosstab, closeness_by_overlap)
right(
    "suspects",
    lambda classes: frozenset(classes[0]).intersection(*classes),
    lambda classes: reduce(np.intersect1d, classes, classes[0]),
)
right(
    "advantage",
    lambda inside, outside: (inside.mean() - outside.mean()) / (1 - outside.mean()),
    lambda a, b: 1 - (list(a).count(False) / len(a)) / (list(b).count(False) / len(b)),
)


def kernel(size, n):
    return math.factorial(size - 1) * math.factorial(n - size - 1) / (n * math.factorial(n - 2))


def equations(game, n, huge):
    rows = np.array(list(product((0, 1), repeat=n))[1:])
    sides = np.array([game(set(np.flatnonzero(row))) - game(set()) for row in rows])
    return rows, sides, np.array([kernel(s, n) if s < n else huge for s in rows.sum(axis=1)])


def fit_by_normal_equations(game, n):
    A, b, w = equations(game, n, 1e10)
    return np.linalg.solve(A.T * w @ A, A.T * w @ b)


def fit_by_sklearn(game, n):
    return LinearRegression(fit_intercept=False).fit(*equations(game, n, 1e6)).coef_


def worth_by_stack(tree, x, known):
    total, stack = 0, [(tree, 1)]
    while stack:
        node, part = stack.pop()
        if "value" in node:
            total += part * node["value"]
        elif node["feature"] in known:
            stack.append(
                (node["right" if x[node["feature"]] > node["threshold"] else "left"], part)
            )
        else:
            stack += [(node[s], part * node[s]["rows"] / node["rows"]) for s in ("left", "right")]
    return total


def worth_by_chance(node, x, known):
    if "left" not in node:
        return node["value"]
    p = node["left"]["rows"] / node["rows"]
    if node["feature"] in known:
        p = x[node["feature"]] <= node["threshold"]
    left, right = (worth_by_chance(node[side], x, known) for side in ("left", "right"))
    return p * left + (1 - p) * right


def leaf_by_integral(value, share, follows):
    brackets = [np.polynomial.Polynomial([s, f - s]) for s, f in zip(share, follows, strict=True)]
    return [
        value * math.prod([*brackets[:i], own.deriv(), *brackets[i + 1 :]]).integ()(1)
        for i, own in enumerate(brackets)
    ]


def leaf_by_coalitions(value, share, follows):
    return shapley_by_cache(lambda S: value * math.prod(filled(follows, share, S)), len(share))


right("kernel_weight", kernel, lambda s, n: (n - 1) / special.comb(n, s) / s / (n - s))
right("kernel_shap", fit_by_normal_equations, fit_by_sklearn)
right("tree_worth", worth_by_stack, worth_by_chance)
right("leaf_shapley", leaf_by_integral, leaf_by_coalitions)


def frontier_by_sweep(settings):
    best, kept = -math.inf, set()
    for risk, agreement in sorted(settings.values(), key=lambda each: (each[0], -each[1])):
        if agreement > best:
            best, kept = agreement, kept | {(risk, agreement)}
    return {name: each for name, each in settings.items() if each in kept}.keys()


def frontier_by_pairs(settings):
    def beats(a, b):
        return a != b and a[0] <= b[0] and a[1] >= b[1]

    others = settings.values()
    return np.array([n for n in settings if not any(beats(a, settings[n]) for a in others)])


def choose_by_loop(settings, limit, floor):
    choice = "no release"
    for name, (risk, agreement) in settings.items():
        if risk <= limit and agreement > floor:
            choice, floor = name, agreement
    return choice


def choose_by_pandas(settings, limit, floor):
    table = pd.DataFrame(settings).T
    good = table[1][(table[0] <= limit) & (table[1] > floor)]
    return good.idxmax() if len(good) else "no release"


right("frontier", frontier_by_sweep, frontier_by_pairs)
right("choose", choose_by_loop, choose_by_pandas)
right(
    "copies",
    lambda original, released: len([row for row in original.tolist() if row in released.tolist()]),
    lambda a, b: len(pd.DataFrame(a).merge(pd.DataFrame(b).drop_duplicates())),
)
right(
    "kept_slope",
    lambda s, b: 1 - 2 * b * b / (s * s + 2 * b * b),
    lambda s, b: (s / math.hypot(s, b, b)) ** 2,
)
right(
    "count_table",
    lambda a, b, shape: np.histogram2d(a, b, [np.arange(size + 1) for size in shape])[0],
    lambda a, b, n: [[sum((a == i) & (b == j)) for j in range(n[1])] for i in range(n[0])],
)
right(
    "noisy_counts",
    lambda counts, epsilon, rng: rng.laplace(counts, 2 / epsilon),
    lambda counts, epsilon, rng: noise_by_inversion(counts, 2 / epsilon, rng),
)
right(
    "made_up_rows",
    lambda t: np.repeat([*np.ndindex(t.shape)], t.clip(0).round().astype(int).ravel(), axis=0),
    lambda t: [(i, j) for (j, i), n in np.ndenumerate(t.T) for _ in range(int(n + 0.5))],
)


@pytest.mark.parametrize("name", EXERCISES)
def test_a_right_answer_in_other_words_passes(name):
    assert len(RIGHT[name]) >= 2
    for seed, function in enumerate(RIGHT[name]):
        result = mark(name, function, seed)
        assert result.passed, result.reason
