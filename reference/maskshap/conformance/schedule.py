"""The order in which cases are put to an implementation, and the time that each batch gets."""

import time
from collections.abc import Callable

from maskshap.conformance.answers import Fault
from maskshap.conformance.judge import Judge
from maskshap.conformance.law import Case, Law, Level
from maskshap.conformance.result import LawResult
from maskshap.conformance.ruling import Ruling
from maskshap.conformance.tally import Tally

SHRINKING = 20.0  # seconds; a command needs one start for each step, and R starts slowly
LEAST_PATIENCE = 5.0  # seconds
SHARE_OF_TIMEOUT = 1 / 24  # which is as much, by default, and more where the timeout is raised


def hear_all(
    judge: Judge, tally: Tally, laws: list[Law], cases: list[Case], timeout: float
) -> bool:
    """A batch for each level, so that a crash on bad input costs no required law.

    Hard cases come last, and only if nothing has failed. Returns whether they were reached.
    """
    ordinary, hard = [c for c in cases if not c.hard], [c for c in cases if c.hard]
    patience = timeout
    for level in Level:
        batch = pairs_of([law for law in laws if law.level is level], ordinary)
        start = time.monotonic()
        try:
            tally.add(judge.hear(batch, timeout if level in tally.binding else patience))
        except Fault as fault:
            tally.faults |= {law: str(fault) for law, _ in batch}
            if level is Level.REQUIRED:
                return False
        if level is Level.REQUIRED and batch:
            # An endless loop on a case that need not be answered is not worth the whole timeout.
            least = max(LEAST_PATIENCE, SHARE_OF_TIMEOUT * timeout)
            patience = min(timeout, least + 3 * (time.monotonic() - start))
    if any(result.fails for result in tally.results()):
        return False
    by_case = [pair for case in hard for pair in pairs_of(laws, [case])]
    tally.add(judge.hear_hard(by_case, patience))
    return True


def pairs_of(laws: list[Law], cases: list[Case]) -> list[tuple[Law, Case]]:
    return [(law, case) for law in laws for case in cases if law.applies(case)]


def shrunk(
    judge: Judge, tally: Tally, timeout: float, rerun: Callable[[Ruling], str]
) -> list[LawResult]:
    """The results, with each failure that costs the verdict made as small as it will go."""
    results = tally.results()
    shown = {r.law: r.failure.ruling for r in results if r.failure and r.failure.ruling}
    costly = [shown[r.law] for r in results if r.fails and r.law in shown]
    shown |= {ruling.law: ruling for ruling in judge.smallest(costly, min(timeout, SHRINKING))}
    return [
        tally.told(r, shown[r.law], rerun(shown[r.law]) if r.fails else "") if r.law in shown else r
        for r in results
    ]
