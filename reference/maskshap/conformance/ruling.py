"""One law, applied to the answers for one case."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap.conformance.answers import NoAnswer, Skipped
from maskshap.conformance.law import Broken, Case, Law, Level, Undecided
from maskshap.conformance.lawbook import general


@dataclass(frozen=True)
class Ruling:
    """The law held, unless it is broken or the case was skipped."""

    law: Law
    calls: list[Case]
    outputs: list[Any]
    broken: Broken | None = None
    skipped: Skipped | None = None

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


def rule(law: Law, calls: list[Case], outputs: list[Any]) -> Ruling:
    case, first = calls[0], outputs[0]
    for output in outputs:
        if isinstance(output, Skipped):
            return Ruling(law, calls, outputs, skipped=output)
    if case.hard and isinstance(first, NoAnswer) and first.refused:
        excuse = Skipped(f"A hard case, and refused. {first.problem}")
        return Ruling(law, calls, outputs, skipped=excuse)
    if law.check not in general.WITHOUT_NUMBERS:
        if isinstance(first, NoAnswer) and case.level is Level.REQUIRED:
            # The `answers` law reports it, once.
            return Ruling(law, calls, outputs, skipped=Skipped(first.problem, excused=False))
        for output in outputs:
            if isinstance(output, NoAnswer):
                return Ruling(law, calls, outputs, Broken(output.problem))
    try:
        with np.errstate(all="ignore"):  # a wrong answer can be anything
            law.check(case, *outputs)
    except Broken as broken:
        return Ruling(law, calls, outputs, broken)
    except Undecided as undecided:
        return Ruling(law, calls, outputs, skipped=Skipped(str(undecided)))
    return Ruling(law, calls, outputs)
