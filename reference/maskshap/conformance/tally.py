"""From the trials of a law to its outcome: the counts, the failure to show, and its cause."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from maskshap.conformance import shrink
from maskshap.conformance.answers import Fault
from maskshap.conformance.judge import Judge, Trial
from maskshap.conformance.law import Case, Law, Level
from maskshap.conformance.mistakes import recognise
from maskshap.conformance.outcome import Failure, Outcome

SHRINKING = 20.0  # seconds; a command needs one start for each step, and R starts slowly


def hear_by_level(
    judge: Judge,
    pairs: list[tuple[Law, Case]],
    binding: set[Level],
    known: dict[str, str],
    timeout: float,
) -> list[Outcome]:
    """A batch for each level, so that a crash on bad input costs no required law."""
    outcomes: list[Outcome] = []
    patience = timeout
    for level in Level:
        batch = [(law, case) for law, case in pairs if law.level is level]
        blank = [Outcome(law, level in binding) for law in dict.fromkeys(law for law, _ in batch)]
        start = time.monotonic()
        try:
            trials = judge.hear(batch, timeout if level in binding else patience)
        except Fault as fault:
            outcomes += [replace(outcome, failure=Failure(fault=str(fault))) for outcome in blank]
            if level is Level.REQUIRED:
                break
            continue
        if level is Level.REQUIRED:
            # An endless loop on a case that need not pass is not worth the whole timeout.
            patience = min(timeout, 5 + 3 * (time.monotonic() - start))
        for outcome in blank:
            own = [trial for trial in trials if trial.law is outcome.law]
            shown = {o.failure.trial.case.id for o in outcomes if o.failure and o.failure.trial}
            outcomes.append(summed(judge.operation.name, outcome, own, known, shown))
    return outcomes


def summed(
    operation: str, outcome: Outcome, trials: list[Trial], known: dict[str, str], shown: set[str]
) -> Outcome:
    """The failure to show is the smallest, but one that no earlier law shows teaches more."""
    broken = [trial for trial in trials if trial.broken]
    skips = [trial.skipped.reason for trial in trials if trial.skipped]
    fresh = [t for t in broken if t.law.id not in known and t.case.id not in known]
    failure = None
    if candidates := fresh or broken:
        first = min(candidates, key=lambda t: (t.case.id in shown, shrink.size(t.case)))
        failure = Failure(first, cause=likely_cause(operation, first, candidates))
    listed = [t.law.id if t.law.id in known else t.case.id for t in broken]
    if len(skips) == len(trials) and outcome.law.id in known:
        listed = [outcome.law.id]
    return replace(
        outcome,
        passed=tuple(t.case.id for t in trials if not (t.broken or t.skipped)),
        failed=tuple(t.case.id for t in broken),
        skips=tuple(skips),
        failure=failure,
        excuses={} if fresh else {id: known[id] for id in listed},
    )


def likely_cause(operation: str, first: Trial, broken: list[Trial]) -> str:
    """The check's own diagnosis; else a wrong formula that fits; else the vector's flags."""
    for trial in broken:
        if trial.broken and trial.broken.cause:
            return trial.broken.cause
    ordinary = [trial for trial in broken if not trial.case.traps]
    if not ordinary:  # a flag says little about code that fails on ordinary input too
        return " ".join(first.case.traps)
    answered = [(t.case, t.outputs[0]) for t in ordinary if isinstance(t.outputs[0], np.ndarray)]
    return recognise(operation, answered[:12])


def shrunk(
    judge: Judge, outcomes: list[Outcome], timeout: float, rerun: Callable[[Trial], str]
) -> list[Outcome]:
    """The outcomes, with each failure that costs the verdict made as small as it will go."""
    costly = [o.failure.trial for o in outcomes if o.fails and o.failure and o.failure.trial]
    smallest = {trial.law.id: trial for trial in judge.smallest(costly, min(timeout, SHRINKING))}
    return [
        replace(o, failure=replace(o.failure, trial=trial, rerun=rerun(trial)))
        if o.failure and (trial := smallest.get(o.law.id))
        else o
        for o in outcomes
    ]


def passing(outcomes: list[Outcome]) -> list[str]:
    """The ids of the laws and cases that passed, and nowhere failed."""
    passed = {id for o in outcomes if o.passed for id in (o.law.id, *o.passed)}
    return sorted(passed - {id for o in outcomes if o.failed for id in (o.law.id, *o.failed)})
