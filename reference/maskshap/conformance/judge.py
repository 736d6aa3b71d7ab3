"""Try each law on each case: ask the code for its answers, in batches, and check them."""

import hashlib
import pickle
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from maskshap.conformance import shrink
from maskshap.conformance.answers import Caller, Fault, Late, NoAnswer, Skipped
from maskshap.conformance.law import Broken, Case, Law, Level, Report, Undecided
from maskshap.conformance.operation import JUDGE_ERRORS, Operation

LEAST_PATIENCE = 5.0  # seconds, for a case that need not be answered
SHARE_OF_TIMEOUT = 1 / 24  # which is as much, by default, and more where the timeout is raised
MOST_LATE = 2  # hard cases. The rest cost more, and are not tried.


@dataclass(frozen=True)
class Ruling:
    """One law on one case. The law held, unless it is broken or the case was skipped."""

    law: Law
    calls: list[Case]
    outputs: list[Any]
    broken: Broken | None = None
    skipped: Skipped | None = None
    report: Report | None = None  # what the check has to say of a pass

    @property
    def case(self) -> Case:
        return self.calls[0]

    @property
    def answered(self) -> bool:
        """Whether every call gave numbers."""
        return all(isinstance(output, np.ndarray) for output in self.outputs)

    @property
    def refused(self) -> bool:
        return any(isinstance(output, NoAnswer) and output.refused for output in self.outputs)


@dataclass(frozen=True)
class Run:
    """How a law calls the code itself. No answer is remembered."""

    operation: Operation
    code: Caller
    timeout: float  # for each batch

    def __call__(self, calls: Sequence[Case], errors: bool = False) -> list[Any]:
        """Put the calls to the code as one batch, and return an array for each.

        An error breaks the law, and a skip skips the case. With `errors`, they are returned in
        place of the array, as a `NoAnswer` or a `Skipped`.
        """
        for call in dict.fromkeys(calls):
            if reason := call.declared.excludes(call):
                raise Undecided(reason)
        asked = zip(calls, self.code.ask(calls, self.timeout), strict=True)
        outputs = [self.operation.read(call, output) for call, output in asked]
        for call, output in zip(calls, outputs, strict=True):
            if isinstance(output, Skipped) and not errors:
                raise Undecided(output.reason)
            if isinstance(output, NoAnswer) and not errors:
                raise Broken(output.problem, calls=[call])
        return outputs

    def restart(self) -> None:
        """Have the next batch go to a new process, if the code runs in one of its own."""
        self.code.close()


def rule(law: Law, calls: list[Case], outputs: list[Any], run: Run | None = None) -> Ruling:
    """Check one law against the outputs of its calls, the first of which is the case itself."""
    case, first = calls[0], outputs[0]
    for output in outputs:
        if isinstance(output, Skipped):
            return Ruling(law, calls, outputs, skipped=output)
    if case.extreme and isinstance(first, NoAnswer) and first.refused:
        excuse = Skipped(f"A hard case, and refused. {first.problem}")
        return Ruling(law, calls, outputs, skipped=excuse)
    if law.check not in JUDGE_ERRORS and not law.calls_code:
        if isinstance(first, NoAnswer) and case.level is Level.REQUIRED:
            # The `answers` law reports it, once.
            return Ruling(law, calls, outputs, skipped=Skipped(first.problem, excused=False))
        for output in outputs:
            if isinstance(output, NoAnswer):
                return Ruling(law, calls, outputs, Broken(output.problem))
    try:
        with np.errstate(all="ignore"):  # a wrong answer can be anything
            report = law.check(case, run) if law.calls_code else law.check(case, *outputs)
    except Broken as broken:
        return Ruling(law, calls, outputs, broken)
    except Undecided as undecided:
        return Ruling(law, calls, outputs, skipped=Skipped(str(undecided)))
    return Ruling(law, calls, outputs, report=report)


def pairs_of(laws: Sequence[Law], cases: Sequence[Case]) -> list[tuple[Law, Case]]:
    """Each case with each law that applies to it. Case by case, as laws share what they compute."""
    return [(law, case) for case in cases for law in laws if law.applies(case)]


