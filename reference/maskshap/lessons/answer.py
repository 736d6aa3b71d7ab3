"""A student's function, as an exercise sees it: called on cases, and watched while it runs."""

import copy
import sys
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

# Each of these holds the answer to some exercise, ready made.
LIBRARIES = frozenset({"maskshap", "pandas", "scipy", "shap", "sklearn"})
TOLERANCE = 1e-6  # far above rounding, and far below any mistake in a formula
LONGEST_SHOWN = 200


class Wrong(Exception):
    """The answer is not right yet. The message says why, to the student."""


class Answer:
    """Calls `function`, and raises `Wrong` if it fails, changes its input or uses a library."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name, self.function = name, function
        self.barred = LIBRARIES

    def may_use(self, *libraries: str) -> None:
        self.barred -= set(libraries)

    def __call__(self, *given: Any) -> Any:
        arguments, used = copy.deepcopy(given), []
        # A game or a model is ours too, but is there to be called, with all that is inside it.
        handed_over = tuple(each.__qualname__ for each in given if callable(each))

        def watch(frame: FrameType, event: str, _: object) -> None:
            if event == "call":
                library = frame.f_globals.get("__name__", "").partition(".")[0]
                if library in self.barred and not frame.f_code.co_qualname.startswith(handed_over):
                    used.append(library)

        profiler = sys.getprofile()
        sys.setprofile(watch)
        try:
            result = self.function(*arguments)
        except (Exception, SystemExit) as error:
            sys.setprofile(profiler)
            line = _line_of(error)
            raise Wrong(f"{self.call(given)} raised {error!r}{line}.") from None
        finally:
            sys.setprofile(profiler)
        if used:
            raise Wrong(f"It calls {used[0]}. Write the steps yourself: they are the exercise.")
        if result is None:
            raise Wrong(f"{self.call(given)} gave None. Does your function end with `return`?")
        if any(map(_changed, given, arguments)):
            raise Wrong("It changes the table that it is given. Work on a copy.")
        return result

    def expect(self, *given: Any, gives: Any, hint: str = "") -> None:
        """The call must give these numbers, in this shape."""
        result = self(*given)
        got, wanted = numbers(result), numbers(gives)
        if got.shape != wanted.shape or not np.allclose(
            got, wanted, rtol=TOLERANCE, atol=TOLERANCE, equal_nan=True
        ):
            fault = f"{self.call(given)} should give {shown(gives)}, but gave {shown(result)}."
            raise Wrong(f"{fault}\nHint: {hint}" if hint else fault)

    def call(self, given: tuple[Any, ...]) -> str:
        return f"{self.name}({', '.join(map(shown, given))})"


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Wrong(otherwise)


def numbers(result: Any) -> Any:
    try:
        return np.asarray(result, dtype=float)
    except (TypeError, ValueError):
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
