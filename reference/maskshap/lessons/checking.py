"""Marking one exercise, in the student's notebook or for the teacher."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.lessons.answer import Answer, Wrong
from maskshap.lessons.exercises import EXERCISES


@dataclass(frozen=True)
class Mark:
    passed: bool
    reason: str = ""


def mark(name: str, function: Any, seed: int = 0) -> Mark:
    """Try `function` on the cases of the exercise `name`. The seed draws those that are random.

    >>> mark("odds", lambda released, first, second, b: 1).passed
    False
    """
    exercise = EXERCISES[checks.find(name, EXERCISES, "exercise")]
    if not callable(function):
        return Mark(False, f"There is no function named {name}.")
    try:
        exercise(Answer(name, function), np.random.default_rng(seed))
    except Wrong as wrong:
        return Mark(False, str(wrong))
    return Mark(True)


def check(function: Callable[..., Any]) -> None:
    """Say whether your function is right, and if not, show a case that it gets wrong."""
    name = getattr(function, "__name__", "")
    if name not in EXERCISES:
        print("NOT YET: give check the function itself, under the name that the exercise gave it.")
        return
    result = mark(name, function)
    print(f"PASSED: {name} is right." if result.passed else f"NOT YET: {result.reason}")
