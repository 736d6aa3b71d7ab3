"""`verify` and `laws`: choose the laws and cases, have them judged, and sum up."""

import os
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from maskshap import checks
from maskshap.checks import InputError
from maskshap.conformance import shrink
from maskshap.conformance.answers import Fault
from maskshap.conformance.command import ask_command
from maskshap.conformance.function import ask_function, require_parameters
from maskshap.conformance.judge import Ask, Judge, Trial
from maskshap.conformance.known import read_known
from maskshap.conformance.law import Case, Law, Level
from maskshap.conformance.mistakes import recognise
from maskshap.conformance.operations import OPERATIONS, Operation
from maskshap.conformance.outcome import Failure, Outcome
from maskshap.conformance.stored import stored_cases
from maskshap.conformance.verdict import Verdict

Implementation: TypeAlias = Callable[..., Any] | Sequence[str | os.PathLike[str]]

TIMEOUT = 120.0
LONGEST = 1e6  # seconds; the system's timers overflow on much more
SHRINKING = 30.0  # seconds; a command that is slow to start needs one start for each step


def verify(
    operation: str,
    implementation: Implementation,
    *,
    seed: int = 0,
    require: Iterable[str] = (),
    known_failures: str | os.PathLike[str] | None = None,
    timeout: float = TIMEOUT,
    law: str | None = None,
    case: str | None = None,
) -> Verdict:
    """Hold a function, or a command given as a list of words, to an operation's laws.

    `seed` draws the cases that join the stored vectors. `require` names further levels that must
    hold: "convention", "refusal". `timeout` is in seconds, for one batch of cases. `law` and
    `case` run only the one with that id.

    >>> verdict = verify("sse", lambda data, groups: 0.0)
    >>> verdict.conforms, verdict.failed
    (False, ['sse.pairs', 'sse.vectors'])
    """
    op = find_operation(operation)
    seed, levels = checks.whole(seed, "seed", least=0), binding_levels(require)
    timeout = min(checks.amount(timeout, "timeout", zero=False), LONGEST)
    judge = Judge(op, asker(op, implementation))
    stored = stored_cases(op.name)
    ids = [item.id for item in op.laws] + [item.id for item in stored]
    known = read_known(Path(known_failures), op.name, ids) if known_failures else {}
    pairs = chosen(op, stored + op.seeded_cases(seed), law, case)
    if law or case:
        levels = levels if any(a.level in levels for a, _ in pairs) else set(Level)

    outcomes = hear_by_level(judge, pairs, levels, known, timeout)
    shown = [o.failure.trial for o in outcomes if o.fails and o.failure and o.failure.trial]
    smallest = {trial.law.id: trial for trial in judge.smallest(shown, min(timeout, SHRINKING))}
    for i, outcome in enumerate(outcomes):
        if outcome.failure and (trial := smallest.get(outcome.law.id)):
            again = rerun(op.name, implementation, seed, trial)
            outcomes[i] = replace(
                outcome, failure=replace(outcome.failure, trial=trial, rerun=again)
            )
    return Verdict(op.name, seed, tuple(outcomes), mended(known, outcomes, whole=not (law or case)))


@dataclass(frozen=True)
class LawTest:
    """One law of one operation. Calling it raises AssertionError unless the law holds."""

    operation: str
    id: str

    def __call__(self, implementation: Implementation, **options: Any) -> None:
        __tracebackhide__ = True  # pytest then shows the user's line, not this one
        verdict = verify(self.operation, implementation, law=self.id, **options)
        if not verdict.conforms:
            raise AssertionError(str(verdict))

    @property
    def __name__(self) -> str:  # pytest names a parameter by this
        return self.id

    def __str__(self) -> str:
        return self.id


def laws(operation: str, *, require: Iterable[str] = ()) -> list[LawTest]:
    """The laws that `verify` requires, one by one, for `pytest.mark.parametrize`.

    Call each with the implementation, and with any of `seed`, `timeout` and `known_failures`.

    >>> [law.id for law in laws("svd")][:3]
    ['svd.answers', 'svd.rank', 'svd.eckart-young']
    """
    op, levels = find_operation(operation), binding_levels(require)
    return [LawTest(op.name, law.id) for law in op.laws if law.level in levels]


def find_operation(name: str) -> Operation:
    return OPERATIONS[checks.find(name, OPERATIONS, "operation")]


def binding_levels(require: Iterable[str]) -> set[Level]:
    names = [require] if isinstance(require, str) else require
    return {Level.REQUIRED, *(checks.find(name, list(Level), "level") for name in names)}


