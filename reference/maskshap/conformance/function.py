"""Asking a Python function, in this process."""

import copy
import signal
import threading
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import SkipTest

from maskshap.conformance.answers import Late, NoAnswer, Skipped
from maskshap.conformance.law import Case
from maskshap.conformance.parameters import Adapter


class Overdue(BaseException):
    """Not an Exception, so that the function's own handlers let it through."""


def ask_function(adapter: Adapter, cases: Sequence[Case], timeout: float) -> list[Any]:
    """One answer for each case."""
    answers: list[Any] = []
    try:
        with alarm(timeout), warnings.catch_warnings(action="ignore"):
            for case in cases:
                answers.append(call(adapter, case))
    except Overdue:
        busy = cases[min(len(answers), len(cases) - 1)]
        raise too_late(f"at work on {busy.id}", timeout) from None
    return answers


def too_late(doing: str, timeout: float) -> Late:
    return Late(
        f"The function was still {doing} after {timeout:.3g} s. "
        "Look for an endless loop, or raise the timeout."
    )


def call(adapter: Adapter, case: Case) -> Any:
    inputs = copy.deepcopy(dict(case.inputs))  # the function may work in place
    try:
        by_place, by_name = adapter.arguments(inputs)
        return kept(adapter.function(*by_place, **by_name))
    except SkipTest as skip:
        return Skipped(str(skip))
    except NotImplementedError as error:
        problem = f"The code is not written yet. It raised {described(error)}"
        return NoAnswer(problem, refused=True, unwritten=True)
    except (Exception, SystemExit) as error:
        return NoAnswer(f"It raised {described(error)}", refused=True)


def kept(output: Any) -> Any:
    """A copy, as the function may reuse one buffer."""
    if isinstance(output, dict):
        return {name: kept(part) for name, part in output.items()}
    return output.copy() if hasattr(output, "copy") else output


def described(error: BaseException) -> str:
    """The error, and the line of the implementation's own file at which it arose."""
    text = ": ".join(filter(None, [type(error).__name__, str(error)[:500]]))
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f"{text} ({Path(own[-1].filename).name}, line {own[-1].lineno})." if own else text


def has_alarm() -> bool:
    """Python can interrupt a function only in the main thread, on Unix."""
    return hasattr(signal, "SIGALRM") and threading.current_thread() is threading.main_thread()


@contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """Raise Overdue after so long, where that is possible."""
    if not has_alarm():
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
