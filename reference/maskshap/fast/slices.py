"""Long work in short pieces, so that memory stays bounded and threads can share it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Computation:
    """How a long computation runs: on how many threads, and who follows its progress."""

    jobs: int = 1
    done: Callable[[float], object] = lambda share: None  # is told each share as it gets done

    def part(self, size: float) -> "Computation":
        """A computation that makes up so much of this one."""
        return Computation(self.jobs, lambda share: self.done(share * size))

    def map(self, solve: Callable[[Piece], Result], pieces: Iterable[Piece]) -> Iterator[Result]:
        """The result for each piece, in order. numpy lets other threads run while it computes."""
        if self.jobs == 1:
            yield from map(solve, pieces)
            return
        running: deque[Future[Result]] = deque()
        with ThreadPoolExecutor(self.jobs) as pool:
            for piece in pieces:  # only a few wait, so an error or Ctrl-C ends the work soon
                running.append(pool.submit(solve, piece))
                if len(running) > self.jobs:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()


def slices(count: int, step: int) -> Iterator[slice]:
    """Slices that cover range(count), `step` at a time and at least one.

    >>> [(part.start, part.stop) for part in slices(5, 2)]
    [(0, 2), (2, 4), (4, 5)]
    """
    step = max(step, 1)
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def even_slices(count: int, pieces: int) -> Iterator[slice]:
    """At most so many slices of about one size, which cover range(count)."""
    return slices(count, -(-count // pieces))
