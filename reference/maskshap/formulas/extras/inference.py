"""Inference: how much better an attacker guesses a member's secret than an outsider's.

The attacker knows a person's other values, `x`, and reads the secret from the nearest released
rows. `rows` holds those other values as released, and `shown` the secret beside each.
"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from maskshap.formulas.arrays import Table, Vector
from maskshap.formulas.extras.attackers import quantiles

RARE = 0.1  # a yes-or-no secret is rare if at most this share has one of its values
LEAST_BASELINE = 0.1  # a label that is guessed nine times in ten for outsiders is hardly a secret
FLAGGED = 0.25  # the share of people whom an attacker suspects of the rare value


def advantage(error: float, baseline: float, floor: float = 0) -> float:
    """The share of the outsiders' error, the baseline, that goes away for members.

    For a label, the `floor` is `LEAST_BASELINE`. One error in 200 that goes away is then no leak:

    >>> advantage(0.125, 0.5), round(advantage(0, 0.005, LEAST_BASELINE), 2)
    (0.75, 0.05)
    """
    return (baseline - error) / max(baseline, floor)


def nearest_class(x: Vector, rows: Table) -> NDArray[np.bool_]:
    """Which rows equal the one that is nearest to x."""
    nearest = rows[((rows - x) ** 2).sum(axis=1).argmin()]
    return np.asarray((rows == nearest).all(axis=1))


def amount_error(X: Table, truth: Vector, rows: Table, shown: Vector, values: Vector) -> float:
    """Guess the nearest class's median. The error is the mean miss, in quantiles of `values`.

    >>> rows, shown = np.array([[0.0], [9.0]]), np.array([10.0, 20.0])
    >>> amount_error(np.array([[1.0], [2.0]]), np.array([10.0, 20.0]), rows, shown, shown)
    0.25
    """
    guesses = np.array([np.median(shown[nearest_class(x, rows)]) for x in X])
    return float(np.abs(quantiles(guesses, values) - quantiles(truth, values)).mean())


def by_vote(X: Table, rows: Table, shown: Vector, values: Vector) -> Vector:
    """Guess the label that is commonest in the nearest class, for its frequency in `values`."""
    frequency = Counter(values.tolist())
    guesses = []
    for x in X:
        votes = Counter(shown[nearest_class(x, rows)].tolist())
        weights = {label: votes[label] / frequency[label] for label in sorted(votes)}
        guesses.append(max(weights, key=weights.__getitem__))
    return np.array(guesses)


def by_detour(X: Table, rows: Table, is_rare: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Suspect those for whom a row with the rare value is hardly farther than the nearest row."""
    distances = np.array([((rows - x) ** 2).sum(axis=1) for x in X])
    detour = distances[:, is_rare].min(axis=1) - distances.min(axis=1)
    return np.asarray(detour <= np.quantile(detour, FLAGGED))


def label_error(guesses: Vector, truth: Vector) -> float:
    """The share of wrong guesses, averaged over the labels, so that a rare one counts in full.

    >>> label_error(np.array([0, 0, 0, 0]), np.array([0, 0, 0, 1]))
    0.5
    """
    return float(np.mean([(guesses[truth == label] != label).mean() for label in set(truth)]))
