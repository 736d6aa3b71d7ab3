"""What can come back from an implementation, and how an output becomes an array."""

import math
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from maskshap.conformance.law import Case

from maskshap.checks import LARGEST


@dataclass(frozen=True)
class Skipped:
    """A case that is not judged, most often because the implementation does not cover it."""

    reason: str
    excused: bool = True  # false if an error stands in the place of the answer


@dataclass(frozen=True)
class NoAnswer:
    """An error, or an output that no law can read."""

    problem: str
    refused: bool = False  # the implementation itself said that it has no answer
    unwritten: bool = False  # it said so by NotImplementedError, which rejects no input


@dataclass(frozen=True)
class NotNumbers:
    """An output that is no array of real numbers."""

    shown: str


class Fault(Exception):
    """A whole batch is lost: the implementation hung, crashed or broke the protocol."""


class Late(Fault):
    """The time for a batch ran out."""


class Caller:
    """A way to put calls to the code under test: as a function, a worker process or a command."""

    starts_each_batch = False  # whether every batch costs the start of a process
    renamed: Mapping[str, str] = {}  # from an input to the parameter of another name that gets it

    def ask(self, cases: Sequence["Case"], timeout: float) -> list[Any]:
        """One output for each case, as `copied` gives it. Raises Fault if the batch is lost."""
        raise NotImplementedError

    def close(self) -> None:
        """End the code's process, if it has one. The next batch starts another."""


def copied(output: Any) -> Any:
    """Copy an output into an array of floats, or a dict of them, as the code may reuse a buffer."""
    if output is None or isinstance(output, Skipped | NoAnswer | NotNumbers):
        return output
    if isinstance(output, Mapping) and output.keys() & {"values", "predictions"}:
        return {str(name): copied(part) for name, part in output.items()}
    values = as_floats(output)
    return NotNumbers(reprlib.repr(output)) if values is None else values


def read_output(output: Any, shape: tuple[int, ...], finite: bool = True) -> Any:
    """The output as floats of this shape, or a `NoAnswer` that says why it is not."""
    values = copied(output)
    if isinstance(values, Skipped | NoAnswer):
        return values
    if values is None:
        return NoAnswer(f"Nothing came back. Finish the code, so that it returns {named(shape)}.")
    if not isinstance(values, np.ndarray):
        shown = values.shown if isinstance(values, NotNumbers) else reprlib.repr(values)
        return NoAnswer(f"The output must be {named(shape)}, but it is {shown}.")
    if values.size == 1 and math.prod(shape) == 1:
        values = values.reshape(shape)  # R cannot tell a number from a list of one
    if values.shape != shape:
        return NoAnswer(f"The output must be {named(shape)}, but it is {named(values.shape)}.")
    if finite and not (usable := np.abs(values) <= LARGEST).all():
        place = np.argwhere(~usable)[0].tolist()
        value = str(values[tuple(place)]).replace("nan", "NaN")
        return NoAnswer(f"The output has {value}{f' at {place}' if place else ''}.")
    return values


def as_floats(output: Any) -> Any:
    """The output as floats, or None. Unlike numpy, this refuses "1.5" and True."""
    if type(output) is np.ndarray and output.dtype.kind in "iuf":
        return output.astype(float)
    try:
        cells = np.asarray(output, dtype=object)
        kinds = set(map(type, cells.ravel()))
        if bool not in kinds and all(issubclass(kind, Real | Decimal) for kind in kinds):
            return cells.astype(float)
    except (TypeError, ValueError, OverflowError):
        pass
    return None


def named(shape: tuple[int, ...]) -> str:
    """A shape in words, for a message.

    >>> named(()), named((3,)), named((3, 2))
    ('a number', 'a list of length 3', 'a table of 3 by 2')
    """
    if len(shape) > 1:
        return f"a table of {' by '.join(map(str, shape))}"
    return f"a list of length {shape[0]}" if shape else "a number"
