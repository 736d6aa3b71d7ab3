"""Run collected tests against mutants, each in a fork that stops at the first failure."""

import gc
import io
import multiprocessing
import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from types import CodeType
from typing import Any

import pytest

from validation.mutation.mutants import Mutant

FORK = multiprocessing.get_context("fork")


@dataclass(frozen=True, eq=False)
class Test:
    item: pytest.Item
    rank: int  # tests of a lower rank get the first try, and so the credit
    seconds: float
    calls: frozenset[CodeType]


@dataclass(frozen=True)
class Fate:
    mutant: Mutant
    killer: Test | None
    endless: bool


def passes(item: pytest.Item) -> bool:
    before = item.session.testsfailed
    item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
    return item.session.testsfailed == before


def rehearse(item: pytest.Item, rank: int) -> Test:
    """Run a test with no mutant, to learn what it calls and what it costs."""
    calls: set[CodeType] = set()
    start = time.process_time()
    sys.settrace(lambda frame, *_: calls.add(frame.f_code))
    passed = passes(item)
    sys.settrace(None)
    if not passed:
        pytest.exit(f"{item.nodeid} fails without any mutant.", returncode=2)
    return Test(item, rank, time.process_time() - start, frozenset(calls))


def attempt(mutant: Mutant, tests: Sequence[Test], passed: Any) -> None:
    sys.stdout = io.StringIO()  # a failing doctest prints
    mutant.function.become(mutant.source)
    for test in tests:
        # In CPU time, so that a busy machine kills no mutant.
        signal.setitimer(signal.ITIMER_PROF, 2 + 5 * test.seconds)
        if not passes(test.item):
            return
        passed.value += 1


def fates(mutants: Sequence[Mutant], tests: Sequence[Test]) -> Iterator[Fate]:
    """Each mutant meets the tests that call its function. Proven and cheap ones come first."""
    kills: Counter[tuple[CodeType, Test | None]] = Counter()
    running: dict[int, tuple[BaseProcess, Mutant, list[Test], Any]] = {}
    waiting = list(reversed(mutants))
    gc.freeze()  # or each fork's collector would copy the whole heap
    while waiting or running:
        while waiting and len(running) < (os.cpu_count() or 1):
            mutant, passed = waiting.pop(), FORK.RawValue("i", 0)
            code = mutant.function.live.__code__
            own = [test for test in tests if code in test.calls]
            own.sort(key=lambda test: (test.rank, test.seconds / (1 + 10 * kills[code, test])))
            fork = FORK.Process(target=attempt, args=(mutant, own, passed), daemon=True)
            fork.start()
            running[fork.sentinel] = fork, mutant, own, passed
        for sentinel in running.keys() & wait(running):
            process, mutant, own, passed = running.pop(sentinel)
            process.join()
            if process.exitcode not in (0, -signal.SIGPROF):
                pytest.exit(f"The run of {mutant} ended with {process.exitcode}.", returncode=2)
            killer = own[passed.value] if passed.value < len(own) else None
            kills[mutant.function.live.__code__, killer] += 1
            yield Fate(mutant, killer, endless=process.exitcode != 0)
