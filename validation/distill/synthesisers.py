"""Two usual ways to synthesise a table. Both take and give a coded table, and use no teacher."""

from collections.abc import Sequence

import numpy as np
from scipy import stats
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from maskshap.checks import Floats
from maskshap.formulas.extras.made_up_rows import scores

LEAF = 5  # rows, as in synthpop


def cart(X: Floats, nominal: Sequence[bool], rng: np.random.Generator) -> Floats:
    """Sequential CART, synthpop's method: column after column, each from a tree on those before.

    A new row takes the cell of a random record in its leaf. No value is smoothed.
    """
    donors = rng.integers(len(X), size=len(X))
    new = np.empty_like(X)
    new[:, 0] = X[donors, 0]
    old_inputs = _inputs(X[:, 0], nominal[0])
    new_inputs = old_inputs[donors]
    for j in range(1, X.shape[1]):
        inputs = _inputs(X[:, j], nominal[j])
        kind = DecisionTreeClassifier if nominal[j] else DecisionTreeRegressor
        tree = kind(min_samples_leaf=LEAF, random_state=int(rng.integers(2**31)))
        tree.fit(old_inputs, inputs.argmax(axis=1) if nominal[j] else inputs)
        old_leaves, new_leaves = tree.apply(old_inputs), tree.apply(new_inputs)
        for leaf in np.unique(new_leaves):
            takers = np.flatnonzero(new_leaves == leaf)
            donors[takers] = rng.choice(np.flatnonzero(old_leaves == leaf), len(takers))
        new[:, j] = X[donors, j]
        old_inputs = np.hstack([old_inputs, inputs])
        new_inputs = np.hstack([new_inputs, inputs[donors]])
    return new


def _inputs(x: Floats, nominal: bool) -> Floats:
    """An indicator for each label; or else z-scores, and an indicator of gaps."""
    if nominal:
        return scores(x, nominal)
    z = (x - np.nanmean(x)) / (np.nanstd(x) or 1)
    return np.column_stack([np.nan_to_num(z), np.isnan(x)])


def copula(X: Floats, nominal: Sequence[bool], rng: np.random.Generator) -> Floats:
    """A Gaussian copula: normal rows with the correlations of the normal scores, turned back.

    It treats a label as its number, and a gap as the largest value. Ties share their mean rank.
    """
    ranks = stats.rankdata(np.where(np.isnan(X), np.inf, X), axis=0)
    Z = stats.norm.ppf((ranks - 0.5) / len(X))
    Z = (Z - Z.mean(axis=0)) / np.where(np.ptp(Z, axis=0) > 0, Z.std(axis=0), 1)
    drawn = rng.multivariate_normal(np.zeros(X.shape[1]), Z.T @ Z / len(X), len(X))
    places = (stats.norm.cdf(drawn) * len(X)).astype(np.intp).clip(max=len(X) - 1)
    return np.take_along_axis(np.sort(X, axis=0), places, axis=0)
