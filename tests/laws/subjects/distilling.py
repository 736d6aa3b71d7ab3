"""Distillation: each step by itself, and the whole."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

import maskshap
from maskshap.conformance.law import require, require_close, tolerance
from maskshap.formulas.extras.balanced_labels import balanced_labels, with_shares
from maskshap.formulas.extras.keep_least_squares import keep_least_squares
from maskshap.formulas.extras.made_up_rows import (
    by_quota,
    made_up_rows,
    normal_scores,
    scattered,
    without_copies,
)
from maskshap.formulas.extras.shared_values import neighbour_means
from tests.laws.strategies import generators, seeds, tables, vectors
from tests.laws.subject import Subject

FEW = 25  # examples
CLOSE = 1e-8  # for results near 1, after a small system is solved


def with_gaps(draw, x):
    return np.where(draw(generators).random(x.shape) < draw(st.sampled_from([0, 0.2])), np.nan, x)


def counts(x):
    return pd.Series(x).value_counts()


@st.composite
def columns(draw):
    return {
        "x": with_gaps(draw, draw(vectors(draw(st.integers(1, 20))))),
        "k": draw(st.integers(2, 5)),
    }


means = Subject(columns(), {"literal": neighbour_means}, FEW)


@means.law("distill.run-means", where=lambda case: np.isfinite(case.x).sum() >= case.k)
def run_means(case, shared):
    """Sorted, a column is cut into runs of k, the last taking the rest, and each run gets its mean.
    Missing values stay."""
    known = np.sort(case.x[~np.isnan(case.x)])
    runs = np.split(known, range(case.k, len(known) - case.k + 1, case.k))
    expected = np.full(len(case.x), np.nan)
    expected[np.argsort(case.x, stable=True)[: len(known)]] = [r.mean() for r in runs for _ in r]
    require_close("A value", shared, expected, tolerance(known))


scores = Subject(
    st.fixed_dictionaries({"x": st.integers(1, 20).flatmap(vectors)}),
    {"literal": normal_scores},
    FEW,
)


@scores.law("distill.normal-scores")
def by_scipy(case, z):
    """A normal score is scipy's Φ⁻¹ of (the mean rank − ½) / n."""
    require_close("A score", z, stats.norm.ppf((stats.rankdata(case.x) - 0.5) / len(z)), CLOSE)


@st.composite
def grouped(draw):
    rng = draw(generators)
    Z = rng.normal(size=(4000, 3)) @ rng.normal(size=(3, 3))
    return {"Z": Z, "groups": np.digitize(Z[:, 0], [-0.1, 0.1]), "rng": draw(generators)}


scatter = Subject(grouped(), {"literal": scattered}, 5)


@scatter.law("distill.scatter")
def covariance_within(case, new):
    """New scores lie around their group's centroid, with the covariance that the old have there."""
    centroids = pd.DataFrame(case.Z).groupby(case.groups).transform("mean").to_numpy()
    before, after = ((Z - centroids).T @ (Z - centroids) / len(Z) for Z in (case.Z, new))
    error = np.sqrt(2 * np.outer(before.diagonal(), before.diagonal()) / len(new))  # at most
    require_close("A covariance", after, before, 5 * error)
    require((new != case.Z).all(), "A score is as it was.")


@st.composite
def coded_tables(draw):
    X = with_gaps(draw, draw(tables()))
    nominal = draw(st.lists(st.booleans(), min_size=X.shape[1], max_size=X.shape[1]))
    return {"X": X, "nominal": nominal, "size": draw(st.integers(1, 6)), "seed": draw(seeds)}


def make_up(X, nominal, size, seed):
    return made_up_rows(
        X, nominal, lambda Z: np.arange(len(Z)) // size, np.random.default_rng(seed)
    )


rows = Subject(coded_tables(), {"literal": make_up}, FEW)


@rows.law("distill.same-cells")
def same_cells(case, new):
    """Making up rows only reorders each column, its missing values included."""
    require_close("A sorted column", np.sort(new, axis=0), np.sort(case.X, axis=0), 0)


@rows.law("distill.undoes-scores", also=lambda case: [case.but(size=1)])
def undoes_scores(case, _, new):
    """With groups of one row there is no noise, and the table comes back as it was."""
    require_close("A cell", new, case.X, 0)


@st.composite
def votes(draw):
    rng = draw(generators)
    x = rng.integers(draw(st.integers(1, 4)), size=draw(st.integers(1, 14))).astype(float)
    return {"x": x, "label_scores": rng.random((len(x), len(set(x))))}


quota = Subject(votes(), {"literal": by_quota}, FEW)


@quota.law("distill.quota")
def by_its_quota(case, new):
    """Each label keeps its count, and no row with a commoner label scores it higher than its own
    rows do."""
    require_close("The sorted labels", np.sort(new), np.sort(case.x), 0)
    sizes = pd.Series(new).map(counts(new)).to_numpy()
    for label, score in zip(np.unique(case.x), case.label_scores.T, strict=True):
        passed_over = score[sizes > (new == label).sum()]
        require((passed_over <= score[new == label].min()).all(), "A row was passed over.")


