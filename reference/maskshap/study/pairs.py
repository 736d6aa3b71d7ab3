"""Which of a model's strongest interactions each masking keeps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from maskshap.formulas.importance import importances
from maskshap.measures.pairs import compare_pairs
from maskshap.study.learning import Evaluation

SEARCHED_ROWS = 150  # test rows whose interactions in the unmasked model are measured
COMPARED_ROWS = 30  # of those; a row's pairs cost about three times its values
PAIRS = 5  # that a study keeps for each model
PAIRS_IN_TRIAL = 2 * PAIRS  # the order of the pairs differs a little from repeat to repeat
CLEAR_LOSS = 0.25  # of a pair's values, beyond what the bootstrap loses


class PairInTrial(TypedDict):
    model: str
    first: str
    second: str
    share: float
    kept: float


@dataclass(frozen=True)
class KeptPair:
    """What a setting keeps of the interaction of two features in one model, over the repeats.

    `kept` is the share of the pair's unmasked interaction values that comes back: 1 if all, and 0
    if the masked model has no such interaction. The pair is `lost` if that is well below the
    bootstrap's, and if the setting's best repeat is below the bootstrap's worst.
    """

    setting: str
    model: str
    first: str
    second: str
    share: float  # the pair's strength, over all features' importance, where pairs are strongest
    kept: float
    bootstrap: float  # what retraining on a bootstrap keeps
    lost: bool


def with_strongest_rows(unmasked: Evaluation) -> Evaluation:
    """Keep the interactions of only those rows in which they are largest, or of none if all are 0.

    The masked models are asked for these rows alone. A few random rows would often miss an
    interaction that only shows in a corner of the table.
    """
    matrices, rows = unmasked.interactions, unmasked.pair_rows
    if matrices is None or rows is None or not len(compare_pairs(matrices, matrices).features):
        return replace(unmasked, pair_rows=None, interactions=None)
    first, second = np.triu_indices(matrices.shape[1], 1)
    sizes = np.abs(matrices[:, first, second]).sum(axis=(1, 2))
    strongest = np.argsort(-sizes, kind="stable")[:COMPARED_ROWS]
    return replace(unmasked, pair_rows=rows[strongest], interactions=matrices[strongest])


def strongest_pairs(model: str, before: Evaluation, after: Evaluation) -> list[PairInTrial]:
    """The pairs that interact most in the unmasked model, and how much of each is in the other."""
    if before.interactions is None or after.interactions is None:
        return []
    drift = compare_pairs(before.interactions, after.interactions)
    names = before.explanation.feature_names
    total = importances(before.interactions.sum(axis=2)).sum()
    pairs = zip(drift.features[:PAIRS_IN_TRIAL], drift.strength, drift.kept, strict=False)
    return [
        PairInTrial(model=model, first=names[i], second=names[j], share=size / total, kept=kept)
        for (i, j), size, kept in pairs
    ]


def kept_pairs(found: Sequence[dict[str, Any]]) -> Iterator[KeptPair]:
    """Sum up the trials' pairs, each of which also names its setting. The strongest come first."""
    if not found:
        return
    for model, own in pd.DataFrame(found).groupby("model", sort=False):
        by_pair = own.groupby(["setting", "first", "second"], sort=False)
        table = by_pair.agg(
            share=("share", "mean"),
            total=("share", "sum"),
            kept=("kept", "mean"),
            least=("kept", "min"),
            most=("kept", "max"),
        )
        if "bootstrap" not in table.index:
            continue
        floors = pd.DataFrame(table.loc["bootstrap"]).nlargest(PAIRS, "total")
        both = table.reset_index().merge(floors, on=["first", "second"], suffixes=("", "_floor"))
        for row in both.sort_values("total_floor", ascending=False, kind="stable").to_dict(
            "records"
        ):
            lost = row["kept_floor"] - row["kept"] > CLEAR_LOSS and row["most"] < row["least_floor"]
            names = row["setting"], str(model), row["first"], row["second"]
            yield KeptPair(*names, row["share_floor"], row["kept"], row["kept_floor"], lost)
