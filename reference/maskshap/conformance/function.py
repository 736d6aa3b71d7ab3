"""Asking a Python function."""

import copy
import inspect
import signal
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import SkipTest

from maskshap.checks import InputError
from maskshap.conformance.answers import Fault, NoAnswer, Skipped
from maskshap.conformance.law import Case


class Overdue(BaseException):
    """Not an Exception, so that the function's own handlers let it through."""


def ask_function(function: Callable[..., Any], cases: Sequence[Case], timeout: float) -> list[Any]:
    """One answer for each case."""
    answers: list[Any] = []
    try:
        with alarm(timeout), warnings.catch_warnings(action="ignore"):
            for case in cases:
                answers.append(call(function, case))
    except Overdue:
        busy = cases[min(len(answers), len(cases) - 1)]
        raise Fault(
            f"The function was still at work on {busy.id} after {timeout:.3g} s. "
            "Look for an endless loop, or raise the timeout."
        ) from None
    return answers


def call(function: Callable[..., Any], case: Case) -> Any:
    inputs = copy.deepcopy(dict(case.inputs))  # the function may work in place
    try:
        output = function(**inputs)
        return output.copy() if hasattr(output, "copy") else output  # or reuse one buffer
    except SkipTest as skip:
        return Skipped(str(skip))
    except NotImplementedError as error:
        return NoAnswer(f"The code is not written yet. It raised {described(error)}")
    except (Exception, SystemExit) as error:
        return NoAnswer(f"It raised {described(error)}", refused=True)


def described(error: BaseException) -> str:
    """The error, and the line of the implementation's own file at which it arose."""
    text = ": ".join(filter(None, [type(error).__name__, str(error)[:500]]))
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f"{text} ({Path(own[-1].filename).name}, line {own[-1].lineno})." if own else text


@contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """Raise Overdue after so long. Python can do this only in the main thread, on Unix."""
    if not hasattr(signal, "SIGALRM") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def ring(*_: object) -> None:
        raise Overdue

    handler = signal.signal(signal.SIGALRM, ring)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds, 1)  # again, in case it is swallowed
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


def require_parameters(function: Callable[..., Any], names: Sequence[str]) -> None:
    """Refuse a function that cannot take these inputs by name."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return  # compiled code need not have a signature
    try:
        signature.bind(**dict.fromkeys(names))
    except TypeError:
        name, wanted = getattr(function, "__name__", "f"), ", ".join(names)
        raise InputError(
            f"The inputs are passed by name, as ({wanted}), but {name} takes "
            f"({', '.join(signature.parameters)}). Rename its parameters, or wrap it: "
            f"def adapter({wanted}): return {name}(...)"
        ) from None