@st.composite
def chances(draw):
    rng, m = draw(generators), draw(st.integers(2, 4))
    cells = rng.integers(4, size=(200, 1))
    P = rng.dirichlet(np.full(m, 3.0), 4)[cells[:, 0]]
    y = (P.cumsum(axis=1) < rng.random((200, 1))).sum(axis=1).astype(float)
    return {"y": y, "P": with_shares(P, y), "cells": cells}


balanced = Subject(chances(), {"literal": balanced_labels}, 10)


@balanced.law("distill.balanced")
def as_expected(case, new):
    """Each class keeps its count. Where cells do not overlap, each has as many rows of a class as
    the chances expect, to within three."""
    require_close("The sorted labels", np.sort(new), np.sort(case.y), 0)
    expected = pd.DataFrame(case.P).groupby(case.cells[:, 0]).sum()
    require_close("A count", pd.crosstab(case.cells[:, 0], new).to_numpy(), expected.to_numpy(), 3)


@st.composite
def visits(draw):
    rng = draw(generators)
    people = rng.permutation(np.arange(12).repeat(rng.integers(1, 6, 12)))
    return {"x": rng.normal(size=12)[people], "k": draw(st.integers(2, 5)), "people": people}


of_people = Subject(visits(), {"literal": neighbour_means}, FEW)


@of_people.law("distill.run-people")
def runs_of_people(case, shared):
    """Where a person has several rows, each run holds k people."""
    require(pd.Series(case.people).groupby(shared).nunique().min() >= case.k, "A run has too few.")


@st.composite
def fits(draw):
    rng, n = draw(generators), draw(st.integers(8, 30))
    X = rng.lognormal(size=(n, draw(st.integers(1, 3))))
    D = np.column_stack([np.ones(n), X, *([2 * X[:, 0]] if draw(st.booleans()) else [])])
    y, reach = rng.uniform(-1, 1, n), draw(st.sampled_from([1.0, 1.5, np.inf]))
    fit = D @ rng.normal(0, draw(st.sampled_from([0.03, 1])), D.shape[1])
    return {"D": D, "y": y, "fit": fit, "limits": (-reach, reach), "ends": (-0.9, 0.9)}


moved = Subject(fits(), {"literal": keep_least_squares}, FEW)


def is_free(case):
    return case.limits[1] == np.inf


@moved.law("distill.least-squares")
def gives_the_fit(case, y):
    """The moved labels keep within the limits, and least squares on them predicts the wanted fit.
    Only limits can prevent that, and then no label moves."""
    require((np.abs(y) <= case.limits[1]).all(), "A label is past a limit.", got=y)
    if is_free(case) or (y != case.y).any():
        require_close("The fit", case.D @ np.linalg.pinv(case.D) @ y, case.fit, CLOSE)


@moved.law("distill.least-move", where=is_free)
def least_move(case, y):
    """Without limits, no other move that gives the fit has a smaller Σ δ² / h²."""
    hat = case.D @ np.linalg.pinv(case.D)
    gradient = (y - case.y) / hat.diagonal() ** 2  # at the least, it lies in the span of D
    require_close("The gradient", hat @ gradient, gradient, CLOSE * np.abs(gradient).max())


@st.composite
def copies(draw):
    X = draw(tables(draw(st.integers(2, 14))))
    some = draw(generators).permutation(len(X))[: draw(st.integers(0, len(X) - 1))]
    return {"new": X, "nominal": [False] * X.shape[1], "copies": some}


replaced = Subject(copies(), {"literal": without_copies}, FEW)


@replaced.law("distill.copies")
def copies_go(case, new):
    """Each copy becomes one of the other rows, and those stay."""
    others = np.delete(case.new, case.copies, axis=0)
    require_close("Another row", np.delete(new, case.copies, axis=0), others, 0)
    require((new[:, None] == others).all(axis=2).any(axis=1).all(), "A copy is left.", got=new)


@st.composite
def frames(draw):
    rng, n = draw(generators), draw(st.integers(60, 80))
    table = pd.DataFrame({"a": rng.normal(size=n), "b": rng.lognormal(size=n)})
    table["c"] = rng.choice([*"xyz"], n)
    table["y"] = table["a"] + (table["c"] == "x") + rng.normal(size=n)
    return {"table": table, "k": draw(st.integers(2, 5)), "seed": draw(seeds)}


def distill(table, k, seed):
    tree = DecisionTreeRegressor(min_samples_leaf=k, random_state=0)
    teacher = make_pipeline(make_column_transformer(("passthrough", ["a", "b"])), tree)
    return maskshap.distill(table, k, target="y", rng=seed, teacher=teacher)


whole = Subject(frames(), {"public": distill}, 4)


@whole.law("distill.shared-values")
def shared_values(case, new):
    """Unless step 7 replaced a row, each released value of a feature stands in k rows or more."""
    for name in "abc":
        require((counts(new[name]) >= case.k).all(), f"A value of {name} is rare.")


@whole.law("distill.coefficients")
def coefficients(case, new):
    """With k rows for each coefficient and room within the target's range, least squares has the
    original's coefficients."""
    before, after = (
        LinearRegression().fit(pd.get_dummies(t[[*"abc"]], drop_first=True), t["y"]).coef_
        for t in (case.table, new)
    )
    require_close("A coefficient", after, before, CLOSE)
