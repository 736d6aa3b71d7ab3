"""Call a Python function in this process, with each input in the right parameter."""

import copy
import inspect
import signal
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest import SkipTest

from maskshap.checks import InputError
from maskshap.conformance.answers import Caller, Late, NoAnswer, Skipped, copied

if TYPE_CHECKING:
    from maskshap.conformance.law import Case


@dataclass(frozen=True)
class Adapter:
    """A function, and how to call it."""

    function: Callable[..., Any]
    renamed: dict[str, str] = field(default_factory=dict)  # from an input to its parameter
    by_place: tuple[str, ...] = ()  # the inputs whose parameters take no name

    def arguments(self, inputs: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        named = [name for name in inputs if name not in self.by_place]
        by_name = {self.renamed.get(name, name): inputs[name] for name in named}
        return [inputs[name] for name in self.by_place], by_name


def adapt(function: Callable[..., Any], inputs: Sequence[str]) -> Adapter:
    """An input goes to the parameter of its name. The others fill, in order, those that are left.

    >>> adapt(lambda X, k, verbose=False: X, ["data", "k"]).renamed
    {'data': 'X'}
    """
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return Adapter(function)  # compiled code need not have a signature
    try:
        signature.bind(**dict.fromkeys(inputs))
    except TypeError:
        return matched(function, list(signature.parameters.values()), inputs)
    return Adapter(function)


def matched(
    function: Callable[..., Any], parameters: list[Parameter], inputs: Sequence[str]
) -> Adapter:
    """Pair the inputs that have no parameter of their name with the parameters left over."""
    single = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    names = [p.name for p in single]
    homeless = [name for name in inputs if name not in names]
    vacant = [p.name for p in single if p.default is p.empty and p.name not in inputs]
    renamed = dict(zip(homeless, vacant, strict=False))
    homes = [renamed.get(name, name) for name in inputs]
    # With two to place, a name that stands out of order says that the whole order is another.
    order_is_plain = len(homeless) < 2 or homes == [name for name in names if name in homes]
    if len(homeless) != len(vacant) or not order_is_plain:
        name, wanted = getattr(function, "__name__", "f"), ", ".join(inputs)
        raise InputError(
            f"The inputs are ({wanted}), but {name} takes "
            f"({', '.join(p.name for p in parameters)}), and it is not plain which is which.",
            f"Rename its parameters, or wrap it: def adapter({wanted}): return {name}(...)",
        )
    unnamed = [p.name for p in single if p.kind is p.POSITIONAL_ONLY and p.name in homes]
    return Adapter(function, renamed, tuple(inputs[homes.index(name)] for name in unnamed))


class Function(Caller):
    """Calls a function in this process, so that a debugger works."""

    def __init__(self, function: Callable[..., Any], inputs: Sequence[str]) -> None:
        self.adapter = adapt(function, inputs)
        self.renamed = self.adapter.renamed

    def ask(self, cases: Sequence["Case"], timeout: float) -> list[Any]:
        outputs: list[Any] = []
        try:
            with alarm(timeout), warnings.catch_warnings(action="ignore"):
                for case in cases:
                    outputs.append(call(self.adapter, case.inputs))
        except Overdue:
            busy = cases[min(len(outputs), len(cases) - 1)]
            raise too_late(f"at work on {busy.id}", timeout) from None
        return outputs


class Overdue(BaseException):
    """The time is up. This is no Exception, so the function's own handlers let it through."""


def too_late(doing: str, timeout: float) -> Late:
    return Late(
        f"The function was still {doing} after {timeout:.3g} s. "
        "Look for an endless loop, or raise the timeout."
    )


def call(adapter: Adapter, inputs: Mapping[str, Any]) -> Any:
    """Call the function once. An error becomes a `NoAnswer`, and a skip a `Skipped`."""
    # The function may work in place.
    own = {name: copy.deepcopy(value) for name, value in inputs.items()}
    try:
        by_place, by_name = adapter.arguments(own)
        return copied(adapter.function(*by_place, **by_name))
    except SkipTest as skip:
        return Skipped(str(skip))
    except NotImplementedError as error:
        problem = f"The code is not written yet. It raised {described(error)}"
        return NoAnswer(problem, refused=True, unwritten=True)
    except (Exception, SystemExit) as error:
        return NoAnswer(f"It raised {described(error)}", refused=True)


def described(error: BaseException) -> str:
    """The error, and the line of the implementation's own file at which it arose."""
    text = ": ".join(filter(None, [type(error).__name__, str(error)[:500]]))
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f"{text} ({Path(own[-1].filename).name}, line {own[-1].lineno})." if own else text


def has_alarm() -> bool:
    """Whether a function can be interrupted: only in the main thread, on Unix."""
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