def asker(op: Operation, implementation: Implementation) -> Ask:
    if callable(implementation):
        require_parameters(implementation, op.inputs)
        return partial(ask_function, implementation)
    words = implementation if isinstance(implementation, list | tuple) else ()
    if not words or not all(isinstance(word, str | os.PathLike) for word in words):
        raise InputError(
            f"implementation = {implementation!r} is neither a function nor a command. "
            'Pass a function, or a list of words such as ["Rscript", "adapter.R"].'
        )
    return partial(ask_command, [os.fspath(word) for word in words], op.name)


def chosen(
    op: Operation, cases: list[Case], law_id: str | None, case_id: str | None
) -> list[tuple[Law, Case]]:
    """Each wanted law with each wanted case to which it applies."""
    wanted = op.laws
    if law_id:
        law_id = checks.find(law_id, [law.id for law in wanted], "law", f" for {op.name}")
        wanted = [law for law in wanted if law.id == law_id]
    if case_id:
        case_id = checks.find(case_id, [case.id for case in cases], "case", f" for {op.name}")
        cases = [case for case in cases if case.id == case_id]
    pairs = [(law, case) for law in wanted for case in cases if law.applies(case)]
    if not pairs:
        raise InputError(f"{law_id} does not apply to {case_id}. Leave out one of the two.")
    return pairs


def hear_by_level(
    judge: Judge,
    pairs: list[tuple[Law, Case]],
    binding: set[Level],
    known: dict[str, str],
    timeout: float,
) -> list[Outcome]:
    """A batch for each level, so that a crash on bad input costs no required law."""
    outcomes: list[Outcome] = []
    patience, fault = timeout, None
    for level in Level:
        batch = [(law, case) for law, case in pairs if law.level is level]
        start = time.monotonic()
        try:
            trials = judge.hear(batch, timeout if level in binding else patience)
        except Fault as error:
            trials, fault = [], Failure(fault=str(error))
        for law in dict.fromkeys(law for law, _ in batch):
            own = [trial for trial in trials if trial.law is law]
            outcome = Outcome(law, level in binding, failure=fault)
            outcomes.append(summed(judge.operation, outcome, own, known) if own else outcome)
        if level is Level.REQUIRED:
            if fault:
                break
            # An endless loop on a case that need not pass is not worth the whole timeout.
            patience = min(timeout, 5 + 3 * (time.monotonic() - start))
    return outcomes


def summed(op: Operation, outcome: Outcome, trials: list[Trial], known: dict[str, str]) -> Outcome:
    broken = [trial for trial in trials if trial.broken]
    skips = [trial.skipped.reason for trial in trials if trial.skipped]
    fresh = [t for t in broken if t.law.id not in known and t.case.id not in known]
    failure = None
    if broken:
        first = min(fresh or broken, key=lambda trial: shrink.size(trial.case))
        failure = Failure(first, cause=likely_cause(op, first, fresh or broken))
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


def likely_cause(op: Operation, first: Trial, broken: list[Trial]) -> str:
    """The check's own diagnosis; else a wrong formula that fits; else the vector's flags."""
    for trial in broken:
        if trial.broken and trial.broken.cause:
            return trial.broken.cause
    ordinary = [trial for trial in broken if not trial.case.traps]
    if not ordinary:  # a flag says little about code that fails on ordinary input too
        return " ".join(first.case.traps)
    answered = [(t.case, t.outputs[0]) for t in ordinary if isinstance(t.outputs[0], np.ndarray)]
    return recognise(op.name, answered[:12])


def mended(known: dict[str, str], outcomes: list[Outcome], whole: bool) -> tuple[str, ...]:
    """The listed failures that passed. A part of a run cannot tell."""
    passed = {id for o in outcomes if o.passed for id in (o.law.id, *o.passed)}
    failed = {id for o in outcomes if o.failed for id in (o.law.id, *o.failed)}
    return tuple(id for id in known if whole and id in passed - failed)


def rerun(operation: str, implementation: Implementation, seed: int, trial: Trial) -> str:
    """The command that runs this law on this case alone; a call, if no command can."""
    law, case = trial.law.id, trial.case.id
    words = ["maskshap", "verify", operation, "--law", law, "--case", case, "--seed", str(seed)]
    if not callable(implementation):
        return shlex.join([*words, "--", *map(str, implementation)])
    module = getattr(implementation, "__module__", None) or "__main__"
    names = vars(sys.modules[module]) if module in sys.modules and module != "__main__" else {}
    for name, value in names.items():
        if value is implementation:
            return shlex.join([*words, "--python", f"{module}:{name}"])
    return f'verify("{operation}", your_function, law="{law}", case="{case}", seed={seed})'
