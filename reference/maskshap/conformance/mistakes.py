"""Well-known wrong formulas. An implementation that agrees with one is told which."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from maskshap.conformance.law import Case, agree, tolerance
from maskshap.conformance.lawbook import explaining, measures
from maskshap.conformance.lawbook.shapley import players
from maskshap.conformance.model import Model
from maskshap.formulas.mdav import mdav_groups
from maskshap.formulas.pca import pca
from maskshap.formulas.shapley import shapley_values
from maskshap.formulas.sse import aggregate, sse
from maskshap.formulas.svd import svd
from maskshap.formulas.zscores import z_units

Formula: TypeAlias = Callable[[Case], Any]


def raw_mdav(case: Case) -> Any:
    return aggregate(case.data, mdav_groups(case.data, case.k, np.ones(case.data.shape[1])))


def median_mdav(case: Case) -> Any:
    groups = mdav_groups(case.data, case.k, z_units(case.data))
    return [np.median(case.data[groups == group], axis=0) for group in groups]


def banzhaf(case: Case) -> Any:
    S = np.arange(len(case.worth))
    return np.array(
        [2 * np.mean(case.worth[S | 1 << i] - case.worth) for i in range(players(case.worth))]
    )


def rescaled_banzhaf(case: Case) -> Any:
    return banzhaf(case) / banzhaf(case).sum() * (case.worth[-1] - case.worth[0])


def backwards(case: Case) -> Any:
    return shapley_values(lambda S: case.worth[sum(1 << i for i in S)], players(case.worth))[::-1]


def even_branches(case: Case) -> Any:
    trees = tuple(replace(tree, weight=np.ones(len(tree.weight))) for tree in case.model.trees)
    return explaining.tree_path(case.but(model=Model(trees=trees)))


def pearson(case: Case) -> Any:
    return np.corrcoef(case.a, case.b)[0, 1]


def ordinal_spearman(case: Case) -> Any:
    return np.corrcoef([v.argsort(kind="stable").argsort() for v in (case.a, case.b)])[0, 1]


UNCHANGED: dict[str, Formula] = {"The table came back as it went in.": lambda case: case.data}
PATHS: dict[str, Formula] = {
    "These are tree_path values, which ignore the background.": explaining.tree_path
}

MISTAKES: dict[str, dict[str, Formula]] = {
    "microaggregation": UNCHANGED,
    "mondrian": UNCHANGED,
    "nmf": UNCHANGED,
    "mdav": {
        **UNCHANGED,
        "Distances are in the table's own units. Standardise the columns first.": raw_mdav,
        "These are the groups' medians, not their means.": median_mdav,
    },
    "svd": {
        **UNCHANGED,
        "This is PCA. SVD does not centre the table.": lambda c: pca(c.data, c.k),
    },
    "pca": {
        **UNCHANGED,
        "This is SVD. PCA centres the table first.": lambda c: svd(c.data, c.k),
        "The means were not added back.": lambda c: pca(c.data, c.k) - c.data.mean(axis=0),
    },
    "shapley_values": {
        "These are Banzhaf values. A coalition's weight must depend on its size.": banzhaf,
        "These are Banzhaf values, rescaled to have the right sum.": rescaled_banzhaf,
        "The players are in reverse order. Player 0 is the lowest bit.": backwards,
    },
    "baseline_shap": {
        "These are interventional values. Use the background's mean.": explaining.interventional,
        **PATHS,
    },
    "interventional_shap": {
        "These are baseline values. Average the predictions, not the rows.": explaining.baseline,
        **PATHS,
    },
    "tree_path_shap": {"Both branches count alike. Weigh them by `weight`.": even_branches},
    "sse": {
        "This is Eq. 2 as printed, which is always 0. Square the differences.": lambda c: 0.0,
        "This is a mean over rows, not a sum.": lambda c: sse(c.data, c.groups) / len(c.data),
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
        "This is the correlation of the values, not of their ranks.": pearson,
        "Tied values get different ranks. Give them their average.": ordinal_spearman,
    },
}


def recognise(operation: str, answered: Sequence[tuple[Case, Any]]) -> str:
    """The mistake that gives most of these failing answers, or "". Ties may spoil the rest."""
    for cause, formula in MISTAKES.get(operation, {}).items():
        with np.errstate(all="ignore"):
            matches = sum(agree(formula(case), got, tolerance(got)) for case, got in answered)
        if 2 * matches > len(answered):
            return cause
    return ""
