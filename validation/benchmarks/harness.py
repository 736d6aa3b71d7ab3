"""What a benchmark is made of: timings, a check of the answers, and rows of results."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeAlias, TypeVar

import numpy as np

Answer = TypeVar("Answer")


class MissingPeer(Exception):
    """A peer is not installed. The run says so and goes on."""


class Disagreement(Exception):
    """The two sides gave different answers, so their times mean nothing."""


@dataclass(frozen=True)
class Shortfall:
    """Why a target is known to be missed, and the ratio below which we have got worse."""

    floor: float
    reason: str


@dataclass(frozen=True)
class Race:
    """The same work on both sides, in seconds. `target` is the ratio that we aim for."""

    work: str
    peer: str
    ours: float
    theirs: float
    target: float | None = None
    shortfall: Shortfall | None = None

    @property
    def met(self) -> bool:
        return self.target is None or self.theirs / self.ours >= self.target

    @property
    def excuse(self) -> str | None:
        """The reason for a missed target, if that is known and the ratio is no worse than known."""
        if self.met or self.shortfall is None or self.theirs / self.ours < self.shortfall.floor:
            return None
        return self.shortfall.reason

    def cells(self) -> dict[str, str]:
        return {
            "work": self.work,
            "peer": self.peer,
            "peer's time": _duration(self.theirs),
            "our time": _duration(self.ours),
            "ratio": f"{_rounded(self.theirs / self.ours)}×",
            "target": "" if self.target is None else f"{self.target:,g}×",
        }


@dataclass(frozen=True)
class Cost:
    """Work that has no peer. `met` is whether it keeps within the limits that `note` names."""

    work: str
    seconds: float
    megabytes: float | None = None
    note: str = ""
    met: bool = True

    def cells(self) -> dict[str, str]:
        memory = "" if self.megabytes is None else f"{_rounded(self.megabytes)} MB"
        time = _duration(self.seconds)
        return {"work": self.work, "time": time, "peak memory": memory, "note": self.note}


Benchmark: TypeAlias = Callable[[], Iterator[Race | Cost]]


def peer(module: str) -> Any:
    """A peer's module, or `MissingPeer`."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingPeer(f"{module} cannot be imported ({error})") from None


def best(
    work: Callable[[], Answer], *, runs: int = 5, budget: float = 5, wall: bool = False
) -> tuple[float, Answer]:
    """The least processor time, or with `wall` the least wall time, of some calls, and the answer.

    No call starts once `budget` seconds are spent, so warm slow work up on a small input first.
    """
    clock = time.perf_counter if wall else time.process_time
    times: list[float] = []
    while not times or (len(times) < runs and sum(times) < budget):
        start = clock()
        answer = work()
        times.append(clock() - start)
    return min(times), answer


def peak_megabytes(work: Callable[[], object]) -> float:
    """The most memory that one call holds beyond its inputs. Tracing is slow: time it apart."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def agree(ours: Any, theirs: Any, *, within: float = 1e-9) -> None:
    """Raise `Disagreement` unless the answers differ by at most `within` times their size."""
    if np.shape(ours) != np.shape(theirs):
        raise Disagreement(f"the shapes are {np.shape(ours)} and {np.shape(theirs)}")
    error, allowed = np.abs(np.subtract(ours, theirs)).max(), within * np.abs(theirs).max()
    if not error <= allowed:
        raise Disagreement(f"the answers differ by {error:.3g}, and {allowed:.3g} is allowed")


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _duration(seconds: float) -> str:
    return f"{_rounded(seconds)} s" if seconds >= 1 else f"{_rounded(1000 * seconds)} ms"
