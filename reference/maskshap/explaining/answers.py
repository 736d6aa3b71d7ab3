"""What a route finds, and the check that every route must pass."""

from dataclasses import dataclass

import numpy as np

from maskshap.checks import Floats, InputError
from maskshap.explaining.problem import Problem
from maskshap.models.forms import Indices

_AGREEMENT = 1e-6  # far above float64's rounding, and far below the effect of a misread model
_ROUNDINGS = 256  # a float32 sum of 10,000 trees stays within so many of its rounding errors


@dataclass(frozen=True)
class Answer:
    values: Floats  # (rows, features, outputs)
    base: Floats  # (outputs,)
    gross: float = 0.0  # the size of the terms that the model adds up, which may cancel
    errors: Floats | None = None


def missed_rows(problem: Problem, answer: Answer) -> Indices:
    """The rows whose values and base do not lead to the model's prediction for the user's row."""
    totals = answer.base + answer.values.sum(axis=1)
    size = np.abs(answer.base).max() + np.abs(answer.values).sum(axis=1).max()
    allowed = _AGREEMENT * size + _ROUNDINGS * problem.precision * max(size, answer.gross)
    errors = np.abs(totals - problem.predictions.reshape(totals.shape)).max(axis=1)
    return np.flatnonzero(~(errors <= allowed))


def require_sums(problem: Problem, answer: Answer) -> None:
    """Refuse values that came from the model's own predictions, and still do not add up."""
    missed = missed_rows(problem, answer)
    if not len(missed):
        return
    row = missed[0]
    total = (answer.base + answer.values[row].sum(axis=0)).reshape(problem.predictions.shape[1:])
    raise InputError(
        f"model {problem.f.name} predicts {problem.predictions[row]} for row {row} of X, but "
        f"{total} for the same row among mixes with the background, so no values would add up.",
        "If it reads whole numbers as labels, give those columns the dtype category. Otherwise "
        "make each prediction depend on its own row alone, and on nothing random.",
        code="does-not-add-up",
    )
