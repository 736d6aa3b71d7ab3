"""Sufficient reasons, against brute force: the tree's own predictions for every possible row."""

from itertools import product

import numpy as np
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import maskshap
from maskshap.conformance.law import require
from maskshap.formulas.sufficient_reason import sufficient_reason
from maskshap.models.tree import Tree, without_unreachable_leaves
from tests.laws.subject import Subject

EVERY_ROW = np.array(list(product([0, 1, 2, np.nan], repeat=4)))


def fitted(seed, rows, classify):
    rng = np.random.default_rng(seed)
    X = rng.choice(EVERY_ROW, rows)
    kind = DecisionTreeClassifier if classify else DecisionTreeRegressor
    model = kind(max_depth=rng.integers(1, 7), random_state=0).fit(X, rng.integers(3, size=rows))
    return {"model": model, "X": rng.choice(EVERY_ROW, 6)}


def literal(model, X):
    t = model.tree_
    value = t.value[:, 0].argmax(axis=1) if hasattr(model, "classes_") else t.value.ravel()
    splits = t.children_left, t.children_right, t.feature, t.threshold, t.missing_go_to_left
    tree = without_unreachable_leaves(Tree(*splits, t.weighted_n_node_samples, value))
    return np.array([np.isin(range(4), list(sufficient_reason(tree, x))) for x in X])


def forcing(model, X):
    """For each row, all sufficient sets, as tuples of flags in sorted order."""
    predicted = model.predict(EVERY_ROW)
    for x, own in zip(X, model.predict(X), strict=True):
        agrees = np.isclose(EVERY_ROW, x, equal_nan=True)[predicted != own]
        yield [S for S in product([False, True], repeat=4) if not agrees[:, S].all(axis=1).any()]


reasons = Subject(
    st.builds(fitted, st.integers(0, 2**32), st.integers(1, 20), st.booleans()),
    {"literal": literal, "public": lambda model, X: maskshap.sufficient_reason(model, X)},
    25,
)


@reasons.law("sufficient-reason.forces")
def forces(case, found):
    """Every row that agrees with x on the reason gets x's prediction."""
    for S, sufficient in zip(found, forcing(case.model, case.X), strict=True):
        require(tuple(S) in sufficient, "It forces nothing.", sufficient, S)


@reasons.law("sufficient-reason.minimal")
def is_minimal(case, found):
    """Without any one of its features, the reason no longer forces the prediction."""
    for S, sufficient in zip(found, forcing(case.model, case.X), strict=True):
        smaller = {tuple(S & (np.arange(4) != j)) for j in np.flatnonzero(S)}
        require(not smaller & set(sufficient), "A feature can go.", sufficient, S)


@reasons.law("sufficient-reason.order")
def drops_early_features_first(case, found):
    """Of all reasons, it is the one that does without the earliest features."""
    for S, sufficient in zip(found, forcing(case.model, case.X), strict=True):
        require(tuple(S) == sufficient[0], "Another reason comes first.", sufficient[0], S)
