"""Long work in short pieces, so that memory stays bounded."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

Progress: TypeAlias = Callable[[float], object]  # is told each share of the work as it gets done


def silent(share: float) -> None:
    """The progress that nobody follows."""


def part_of(progress: Progress, part: float) -> Progress:
    """The progress of a job that makes up this part of the work."""
    return lambda share: progress(share * part)


def slices(count: int, step: int) -> Iterator[slice]:
    """Slices that cover range(count), `step` at a time and at least one.

    >>> [(part.start, part.stop) for part in slices(5, 2)]
    [(0, 2), (2, 4), (4, 5)]
    """
    step = max(step, 1)
    return (slice(start, min(start + step, count)) for start in range(0, count, step))
