"""An attacker who knows the method, and runs it to learn what each record does to a release.

The attacker holds a pool of whole records, half of which are in the table. They mask many random
halves of the pool themselves, and read the same clues off each of these *shadow* releases and off
the real one. This is the shadow-model attack of the literature on membership inference.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

from maskshap.checks import Floats
from maskshap.formulas.extras.gaps import filled
from maskshap.formulas.extras.made_up_rows import scores
from maskshap.maskings.teacher import default_teacher
from maskshap.table import coding
from maskshap.table.column import Column
from maskshap.table.describe import holds_classes

CLUES = ("nearest row", "teacher", "least squares", "means", "tail")
OUTLIERS = 0.05  # of the pool, farthest from its centre
K = 5


def attack(
    pool: pd.DataFrame,
    columns: Sequence[Column],
    mask: Callable[[pd.DataFrame], pd.DataFrame],
    pairs: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """2·AUC − 1 for each pair of releases, attacker and group of records. The target comes last.

    A pair is the two halves of one cut, so each record is a member of exactly one of them. Each
    pair is the real one in turn, and the other pairs are its shadows.
    """
    X = coding.encode(pool, columns)
    halves = np.array([rng.permutation(len(X)) % 2 == 0 for _ in range(pairs)])

    def clues_of(members: NDArray[np.bool_]) -> Floats:
        return clues(X, coding.encode(mask(pool[members]), columns), columns)

    one, other = (np.array([clues_of(half) for half in side]) for side in (halves, ~halves))
    inside = np.where(halves[..., None], one, other)  # by pair, record and clue
    outside = np.where(halves[..., None], other, one)
    farthest = np.argsort(-np.linalg.norm(_points(X, X, columns)[0], axis=1), stable=True)
    sizes = {"all": len(X), "outliers": round(OUTLIERS * len(X)), "the farthest": 1}
    groups = {group: farthest[:size] for group, size in sizes.items()}
    rows = []
    for pair in range(pairs):
        shadows = [np.delete(side, pair, axis=0) for side in (inside, outside)]
        members, outsiders = (_verdicts(side[pair], *shadows) for side in (inside, outside))
        rows += [
            {"repeat": pair, "records": group, "attacker": name}
            | {"advantage": _advantage(members[name][records], outsiders[name][records])}
            for name in members
            for group, records in groups.items()
        ]
    return pd.DataFrame(rows)


def clues(X: Floats, released: Floats, columns: Sequence[Column]) -> Floats:
    """For each record of the pool X, a number for each of `CLUES`. A larger one says "member"."""
    Z, R = _points(X, released, columns)
    quantities = np.where([column.is_nominal for column in columns], 0, _z_scores(X, X))
    shown = _z_scores(released, X)
    extreme = np.abs(quantities).argmax(axis=1)  # each record's most unusual column
    is_high = quantities[np.arange(len(X)), extreme] > 0
    return np.column_stack(
        [
            -np.log(cdist(Z, R).min(axis=1) + 0.01),  # an exact match stays finite
            _teachers_fit(X, released, columns),
            _least_squares_fit(X, released, columns),
            Z @ R.mean(axis=0),
            np.where(is_high, shown.max(axis=0)[extreme], -shown.min(axis=0)[extreme]),
        ]
    )


def _teachers_fit(X: Floats, released: Floats, columns: Sequence[Column]) -> Floats:
    """How well our own teacher, trained on the release, predicts each record's target."""
    classify, y = holds_classes(columns[-1], len(X)), X[:, -1]
    if np.ptp(released[:, -1]) == 0:  # MDAV can lose a rare class
        return np.asarray(-np.abs(y - released[0, -1]))
    nominal = [column.is_nominal for column in columns[:-1]]
    model = default_teacher(nominal, K, len(released), classify=classify, seed=0)
    model.fit(released[:, :-1], released[:, -1])
    if not classify:
        return np.asarray(-np.abs(y - model.predict(X[:, :-1])))
    chances = model.predict_proba(X[:, :-1])
    return np.asarray((chances * (y[:, None] == model.classes_)).sum(axis=1) - 1)


def _least_squares_fit(X: Floats, released: Floats, columns: Sequence[Column]) -> Floats:
    Z, R = (
        np.column_stack([np.ones(len(points)), points])
        for points in _points(X[:, :-1], released[:, :-1], columns[:-1])
    )
    return np.asarray(-np.abs(X[:, -1] - Z @ np.linalg.lstsq(R, released[:, -1], rcond=1e-10)[0]))


def _z_scores(X: Floats, pool: Floats) -> Floats:
    known = filled(pool, like=pool)
    deviations = np.where(np.ptp(known, axis=0) > 0, known.std(axis=0), 1)
    return np.asarray((filled(X, like=pool) - known.mean(axis=0)) / deviations)


def _points(X: Floats, released: Floats, columns: Sequence[Column]) -> tuple[Floats, Floats]:
    """Both tables with z-scores for numbers and indicators for labels, centred on the pool."""
    both = np.vstack([X, released])
    parts = [
        scores(x, nominal=True) if column.is_nominal else z[:, None]
        for x, z, column in zip(both.T, _z_scores(both, X).T, columns, strict=True)
    ]
    points = np.hstack(parts)
    points -= points[: len(X)].mean(axis=0)
    return points[: len(X)], points[len(X) :]


def _verdicts(seen: Floats, inside: Floats, outside: Floats) -> dict[str, Floats]:
    """Each attacker's score for each record, from the clues `seen` and those of the shadows.

    A clue's score is the log of the ratio of two normal likelihoods, of the record being in or out.
    A few shadows measure a record's effect badly, so it is averaged with that of all records.
    """
    middle = (inside.mean(axis=0) + outside.mean(axis=0)) / 2
    spread = np.sqrt((inside.var(axis=0) + outside.var(axis=0)) / 2)
    spread += 0.1 * np.vstack([inside, outside]).std(axis=0) + 1e-12  # no clue is certain
    effect = (inside.mean(axis=0) - outside.mean(axis=0)) / spread
    ratios = (effect + effect.mean(axis=0)) / 2 * (seen - middle) / spread
    each = dict(zip(CLUES, ratios.T, strict=True))
    return {"no shadows": seen[:, 0], **each, "all clues": ratios.sum(axis=1)}


def _advantage(members: Any, outsiders: Any) -> float:
    truth = np.repeat([True, False], len(members))
    return float(2 * roc_auc_score(truth, np.concatenate([members, outsiders])) - 1)
