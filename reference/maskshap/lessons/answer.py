"""Call a student's function on test cases, and say what is wrong with it."""

import copy
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import FrameType
from typing import Any, TypeAlias

import numpy as np

TOLERANCE = 1e-6  # of the largest value: far above rounding, and far below a mistake in a formula
LONGEST_SHOWN = 200

# Usual wrong answers, each under the hint that describes it.
Mistakes: TypeAlias = Mapping[str, Callable[..., Any]]


class Wrong(Exception):
    """The answer is not right yet. The message says why, to the student."""

    def __init__(self, reason: str, hint: str = "") -> None:
        super().__init__(reason)
        self.hint = hint


class Call:
    """One test case: the arguments, and the numbers, the text or the set that they must give."""

    def __init__(self, *given: Any, gives: Any) -> None:
        self.given, self.gives = given, gives


class StudentFunction:
    """Calls `function`, and raises `Wrong` if it fails, changes its input or has a library answer.

    `barred` are the packages that have the answer ready made. `helpers` collects the notebook's
    own functions that were called, by name.
    """

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name, self.function = name, function
        self.barred = ["maskshap", "shap"]
        self.helpers: dict[str, Any] = {}

    def __call__(self, *given: Any) -> Any:
        arguments, used = copy.deepcopy(given), list[str]()
        barred = tuple(f"{package}." for package in self.barred)
        # A game or a model that we pass in is maskshap's code, but is there to be called.
        passed_in = tuple(each.__qualname__ for each in given if callable(each))

        def watch(frame: FrameType, event: str, _: object) -> None:
            if event != "call" or (name := frame.f_code.co_qualname).startswith(passed_in):
                return
            module = f"{frame.f_globals.get('__name__')}."
            if module.startswith(barred):
                used.extend(each[:-1] for each in barred if module.startswith(each))
            if name in frame.f_globals:
                self.helpers[name] = frame.f_globals[name]

        profiler = sys.getprofile()
        sys.setprofile(watch)
        try:
            result = self.function(*arguments)
        except (Exception, SystemExit) as error:
            sys.setprofile(profiler)
            line = _line_of(error)
            raise Wrong(f"{self.as_typed(given)} raised {error!r}{line}.") from None
        finally:
            sys.setprofile(profiler)
        if used:
            raise Wrong(f"It calls {used[0]}. Write the steps yourself: they are the exercise.")
        if result is None:
            raise Wrong(f"{self.as_typed(given)} gave None. Does your function end with `return`?")
        if any(map(_changed, given, arguments)):
            raise Wrong("It changes the table that it is given. Work on a copy.")
        return result

    def expect(
        self, calls: Sequence[Call], mistakes: Mistakes, tolerance: float = TOLERANCE
    ) -> None:
        """Raise `Wrong` for the first call that does not give what it should."""
        for call in calls:
            result = self(*call.given)
            if not _matches(result, call.gives, tolerance):
                typed = self.as_typed(call.given)
                raise Wrong(
                    f"{typed} should give {shown(call.gives)}, but gave {shown(result)}.",
                    self.hint([each.given for each in calls], mistakes),
                )

    def hint(self, cases: Sequence[tuple[Any, ...]], mistakes: Mistakes) -> str:
        """The hint of the mistake that gives the student's results in every case, if there is one.

        One case would not do: on a small table, quite different functions give the same number.
        """
        for hint, mistake in mistakes.items():
            try:
                with np.errstate(all="ignore"):  # a mistake may divide by 0
                    if all(_matches(self(*given), mistake(*given), TOLERANCE) for given in cases):
                        return hint
            except Wrong:
                continue
        return ""

    def as_typed(self, given: tuple[Any, ...]) -> str:
        return f"{self.name}({', '.join(map(shown, given))})"


def _matches(result: Any, wanted: Any, tolerance: float) -> bool:
    """Whether a result is the wanted text, has the wanted set's members, or is its numbers."""
    if isinstance(wanted, str):
        return isinstance(result, str) and result == wanted
    if isinstance(wanted, set):
        if isinstance(result, str) or not isinstance(result, Iterable):
            return False
        return sorted(map(str, result)) == sorted(map(str, wanted))
    got, wanted = numbers(result), numbers(wanted)
    size = np.abs(wanted[np.isfinite(wanted)]).max(initial=0) or 1
    return got.shape == wanted.shape and np.allclose(
        got, wanted, rtol=0, atol=tolerance * size, equal_nan=True
    )


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Wrong(otherwise)


def numbers(result: Any) -> Any:
    try:
        return np.asarray(result, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise Wrong(f"It should give numbers, but gave {shown(result)}.") from None


def shown(value: Any) -> str:
    """A value as a student would type it, or its size if that would be long.

    >>> shown(np.array([1 / 3, 2.0])), shown(np.zeros((40, 3))), shown(abs)
    ('[0.333333, 2]', '<40 × 3 values>', 'abs')
    """
    if callable(value):
        return str(getattr(value, "__name__", "<a function>"))
    if isinstance(value, np.random.Generator):
        return "rng"
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return f"{value:g}"
    if hasattr(value, "columns"):
        text = str(value.to_dict("list"))
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim > 0):
        text = f"[{', '.join(map(shown, value[:LONGEST_SHOWN]))}]"
    elif isinstance(value, set | frozenset) and value:
        text = f"{{{', '.join(sorted(map(shown, value)))}}}"
    else:
        text = repr(value)
    if len(text) <= LONGEST_SHOWN:
        return text
    if hasattr(value, "shape"):
        return f"<{' × '.join(map(str, value.shape))} values>"
    return f"{text[:LONGEST_SHOWN]}…"


def _changed(before: Any, after: Any) -> bool:
    if hasattr(before, "columns"):
        return not before.equals(after)
    return isinstance(before, np.ndarray) and not np.array_equal(before, after)


def _line_of(error: BaseException) -> str:
    """The line of the student's own function that failed."""
    steps = traceback.extract_tb(error.__traceback__)[1:]
    own = [step.line for step in steps if step.filename == steps[0].filename and step.line]
    return f" in the line `{own[-1]}`" if own else ""
