"""Each failure of a peer, shown again by a direct call that involves neither suite nor adapter."""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from validation.rscript import find_rscript

WRONG, OTHER, REFUSED = "wrong answer", "another convention", "error on valid input"

rscript = cache(find_rscript)


@dataclass(frozen=True, eq=False)
class Finding:
    """`covers` has the ids of the cases and optional laws that it explains, with * for any text."""

    kind: str
    covers: tuple[str, ...]
    example: str
    by_hand: list[float]
    call: Callable[[], Any]
    why: str


def r_value(expression: str) -> Any:
    code = f"suppressMessages(library(sdcMicro)); cat(jsonlite::toJSON({expression}, digits = NA))"
    return json.loads(subprocess.check_output([str(rscript()), "-e", code]))


def sdcmicro(table: str, k: int, column: str = "x") -> Any:
    return r_value(f"microaggregation({table}, method = 'mdav', aggr = {k})$mx${column}")


ONE_COLUMN = Finding(
    OTHER,
    ("mdav/five-rows", "mdav/remainder", "mdav/one-column"),
    "one column 0, 1, 2, 8, 9; k = 2",
    [1, 1, 1, 8.5, 8.5],
    lambda: sdcmicro("data.frame(x = c(0, 1, 2, 8, 9))", 2),
    "Given one column, it runs `mafast` in place of MDAV, and cuts the sorted values into runs "
    "of k. That is still a microaggregation, with a larger loss.",
)
SENTINEL = Finding(
    WRONG,
    ("mdav/minus-999",),
    "x = −999, 1, −991, 5 and y = 0, 8, 2, 10; k = 2; masked x",
    [-995, 3, -995, 3],
    lambda: sdcmicro("data.frame(x = c(-999, 1, -991, 5), y = c(0, 8, 2, 10))", 2),
    "It marks missing cells with −999, so a real −999 is left out of its group's mean.",
)
RAW_SQUARES = Finding(
    WRONG,
    ("mdav/offset", "mdav.offset"),
    "x = 9, 8, 5, 4 and y = 1, 4, 3, 2, all plus 1e9; k = 2; masked y, less 1e9",
    [1.5, 3.5, 3.5, 1.5],
    lambda: np.subtract(
        sdcmicro("data.frame(x = c(9, 8, 5, 4), y = c(1, 4, 3, 2)) + 1e9", 2, "y"), 1e9
    ),
    "It takes a variance as the mean square less the squared mean, which cancels.",
)


def shap_stump(x: list[float], y: list[float], row: float) -> Any:
    """A real sklearn tree, fitted to two rows that are also the background."""
    import shap
    from sklearn.tree import DecisionTreeRegressor

    X = np.array(x)[:, None]
    explainer = shap.TreeExplainer(DecisionTreeRegressor().fit(X, y), X)
    return explainer.shap_values(np.array([[row]]), check_additivity=False)


def shap_sum(explainer: str, row: list[float], background: list[float]) -> Any:
    """The model is the sum of the features."""
    import shap

    made = getattr(shap, explainer)(lambda X: X.sum(axis=1), np.array([background]))
    return made(np.array([row]), silent=True).values


FLOAT32_THRESHOLD = Finding(
    WRONG,
    ("interventional_shap/float32-threshold",),
    "a tree fitted to x = 0.2, 0.4 and y = 1000, 1001; explain 0.3, for which it predicts 1001",
    [0.5],
    lambda: shap_stump([0.2, 0.4], [1000, 1001], 0.3),
    "The threshold is rounded to float32, so the row takes the other branch.",
)
FLOAT32_LEAVES = Finding(
    WRONG,
    ("interventional_shap/large-leaves",),
    "a tree fitted to x = 0, 1 and y = 1e9, 1e9 + 1000; explain 1",
    [500],
    lambda: shap_stump([0, 1], [1e9, 1e9 + 1000], 1),
    "Leaf values are rounded to float32.",
)


def close_values(explainer: str) -> Finding:
    return Finding(
        WRONG,
        ("interventional_shap/close-values",),
        "f = x₀ + x₁; explain (1e6 + 5, 1) against (1e6, 0)",
        [5, 1],
        lambda: shap_sum(explainer, [1e6 + 5, 1], [1e6, 0]),
        "A feature that is close to the background, as `np.isclose` judges, counts as unchanged.",
    )


TEN_FEATURES = Finding(
    OTHER,
    ("interventional_shap/eleven-features",),
    "f = the sum of 11 features; explain ones against zeros; the least and the largest value",
    [1, 1],
    lambda: np.sort(shap_sum("KernelExplainer", [1] * 11, [0] * 11)[0])[[0, -1]],
    "Its documented default keeps 10 features, and the result is then no Shapley value. "
    "Pass `l1_reg=False`.",
)


