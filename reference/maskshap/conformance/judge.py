"""Put cases to an implementation, in batches, and hold its answers to the laws."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from maskshap.conformance import shrink, wire
from maskshap.conformance.answers import Fault, NoAnswer, Skipped, read_output
from maskshap.conformance.law import Broken, Case, Law, Level
from maskshap.conformance.lawbook import general
from maskshap.conformance.operations import Operation

Ask: TypeAlias = Callable[[Sequence[Case], float], list[Any]]  # cases and seconds to answers


@dataclass(frozen=True)
class Trial:
    """One law on one case. It held unless it is broken or was skipped."""

    law: Law
    calls: list[Case]
    outputs: list[Any]
    broken: Broken | None = None
    skipped: Skipped | None = None

    @property
    def case(self) -> Case:
        return self.calls[0]


@dataclass
class Judge:
    """Remembers every answer, so that no question is asked twice."""

    operation: Operation
    ask: Ask
    stride: int | None  # how many smaller cases to try at once; None for all
    answers: dict[str, Any] = field(default_factory=dict)

    def hear(self, pairs: Sequence[tuple[Law, Case]], timeout: float) -> list[Trial]:
        """Try each law on its case, with one batch for all. May raise Fault."""
        calls = [law.calls(case) for law, case in pairs]
        unique = dict.fromkeys(call for some in calls for call in some)
        keys = {call: wire.dumps(call.inputs) for call in unique}
        new = {key: call for call, key in reversed(keys.items()) if key not in self.answers}
        if batch := list(reversed(new.values())):
            for call, output in zip(batch, self.ask(batch, timeout), strict=True):
                shape = self.operation.shape(call)
                self.answers[keys[call]] = read_output(output, shape, self.operation.finite)
        return [
            trial(law, some, [self.answers[keys[call]] for call in some])
            for (law, _), some in zip(pairs, calls, strict=True)
        ]

    def smallest(self, failures: Sequence[Trial], timeout: float) -> list[Trial]:
        """Move each failure to the smallest case that still fails, while time allows.

        They shrink side by side, so that a command is started once for a step of all.
        """
        best = {failure.law.id: failure for failure in failures}
        queues = {id: self.candidates(failure) for id, failure in best.items()}
        deadline = time.monotonic() + timeout
        while (left := deadline - time.monotonic()) > 0:
            pairs = [pair for queue in queues.values() for pair in islice(queue, self.stride)]
            if not pairs:
                break
            try:
                trials = self.hear(pairs, left)
            except Fault:
                break
            for id, failure in {t.law.id: t for t in reversed(trials) if t.broken}.items():
                best[id], queues[id] = failure, self.candidates(failure)
        return list(best.values())

    def candidates(self, failure: Trial) -> Iterator[tuple[Law, Case]]:
        """The smaller cases that are fair to the law, from the smallest up."""
        if failure.law.level is not Level.REFUSAL:  # bad input might shrink to good input
            for case in shrink.smaller(failure.case):
                if self.operation.shrinks_to(case) and failure.law.applies(case):
                    yield failure.law, case


def trial(law: Law, calls: list[Case], outputs: list[Any]) -> Trial:
    case = calls[0]
    for output in outputs:
        if isinstance(output, Skipped):
            return Trial(law, calls, outputs, skipped=output)
    if law.check not in (general.answers, general.refusals):
        if isinstance(outputs[0], NoAnswer) and case.level is Level.REQUIRED:
            # The `answers` law reports it, once.
            return Trial(law, calls, outputs, skipped=Skipped(outputs[0].problem))
        for output in outputs:
            if isinstance(output, NoAnswer):
                return Trial(law, calls, outputs, Broken(output.problem))
    try:
        with np.errstate(all="ignore"):  # a wrong answer can be anything
            law.check(case, *outputs)
    except Broken as broken:
        return Trial(law, calls, outputs, broken)
    return Trial(law, calls, outputs)
