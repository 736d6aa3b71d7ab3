"""Smaller and plainer versions of a case, for the runner to try."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from maskshap.conformance import wire
from maskshap.conformance.law import Case
from maskshap.conformance.model import CaseModel, Monomial, features_read, parts, pruned
from maskshap.conformance.shared.columns import ranks
from maskshap.formulas.arrays import Rows

MOST_NUMBERS = 2000  # a larger case is shown as it is: it fails for its size, and shrinks slowly
NOT_BY_RECORD = ("background", "worth", "scales")


def numbers_in(case: Case) -> int:
    model = case.inputs.get("model", CaseModel())
    in_model = sum(1 + len(t.features) for t in model.terms) + sum(
        7 * len(t.left) for t in model.trees
    )
    return int(sum(array.size for array in arrays_of(case).values()) + in_model)


def size(case: Case) -> tuple[int, int, int]:
    """Fewer numbers first, then a smaller k, then fewer digits."""
    count = numbers_in(case)
    digits = len(wire.dumps(case.inputs)) if count <= MOST_NUMBERS else 0
    return count, case.inputs.get("k", 0), digits


def smaller(case: Case) -> list[Case]:
    """The cases that are one move away and smaller, from the smallest up."""
    if numbers_in(case) > MOST_NUMBERS:
        return []
    moves = (fewer_rows, fewer_columns, smaller_k, fewer_players, smaller_model, rounder)
    sizes, limit = {other: size(other) for move in moves for other in move(case)}, size(case)
    return sorted((other for other in sizes if sizes[other] < limit), key=sizes.__getitem__)


def arrays_of(case: Case) -> dict[str, Any]:
    return {name: value for name, value in case.inputs.items() if isinstance(value, np.ndarray)}


def subsets(n: int) -> Iterator[Rows]:
    """What is left of n places when a half, a quarter or an eighth is cut, or one of the first."""
    everything = np.arange(n)
    cuts = [cut for count in (2, 4, 8) for cut in np.array_split(everything, count)]
    cuts += [everything[::2], everything[1::2], *everything[:16, None]]
    for cut in dict.fromkeys(tuple(cut) for cut in cuts if 0 < len(cut) < n):
        yield np.delete(everything, cut)


def fewer_rows(case: Case) -> Iterator[Case]:
    """The arrays of a case hold the same records, row for row, but for NOT_BY_RECORD."""
    arrays = arrays_of(case)
    together = [name for name in arrays if name not in NOT_BY_RECORD]
    for names in (together, arrays.keys() & {"background"}):
        for rows in subsets(min((len(arrays[name]) for name in names), default=0)):
            kept = {name: arrays[name][rows] for name in names}
            if "groups" in kept:
                kept["groups"] = ranks(kept["groups"])
            yield case.but(**kept)


def fewer_columns(case: Case) -> Iterator[Case]:
    tables = {name: array for name, array in arrays_of(case).items() if array.ndim == 2}
    width = min((table.shape[1] for table in tables.values()), default=0)
    for j in range(width if width > 1 else 0):
        narrow = {name: np.delete(table, j, axis=1) for name, table in tables.items()}
        if "scales" in case.inputs:
            narrow["scales"] = np.delete(case.scales, j)
        if "model" not in case.inputs:
            yield case.but(**narrow)
        elif j not in features_read(case.model):
            yield case.but(**narrow, model=without_column(case.model, j))


def without_column(model: CaseModel, j: int) -> CaseModel:
    return CaseModel(
        tuple(Monomial(t.coefficient, t.features - (t.features > j)) for t in model.terms),
        tuple(replace(t, feature=t.feature - (t.feature > j)) for t in model.trees),
    )


def smaller_k(case: Case) -> Iterator[Case]:
    for k in range(1, case.inputs.get("k", 0)):
        yield case.but(k=k)


def fewer_players(case: Case) -> Iterator[Case]:
    if len(case.inputs.get("worth", ())) > 2:
        S = np.arange(len(case.worth))
        for i in range(len(S).bit_length() - 1):
            yield case.but(worth=case.worth[S & 1 << i == 0])
            yield case.but(worth=case.worth[S & 1 << i != 0] - case.worth[1 << i])
        for coalition in np.flatnonzero(case.worth)[:16]:
            yield case.but(worth=np.where(coalition == S, 0, case.worth))


def smaller_model(case: Case) -> Iterator[Case]:
    if "model" not in case.inputs:
        return
    terms, trees = case.model.terms, case.model.trees
    models = parts(case.model)
    models += [CaseModel(tuple(terms[i] for i in kept), trees) for kept in subsets(len(terms))]
    models += [CaseModel(terms, tuple(trees[i] for i in kept)) for kept in subsets(len(trees))]
    for i, tree in enumerate(trees):
        for node in np.flatnonzero(tree.left != -1)[:16]:
            for simpler in (pruned(tree, cut=node), pruned(tree, cut=-1, node=node)):
                models.append(CaseModel(terms, (*trees[:i], simpler, *trees[i + 1 :])))
    for model in models:
        yield case.but(model=model)


def rounder(case: Case) -> Iterator[Case]:
    if any(tree.categories for tree in case.inputs.get("model", CaseModel()).trees):
        return  # other codes may be ones that no tree has seen
    for name, value in arrays_of(case).items():
        if value.dtype.kind == "f":
            for plainer in (np.apply_along_axis(ranks, 0, value), value.round(), value.round(1)):
                yield case.but(**{name: plainer + 0.0})  # the sum turns −0.0 into 0.0