def default_pca_error() -> float:
    from sklearn.decomposition import PCA

    line = np.arange(20.0)[:, None] * [1, 2] + 1e9
    pca = PCA(1).fit(line)
    return float(np.abs(pca.inverse_transform(pca.transform(line)) - line).max().round(3))


COVARIANCE_SOLVER = Finding(
    WRONG,
    ("pca.offset",),
    "20 rows (i, 2i) on a line, plus 1e9; k = 1; the largest error",
    [0],
    default_pca_error,
    'For a tall table the default solver squares before it centres. Pass `svd_solver="full"`.',
)


def anonypy_sizes() -> list[int]:
    import pandas as pd
    from anonypy.mondrian import Mondrian

    return [len(rows) for rows in Mondrian(pd.DataFrame({"x": [1, 7, 7, 7]}), ["x"]).partition(2)]


STRICT_CUTS = Finding(
    OTHER,
    ("mondrian.ties",),
    "x = 1, 7, 7, 7; k = 2; the groups' sizes",
    [2, 2],
    anonypy_sizes,
    "It never parts equal values, so a group can have 2k rows or more.",
)


def anonypy_partner() -> list[int]:
    import pandas as pd
    from anonypy.mondrian import Mondrian

    frame = pd.DataFrame({"x": [6, 0, 3, 4, 2, 5, 1], "c": 0, "z": [6, 4, 3, 0, 5, 1, 2]})
    return next(sorted(rows) for rows in Mondrian(frame, [*frame]).partition(2) if 0 in rows)


CONSTANT_IN_BETWEEN = Finding(
    WRONG,
    ("mondrian/hard-constant-column",),
    "x = 6, 0, 3, 4, 2, 5, 1, c = 0 and z = 6, 4, 3, 0, 5, 1, 2; k = 2; row 0's group, after a "
    "first cut along x",
    [0, 2],
    anonypy_partner,
    "A constant column's width is 0/0. That NaN upsets the sort, so a narrower column is cut.",
)


def anonypyx_groups(**columns: list[float]) -> Any:
    import pandas as pd
    from anonypyx.microaggregation import MDAVGeneric

    return MDAVGeneric(pd.DataFrame(columns, dtype=float), list(columns)).partition(2)


FIRST_ROW = Finding(
    WRONG,
    ("mdav/seeded-*", *(f"mdav/{name}" for name in ("five-rows", "remainder", "ordinary", "grid")),
     *(f"mdav/{name}" for name in ("constant-column", "offset", "one-column", "units"))),
    "x = 0, 1, 2, 8, 9; k = 2; the rows of the first group",
    [3, 4],
    lambda: sorted(anonypyx_groups(x=[0, 1, 2, 8, 9])[0]),
    "With no categorical column, the Hamming distance that it adds is NaN. So it takes the first "
    "row for the farthest from the centroid.",
)  # fmt: skip
ZERO_DEVIATION = Finding(
    REFUSED,
    ("mdav/zero-column", "mdav/all-identical"),
    "x = 0, 1, 2, 3, 8, 9 and y = 0; k = 2; the number of groups",
    [3],
    lambda: len(anonypyx_groups(x=[0, 1, 2, 3, 8, 9], y=[0] * 6)),
    "It divides a constant column by its deviation of 0.",
)


def shapiq_value(x: list[float], y: list[float], row: float) -> Any:
    import shapiq
    from sklearn.tree import DecisionTreeRegressor

    tree = DecisionTreeRegressor().fit(np.array(x)[:, None], y)
    return shapiq.TreeExplainer(tree, max_order=1, index="SV").explain(np.array([row]))[(0,)]


NAN_GOES_RIGHT = Finding(
    WRONG,
    ("tree_path_shap/missing-goes-left",),
    "a tree fitted to x = 0, 0, NaN, 8 and y = 0, 0, 0, 4; explain NaN, for which it predicts 0",
    [-1],
    lambda: shapiq_value([0, 0, np.nan, 8], [0, 0, 0, 4], np.nan),
    "It asks only whether x is at most the threshold, so NaN always goes right.",
)
NO_SPLIT = Finding(
    REFUSED,
    ("tree_path_shap/no-split",),
    "a tree fitted to x = 0, 1 and y = 7, 7; explain 0",
    [0],
    lambda: shapiq_value([0, 1], [7, 7], 0),
    "It does not take a tree that is one leaf.",
)
