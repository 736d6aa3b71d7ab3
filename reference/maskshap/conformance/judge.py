"""Put cases to an implementation, in batches, and hold its answers to the laws."""

import hashlib
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeAlias

from maskshap.conformance import shrink
from maskshap.conformance.answers import Fault, Late, NoAnswer, Skipped
from maskshap.conformance.declared import Declared
from maskshap.conformance.law import Case, Law, Level
from maskshap.conformance.operations import Operation
from maskshap.conformance.ruling import Ruling, rule

Ask: TypeAlias = Callable[[Sequence[Case], float], list[Any]]  # cases and seconds to answers

MOST_LATE = 2  # hard cases. The rest cost more, and are not tried.


@dataclass
class Judge:
    """Remembers every answer, so that no question is asked twice."""

    operation: Operation
    ask: Ask
    declared: Declared
    batched: bool  # each batch costs a start, as for a command
    answers: dict[bytes, Any] = field(default_factory=dict)

    def hear(self, pairs: Sequence[tuple[Law, Case]], timeout: float) -> list[Ruling]:
        """Try each law on its case, with one batch for all. May raise Fault."""
        calls = [law.calls(case) for law, case in pairs]
        answers = self.answers_to([call for some in calls for call in some], timeout)
        return [
            rule(law, some, [answers[call] for call in some])
            for (law, _), some in zip(pairs, calls, strict=True)
        ]

    def answers_to(self, calls: Sequence[Case], timeout: float) -> dict[Case, Any]:
        keys = {call: key_of(call) for call in dict.fromkeys(calls)}
        batch: dict[bytes, Case] = {}
        for call, key in keys.items():
            if key not in self.answers and key not in batch:
                if reason := self.declared.excludes(call):
                    self.answers[key] = Skipped(reason)
                else:
                    batch[key] = call
        outputs = self.ask(list(batch.values()), timeout) if batch else []
        for (key, call), output in zip(batch.items(), outputs, strict=True):
            self.answers[key] = self.operation.read(call, output)
        return {call: self.answers[key] for call, key in keys.items()}

    def hear_hard(self, pairs: Sequence[tuple[Law, Case]], timeout: float) -> list[Ruling]:
        """Each case has its own time, so that a slow one hides no wrong answer to another."""
        cases, late = list(dict.fromkeys(case for _, case in pairs)), 0
        if self.batched and len(cases) > 1:
            try:
                return self.hear(pairs, timeout)
            except Fault:
                pass  # one by one, it shows which case is to blame
        slow = Skipped(f"A hard case, left unanswered when {timeout:.3g} s were up.")
        for case in cases:
            if late >= MOST_LATE:
                self.answers[key_of(case)] = slow
                continue
            try:
                self.answers_to([case], timeout)
            except Late:
                self.answers[key_of(case)], late = slow, late + 1
            except Fault as fault:
                self.answers[key_of(case)] = NoAnswer(str(fault))
        return self.hear(pairs, timeout)

    def smallest(self, failures: Sequence[Ruling], timeout: float) -> list[Ruling]:
        """Move each failure to the smallest case that still fails, while time allows.

        They shrink side by side, so that a command is started once for a step of all.
        """
        best = {failure.law.id: failure for failure in failures}
        queues = {id: self.candidates(failure) for id, failure in best.items()}
        deadline, stride = time.monotonic() + timeout, None if self.batched else 1
        while (left := deadline - time.monotonic()) > 0:
            pairs = [pair for queue in queues.values() for pair in islice(queue, stride)]
            if not pairs:
                break
            try:
                rulings = self.hear(pairs, left)
            except Fault:
                break
            for id, failure in {r.law.id: r for r in reversed(rulings) if r.broken}.items():
                best[id], queues[id] = failure, self.candidates(failure)
        return list(best.values())

    def candidates(self, failure: Ruling) -> Iterator[tuple[Law, Case]]:
        """The smaller cases that are fair to the law, from the smallest up."""
        if failure.law.level is not Level.REFUSAL:  # bad input might shrink to good input
            for case in shrink.smaller(failure.case):
                if self.operation.shrinks_to(case) and failure.law.applies(case):
                    yield failure.law, case


def key_of(call: Case) -> bytes:
    return hashlib.sha256(pickle.dumps((call.inputs, call.repeat))).digest()
