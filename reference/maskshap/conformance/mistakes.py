"""Well-known wrong formulas. One is named as a cause only if it reproduces the wrong answer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from maskshap.conformance.law import FLOAT32, Case, Level, agree
from maskshap.conformance.lawbook import explaining, measures, shapley
from maskshap.conformance.model import Model, class_axis
from maskshap.conformance.operations import Operation
from maskshap.conformance.ruling import Ruling, rule
from maskshap.conformance.shrink import numbers_in
from maskshap.conformance.tree import Tree, child_of, from_the_root, pruned
from maskshap.formulas.mdav import mdav_groups
from maskshap.formulas.pca import pca
from maskshap.formulas.spearman import spearman
from maskshap.formulas.sse import aggregate, sse
from maskshap.formulas.svd import svd
from maskshap.formulas.zscores import z_units

Formula: TypeAlias = Callable[[Case], Any]

MOST_NUMBERS = 20_000  # of a case on which the wrong formulas are tried
WITNESSES = 8  # other cases that failed, and as many that passed


def cause_of(op: Operation, shown: Ruling, others: Sequence[Ruling]) -> str:
    """The mistake that gives the wrong answer shown, and the law's other answers too; or "".

    On a case shrunk to a few numbers, unrelated mistakes agree by chance. So three in four of the
    other cases must fit as well. Ties may spoil the rest.
    """
    if not shown.broken or not shown.answered or shown.law.level is Level.REFUSAL:
        return ""
    if shown.broken.cause:
        return shown.broken.cause  # a check names one only after the same kind of test
    answered = [ruling for ruling in others if ruling.answered]
    failed, passed = [r for r in answered if r.broken], [r for r in answered if not r.broken]
    if only_float32(op, [shown, *failed]):
        return "The answer is right to float32's precision. If that is meant, declare float32."
    if numbers_in(shown.case) > MOST_NUMBERS:
        return ""
    for cause, formula in MISTAKES.get(op.name, {}).items():
        outputs = answers_of(formula, op, shown)
        if fits(outputs, op, shown) and rule(shown.law, shown.calls, outputs).broken:
            samples = (sample(failed), sample(passed))
            fitting = [[fits(answers_of(formula, op, r), op, r) for r in some] for some in samples]
            if all(4 * sum(some) >= 3 * len(some) for some in fitting):
                return cause
    return ""


def sample(rulings: list[Ruling]) -> list[Ruling]:
    small = [ruling for ruling in rulings if numbers_in(ruling.case) <= MOST_NUMBERS]
    return small[:: 1 + len(small) // WITNESSES]


def answers_of(formula: Formula, op: Operation, ruling: Ruling) -> list[Any]:
    with np.errstate(all="ignore"):
        return [op.read(call, formula(call)) for call in ruling.calls]


def fits(outputs: list[Any], op: Operation, ruling: Ruling) -> bool:
    return all(
        isinstance(made, np.ndarray) and agree(got, made, op.output.tolerance(call, made))
        for call, made, got in zip(ruling.calls, outputs, ruling.outputs, strict=True)
    )


def only_float32(op: Operation, failed: list[Ruling]) -> bool:
    """Whether the wrong answers are float32 numbers, and the law holds at that precision."""
    cells = np.concatenate([output.ravel() for ruling in failed for output in ruling.outputs])
    with np.errstate(all="ignore"):
        # Numbers such as 0 and 0.5 are float32 numbers by chance.
        if not agree(cells, cells.astype(np.float32), 0) or agree(cells, cells.round(4), 0):
            return False
    return not any(
        rule(r.law, [op.at(FLOAT32, call) for call in r.calls], r.outputs).broken for r in failed
    )


def mdav_in(units: Callable[[Any], Any]) -> Formula:
    return lambda c: aggregate(c.data, mdav_groups(c.data, c.k, units(c.data)))


def ranges(data: Any) -> Any:
    return np.where(np.ptp(data, axis=0) > 0, np.ptp(data, axis=0), np.inf)


def one_pass_deviations(data: Any) -> Any:
    variances = np.abs((data**2).mean(axis=0) - data.mean(axis=0) ** 2)
    return np.where(np.ptp(data, axis=0) * variances > 0, np.sqrt(variances), 1)


def one_pass_pca(case: Case) -> Any:
    X, means = case.data, case.data.mean(axis=0)
    directions = np.linalg.eigh(X.T @ X / len(X) - np.outer(means, means))[1][:, -case.k :]
    return means + (X - means) @ directions @ directions.T


def one_pass_sse(case: Case) -> Any:
    return (case.data**2).sum() - (aggregate(case.data, case.groups) ** 2).sum()


def median_mdav(case: Case) -> Any:
    groups = mdav_groups(case.data, case.k, z_units(case.data))
    medians = [np.median(case.data[groups == group], axis=0) for group in range(groups.max() + 1)]
    return np.array(medians)[groups]


def eq_1(case: Case) -> Any:
    return shapley.by_places(case.worth)


def banzhaf(case: Case) -> Any:
    S, players = np.arange(len(case.worth)), range(shapley.players(case.worth))
    return np.array([2 * np.mean(case.worth[S | 1 << i] - case.worth) for i in players])


def rescaled_banzhaf(case: Case) -> Any:
    return banzhaf(case) / (banzhaf(case).sum() or 1) * (case.worth[-1] - case.worth[0])


def with_trees(right: Formula, change: Callable[[Tree], dict[str, Any]]) -> Formula:
    def formula(case: Case) -> Any:
        trees = tuple(replace(tree, **change(tree)) for tree in case.model.trees)
        return right(case.but(model=Model(case.model.terms, trees)))

    return formula


def misread_trees(right: Formula) -> Iterator[tuple[str, Formula]]:
    changes: dict[str, Callable[[Tree], dict[str, Any]]] = {
        "A row that equals a threshold goes right. It must go left.": lambda t: {
            "threshold": np.nextafter(t.threshold, -np.inf)
        },
        "A threshold is rounded to float32, so a row takes the wrong branch.": lambda t: {
            "threshold": t.threshold.astype(np.float32).astype(float)
        },
        "Leaf values are rounded to float32.": lambda t: {
            "value": t.value.astype(np.float32).astype(float)
        },
        "NaN always goes right. It must follow `missing_left`.": lambda t: {
            "missing_left": np.zeros_like(t.missing_left)
        },
        "NaN always goes left. It must follow `missing_left`.": lambda t: {
            "missing_left": np.ones_like(t.missing_left)
        },
        "A split on categories is read as a split on its threshold.": lambda t: {"categories": ()},
    }
    for cause, change in changes.items():
        yield cause, with_trees(right, change)


def paths_alone(case: Case) -> Any:
    return None if case.model.terms else explaining.tree_path(case)


def along_the_path(case: Case) -> Any:
    phi = np.zeros((*case.data.shape, *class_axis(case.model)))
    for tree in (pruned(tree, cut=-1) for tree in case.model.trees):  # for the inner nodes' means
        reached = np.zeros(len(case.data), dtype=np.intp)
        for node in (node for node in from_the_root(tree) if tree.left[node] != -1):
            rows = np.flatnonzero(reached == node)
            reached[rows] = child_of(tree, node, case.data[rows])
            phi[rows, tree.feature[node]] += tree.value[reached[rows]] - tree.value[node]
    return phi


def close_as_equal(case: Case) -> Any:
    close = np.isclose(case.data[:, None], case.background).all(axis=1)
    return explaining.interventional(case.but(data=np.where(close, case.background[0], case.data)))


def pearson(a: Any, b: Any) -> Any:
    return np.corrcoef(a, b)[0, 1]


def ordinal_ranks(values: Any) -> Any:
    return values.argsort(kind="stable").argsort()


def rounded(right: Formula) -> dict[str, Formula]:
    def to(decimals: int) -> Formula:
        return lambda case: np.round(right(case), decimals)

    return {f"The answer is rounded to {n} decimals. Write 15 digits.": to(n) for n in (2, 3, 4)}


CANCELS = "Digits cancel far from 0. Subtract the mean before you square."
UNCHANGED: dict[str, Formula] = {"The table came back as it went in.": lambda case: case.data}
PATHS: dict[str, Formula] = {
    "These are tree_path values, which ignore the background.": paths_alone
}

MISTAKES: dict[str, dict[str, Formula]] = {
    "microaggregation": UNCHANGED,
    "mondrian": UNCHANGED,
    "mixed_mdav": UNCHANGED,
    "pram": UNCHANGED,
    "rank_swap": UNCHANGED,
    "nmf": UNCHANGED,
    "mdav": {
        **UNCHANGED,
        "Distances are in the table's own units. Standardise the columns first.": mdav_in(
            lambda data: np.ones(data.shape[1])
        ),
        "The columns are scaled by their range, not by their deviation.": mdav_in(ranges),
        "These are the groups' medians, not their means.": median_mdav,
        CANCELS: mdav_in(one_pass_deviations),
        **rounded(mdav_in(z_units)),
    },
    "svd": {
        **UNCHANGED,
        "This is PCA. SVD does not centre the table.": lambda c: pca(c.data, c.k),
        **rounded(lambda c: svd(c.data, c.k)),
    },
    "pca": {
        **UNCHANGED,
        "This is SVD. PCA centres the table first.": lambda c: svd(c.data, c.k),
        "The means were not added back.": lambda c: pca(c.data, c.k) - c.data.mean(axis=0),
        CANCELS: one_pass_pca,
        **rounded(lambda c: pca(c.data, c.k)),
    },
    "shapley_values": {
        "These are Banzhaf values. A coalition's weight must depend on its size.": banzhaf,
        "These are Banzhaf values, rescaled to have the right sum.": rescaled_banzhaf,
        "The players are in reverse order. Player 0 is the lowest bit.": lambda c: eq_1(c)[::-1],
        "The worth of the empty coalition is taken to be 0.": lambda c: shapley.by_places(
            np.r_[0, c.worth[1:]]
        ),
        **rounded(eq_1),
    },
    "baseline_shap": {
        "These are interventional values. Use the background's mean.": explaining.interventional,
        **PATHS,
        **dict(misread_trees(explaining.baseline)),
        **rounded(explaining.baseline),
    },
    "interventional_shap": {
        "These are baseline values. Average the predictions, not the rows.": explaining.baseline,
        **PATHS,
        "Only the first 100 rows of the background are used.": lambda c: explaining.interventional(
            c.but(background=c.background[:100])
        ),
        "A value that is close to the background's is taken as unchanged.": close_as_equal,
        **dict(misread_trees(explaining.interventional)),
        **rounded(explaining.interventional),
    },
    "tree_path_shap": {
        "Each split gets the change along the row's own path. That is one order, not all.": (
            along_the_path
        ),
        "Both branches count alike. Weigh them by `weight`.": with_trees(
            explaining.tree_path, lambda tree: {"weight": np.ones(len(tree.weight))}
        ),
        **dict(misread_trees(explaining.tree_path)),
        **rounded(explaining.tree_path),
    },
    "sse": {
        "This is Eq. 2 as printed, which is always 0. Square the differences.": lambda c: 0.0,
        "This is a mean over rows, not a sum.": lambda c: sse(c.data, c.groups) / len(c.data),
        CANCELS: one_pass_sse,
    },
    "distortion_rate": {
        "This is a count, not a share.": lambda c: measures.moved_share(c) * len(c.masked),
        "This is a percentage, not a share.": lambda c: measures.moved_share(c) * 100,
    },
    "irregularity": {
        "The distortion rate is missing.": measures.ratios,
        "The ratios are upside down. Divide the original by the masked.": lambda c: (
            measures.moved_share(c) + (c.masked / c.original).sum()
        ),
    },
    "spearman": {
        "This is the correlation of the values, not of their ranks.": lambda c: pearson(c.a, c.b),
        "Tied values get different ranks. Give them their average.": lambda c: pearson(
            ordinal_ranks(c.a), ordinal_ranks(c.b)
        ),
        "A constant vector gets a correlation of 0. It has none.": lambda c: np.nan_to_num(
            spearman(c.a, c.b)
        ),
        **rounded(lambda c: spearman(c.a, c.b)),
    },
}