class Judge:
    """Collects the rulings of one run. It remembers every answer, and asks for none twice."""

    def __init__(self, operation: Operation, code: Caller, timeout: float) -> None:
        self.operation, self.code, self.timeout = operation, code, timeout
        self.patience = timeout  # for a batch that need not be answered
        self.rulings: list[Ruling] = []
        self.faults: dict[Law, str] = {}  # why a law's batch was lost
        self.answers: dict[bytes, Any] = {}
        self.key_of = cache(key_of)
        self.run = Run(operation, code, timeout)

    def try_ordinary(self, laws: list[Law], cases: list[Case], binding: set[Level]) -> None:
        """Try the laws with one batch for each level, so that bad input costs no required law."""
        for level in Level:
            pairs = pairs_of([law for law in laws if law.level is level], cases)
            start = time.monotonic()
            try:
                self.rulings += self.rule_on(
                    pairs, self.timeout if level in binding else self.patience
                )
            except Fault as fault:
                self.faults |= {law: str(fault) for law, _ in pairs}
                if level is Level.REQUIRED:
                    return
            if level is Level.REQUIRED and pairs:
                # An endless loop on an optional case is not worth the whole timeout.
                least = max(LEAST_PATIENCE, SHARE_OF_TIMEOUT * self.timeout)
                self.patience = min(self.timeout, least + 3 * (time.monotonic() - start))

    def try_hard(self, laws: list[Law], cases: list[Case]) -> None:
        """Give each case its own time, so that a slow one hides no wrong answer to another."""
        pairs = pairs_of(laws, cases)
        wanted = {case for _, case in pairs}
        cases = [case for case in cases if case in wanted]
        if self.code.starts_each_batch and len(cases) > 1:
            for together in (cases, [case for case in cases if not case.extreme]):
                with suppress(Fault):  # then, one by one, it shows which case is to blame
                    self.fetch(together, self.patience)
        late, slow = 0, Skipped(f"A hard case, left unanswered when {self.patience:.3g} s were up.")
        for case in cases:
            try:
                if late < MOST_LATE:
                    self.fetch([case], self.patience)
            except Late:
                late += 1
            except Fault as fault:
                self.answers[self.key_of(case)] = NoAnswer(str(fault))
            self.answers.setdefault(self.key_of(case), slow)
        self.rulings += self.rule_on(pairs, self.patience)

    def rule_on(self, pairs: Sequence[tuple[Law, Case]], timeout: float) -> list[Ruling]:
        """Try each law on its case, with one batch of calls for all. May raise Fault."""
        calls_of = [law.calls(case) for law, case in pairs]
        self.fetch([call for calls in calls_of for call in calls], timeout)
        return [
            rule(law, calls, [self.answers[self.key_of(call)] for call in calls], self.run)
            for (law, _), calls in zip(pairs, calls_of, strict=True)
        ]

    def fetch(self, calls: Sequence[Case], timeout: float) -> None:
        """Get the answers to those of the calls that have none yet."""
        by_process: dict[int, dict[bytes, Case]] = {}
        for call in dict.fromkeys(calls):
            if (key := self.key_of(call)) in self.answers:
                continue
            if reason := call.declared.excludes(call):
                self.answers[key] = Skipped(reason)
            else:
                by_process.setdefault(call.process, {}).setdefault(key, call)
        # Calls that need no new process come last, in whichever process is then running.
        rest = by_process.pop(0, {})
        batches = list(by_process.values()) or [{}]
        batches[-1] |= rest
        for batch in filter(None, batches):
            if by_process:
                self.code.close()
            outputs = self.code.ask(list(batch.values()), timeout)
            for (key, call), output in zip(batch.items(), outputs, strict=True):
                self.answers[key] = self.operation.read(call, output)

    def shrunk(self, failures: Sequence[Ruling], seconds: float) -> list[Ruling]:
        """Move each failure to the smallest case that still fails, while time allows.

        They shrink side by side, so that a command is started once for a step of all.
        """
        best = {failure.law.id: failure for failure in failures}
        queues = {id: self.smaller_cases(failure) for id, failure in best.items()}
        deadline = time.monotonic() + seconds
        at_once = None if self.code.starts_each_batch else 1
        while (left := deadline - time.monotonic()) > 0:
            pairs = [pair for queue in queues.values() for pair in islice(queue, at_once)]
            if not pairs:
                break
            try:
                rulings = self.rule_on(pairs, left)
            except Fault:
                break
            for id, failure in {r.law.id: r for r in reversed(rulings) if r.broken}.items():
                best[id], queues[id] = failure, self.smaller_cases(failure)
        return list(best.values())

    def smaller_cases(self, failure: Ruling) -> Iterator[tuple[Law, Case]]:
        """The smaller cases to which the failure's law applies, from the smallest up."""
        if self.operation.random or failure.law.level is Level.REFUSAL:
            return  # bad input might shrink to good input
        for case in shrink.smaller(failure.case):
            if self.operation.shrinks_to(case) and failure.law.applies(case):
                yield failure.law, case


def key_of(call: Case) -> bytes:
    """What equal calls have in common."""
    return hashlib.sha256(pickle.dumps((call.inputs, call.repeat, call.process))).digest()
