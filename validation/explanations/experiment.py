"""Fit on treated rows of Adult, explain untouched test rows, and compare with the untreated fit."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import maskshap
from maskshap.checks import Floats
from maskshap.maskings.apply import apply_masking
from maskshap.maskings.registry import one_setting
from maskshap.models import exact_predictor, make_model
from maskshap.table.coded import CodedTable
from validation.datasets import ADULT, fetch

SIZES = (500, 1500, 5000, 15_000, 30_000)
TEST_ROWS = 1000
MODELS = ("linear", "forest", "tree")
TREATMENTS = ("bootstrap", "mdav:5", "mdav:20", "gaussian:0.5+pram:0.8", "shuffled")


def adult() -> tuple[CodedTable, Floats]:
    """The 14 features, in which "?" is a label, and whether the income is above 50,000."""
    frame = pd.read_csv(fetch(ADULT), header=None, skipinitialspace=True).add_prefix("c")
    is_high = frame.pop("c14") == ">50K"
    return CodedTable.of(frame, find_person=False), np.asarray(is_high, float)


def treated(name: str, table: CodedTable, y: Floats, seed: int) -> tuple[Floats, Floats]:
    """The rows to fit on. A masking changes the features, and leaves the target as it is."""
    rng = np.random.default_rng(seed)
    if name == "bootstrap":
        rows = rng.integers(len(y), size=len(y))
        return table.values[rows], y[rows]
    if name == "shuffled":
        return table.values, rng.permutation(y)
    return apply_masking(table, one_setting(name), rng=rng, safe=False).values, y


def reason_agreement(before: Any, after: Any) -> dict[str, float]:
    """The share of rows with the very same reason, and the mean overlap of the two reasons.

    The overlap is the features in both over those in either. Two empty reasons overlap fully.
    """
    both, either = (before & after).sum(axis=1), (before | after).sum(axis=1)
    overlap = np.divide(both, either, out=np.ones(len(both)), where=either > 0)
    return {"same reason": float((both == either).mean()), "overlap": float(overlap.mean())}


def trial(train: CodedTable, y: Floats, test: Floats, seed: int) -> Iterator[dict[str, Any]]:
    """A row of results for each treatment and model."""
    categories = [j for j, column in enumerate(train.columns) if column.is_nominal]

    def fitted(name: str, X: Floats, target: Floats) -> tuple[Any, maskshap.Explanation]:
        model = make_model(name, classify=True, seed=seed, categories=categories).fit(X, target)
        return model, maskshap.explain(exact_predictor(model), test, background=X)

    untreated = {name: fitted(name, train.values, y) for name in MODELS}
    for treatment in TREATMENTS:
        rows = treated(treatment, train, y, seed)
        for name, (first, before) in untreated.items():
            model, after = fitted(name, *rows)
            found = {"ρ": maskshap.compare(before, after).mean_spearman}
            if name == "tree":
                reasons = [maskshap.sufficient_reason(tree, test) for tree in (first, model)]
                found["same class"] = (first.predict(test) == model.predict(test)).mean()
                found |= reason_agreement(*reasons)
                found["size before"], found["size"] = (r.sum(axis=1).mean() for r in reasons)
            yield {"rows": len(y), "treatment": treatment, "model": name, "seed": seed} | found


def run(table: CodedTable, y: Floats, sizes: tuple[int, ...], repeats: int) -> pd.DataFrame:
    """In a repeat, all sizes have the same test rows, and each file holds the smaller ones."""
    results: list[dict[str, Any]] = []
    for seed in range(repeats):
        test, rest = np.split(np.random.default_rng(seed).permutation(len(y)), [TEST_ROWS])
        for size in sizes:
            results += trial(table.take(rest[:size]), y[rest[:size]], table.values[test], seed)
    return pd.DataFrame(results)
