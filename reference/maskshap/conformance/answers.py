"""What can come back from an implementation, and how an output becomes an array."""

import reprlib
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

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


class Fault(Exception):
    """A whole batch is lost: the implementation hung, crashed or broke the protocol."""


class Late(Fault):
    """The time for a batch ran out."""


def read_output(output: Any, shape: tuple[int, ...], finite: bool) -> Any:
    """The output as floats of this shape, or a `NoAnswer` that says why it is not."""
    if isinstance(output, Skipped | NoAnswer):
        return output
    if output is None:
        return NoAnswer(f"Nothing came back. Finish the code, so that it returns {named(shape)}.")
    values = as_floats(output)
    if values is None:
        return NoAnswer(f"The output must be {named(shape)}, but it is {reprlib.repr(output)}.")
    if values.size == 1 and np.prod(shape) == 1:
        values = values.reshape(shape)  # R cannot tell a number from a list of one
    if values.shape != shape:
        return NoAnswer(f"The output must be {named(shape)}, but it is {named(values.shape)}.")
    if finite and (unusable := ~(np.abs(values) <= LARGEST)).any():
        place = np.argwhere(unusable)[0].tolist()
        value = str(values[tuple(place)]).replace("nan", "NaN")
        return NoAnswer(f"The output has {value}{f' at {place}' if place else ''}.")
    return values


def as_floats(output: Any) -> Any:
    """None unless every cell is a real number; numpy alone would also take "1.5" and True."""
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
