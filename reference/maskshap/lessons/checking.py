"""Mark one exercise, in the student's notebook or for the teacher."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.lessons.answer import StudentFunction, Wrong
from maskshap.lessons.exercises import EXERCISES, exercises_before


@dataclass(frozen=True)
class Mark:
    passed: bool
    reason: str = ""
    hint: str = ""


def mark(name: str, function: Any, seed: int = 0) -> Mark:
    """Try `function` on the cases of the exercise `name`. The seed draws those that are random.

    >>> mark("odds", lambda released, first, second, b: 1).passed
    False
    """
    exercise = EXERCISES[checks.find(name, EXERCISES, "exercise")]
    if not callable(function):
        return Mark(False, f"There is no function named {name}.")
    answer = StudentFunction(name, function)
    try:
        exercise(answer, np.random.default_rng(seed))
    except Wrong as wrong:
        # The fault may lie in an earlier exercise, and a hint at this one would then mislead.
        for earlier in exercises_before(name):
            if earlier in answer.helpers and not mark(earlier, answer.helpers[earlier]).passed:
                first = f"It calls your {earlier}, which does not pass yet. Mend that first."
                return Mark(False, f"{wrong} {first}")
        return Mark(False, str(wrong), wrong.hint)
    return Mark(True)


def check(function: Callable[..., Any]) -> None:
    """Say whether your function is right, and if not, show a case that it gets wrong."""
    name = _exercise_of(function)
    if name is None:
        print(
            "NOT YET: give check the function itself, under the name that the exercise gave it. "
            "If that name now holds something else, run the exercise's cell again."
        )
        return
    result = mark(name, function)
    print(f"PASSED: {name} is right." if result.passed else f"NOT YET: {result.reason}")
    if result.hint:
        print(f"Hint: {result.hint}")


class Examiner:
    """The teacher's `check`, which the grader puts in place of the student's.

    It marks a function when the notebook checks it, as later cells may give its name, or that of
    anything that it calls, to something else.
    """

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.last_checked: dict[str, Mark] = {}

    def __call__(self, function: Callable[..., Any]) -> None:
        if name := _exercise_of(function):
            self.last_checked[name] = mark(name, function, self.seed)

    def final_mark(self, name: str, at_the_end: Any) -> Mark:
        """The mark of the last check or, if that failed, of what the name holds at the end."""
        checked = self.last_checked.get(name)
        if checked and (checked.passed or not callable(at_the_end)):
            return checked
        return mark(name, at_the_end, self.seed)


def _exercise_of(function: Any) -> str | None:
    """The exercise that a function answers: by its own name, or by the one that it was given."""
    own = getattr(function, "__name__", "")
    if callable(function) and own in EXERCISES:
        return own
    notebook = getattr(function, "__globals__", {})
    return next((name for name in EXERCISES if notebook.get(name, ...) is function), None)
