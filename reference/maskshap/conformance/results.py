"""How each law fared: its counts, the failure to show, and that failure's likely cause."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from maskshap.conformance import shrink, wire
from maskshap.conformance.answers import Skipped
from maskshap.conformance.judge import Ruling, rule
from maskshap.conformance.law import Law, Level, agree
from maskshap.conformance.operation import Formula, Operation
from maskshap.conformance.shared.columns import grouped_rows
from maskshap.conformance.shrink import numbers_in

MOST_NUMBERS = 20_000  # of a case on which the wrong formulas are tried
OTHER_CASES = 8  # on which a cause must fit too: so many that failed, and as many that passed


@dataclass(frozen=True)
class Failure:
    """The smallest case that broke a law, or else the fault that lost its whole batch."""

    ruling: Ruling | None = None
    fault: str = ""
    cause: str = ""
    rerun: str = ""
    groups: str = ""  # for a grouping, the rows that the answer makes equal

    def as_dict(self) -> dict[str, Any]:
        """Plain JSON values. What is not known is left out."""
        fields: dict[str, Any] = {"problem": self.fault}
        if self.ruling and (broken := self.ruling.broken):
            fields = {
                "problem": broken.problem,
                "case": self.ruling.case.id,
                "inputs": [call.inputs for call in broken.calls or self.ruling.calls],
                "expected": broken.expected,
                "got": broken.got,
                "details": broken.lines or None,
                "groups": self.groups or None,
                "cause": self.cause or None,
                "rerun": self.rerun or None,
            }
        return {name: wire.plain(value) for name, value in fields.items() if value is not None}


@dataclass(frozen=True)
class LawResult:
    """How one law fared on all its cases."""

    law: Law
    binding: bool  # its level was required, or an input that may be refused got a wrong answer
    passed: tuple[str, ...] = ()  # ids of cases
    failed: tuple[str, ...] = ()
    skips: tuple[Skipped, ...] = ()
    failure: Failure | None = None
    # The entries of the known-failures file that cover it, if together they cover all of it.
    excuses: dict[str, str] = field(default_factory=dict)
    reports: tuple[str, ...] = ()  # what the check had to say of cases that passed
    figures: Mapping[str, Any] | None = None  # what it measured, whether it passed or not

    @property
    def status(self) -> str:
        if self.excuses:
            return "known"
        if self.failure:
            return "failed" if self.binding else "differs"
        return "passed" if self.passed else "skipped"

    @property
    def fails(self) -> bool:
        """Whether it fails the verdict. So does a law that errors kept from every case."""
        unjudged = self.status == "skipped" and not all(skip.excused for skip in self.skips)
        return self.binding and (self.status == "failed" or unjudged)

    @property
    def shown(self) -> Ruling | None:
        """The ruling that its failure shows."""
        return self.failure.ruling if self.failure else None

    def as_dict(self) -> dict[str, Any]:
        return {
            "id": self.law.id,
            "level": str(self.law.level),
            "sentence": self.law.sentence,
            "page": f"specs/formulas/{self.law.page}.md",
            "status": self.status,
            "passed": len(self.passed),
            "failed": list(self.failed),
            "skipped": len(self.skips),
            "failure": self.failure.as_dict() if self.failure else None,
            "reports": list(self.reports),
            **({"figures": wire.plain(dict(self.figures))} if self.figures else {}),
        }


def results_of(
    laws: Sequence[Law],
    rulings: Sequence[Ruling],
    binding: set[Level],
    known: Mapping[str, str],
    faults: Mapping[Law, str],
) -> list[LawResult]:
    """A result for each law that was tried, level by level."""
    results: list[LawResult] = []
    for law in sorted(laws, key=lambda law: list(Level).index(law.level)):
        if law in faults:
            results.append(LawResult(law, law.level in binding, failure=Failure(fault=faults[law])))
        elif own := [ruling for ruling in rulings if ruling.law is law]:
            shown = {result.shown.case.id for result in results if result.shown}
            results.append(result_of(law, own, law.level in binding, known, shown))
    return results


def result_of(
    law: Law, rulings: list[Ruling], binding: bool, known: Mapping[str, str], shown: set[str]
) -> LawResult:
    """Count one law's rulings. Its failure is the smallest case that is not `shown` already."""
    broken = [ruling for ruling in rulings if ruling.broken]
    skips = [ruling.skipped for ruling in rulings if ruling.skipped]
    counted = broken
    if law.may_refuse and not binding and (wrong := [r for r in broken if not r.refused]):
        binding, counted = True, wrong
    new = [r for r in counted if law.id not in known and r.case.id not in known]
    failure = None
    if candidates := new or counted:
        failure = Failure(min(candidates, key=lambda r: (r.case.id in shown, shrink.size(r.case))))
    listed = [law.id if law.id in known else r.case.id for r in counted]
    if len(skips) == len(rulings) and law.id in known:
        listed = [law.id]
    return LawResult(
        law,
        binding,
        passed=tuple(r.case.id for r in rulings if not (r.broken or r.skipped)),
        failed=tuple(r.case.id for r in broken),
        skips=tuple(skips),
        failure=failure,
        excuses={} if new else {id: known[id] for id in listed},
        reports=tuple(dict.fromkeys(r.report.text for r in rulings if r.report)),
        figures=next((said.figures for r in rulings if (said := r.broken or r.report)), None),
    )


def passing(results: list[LawResult]) -> list[str]:
    """The ids of the laws and cases that passed, and nowhere failed."""
    passed = {id for r in results if r.passed for id in (r.law.id, *r.passed)}
    return sorted(passed - {id for r in results if r.failed for id in (r.law.id, *r.failed)})


def explained_failure(op: Operation, shown: Ruling, rulings: Sequence[Ruling]) -> Failure:
    """The failure on this ruling, with its likely cause and, for a grouping, its groups."""
    cause = cause_of(op, shown, [ruling for ruling in rulings if ruling.law is shown.law])
    groups = grouped_rows(shown.outputs[0]) if op.makes_groups and shown.answered else ""
    return Failure(shown, cause=cause, groups=groups)


def cause_of(op: Operation, shown: Ruling, others: Sequence[Ruling]) -> str:
    """The mistake that gives the wrong answer shown, and the law's other answers too; or "".

    On a case shrunk to a few numbers, unrelated mistakes agree by chance. So three in four of the
    other cases must fit as well. Ties may spoil the rest.
    """
    if not shown.broken or not shown.answered or shown.law.level is Level.REFUSAL:
        return ""
    if shown.broken.cause or shown.law.calls_code:
        return shown.broken.cause  # a check names one only after the same kind of test
    answered = [ruling for ruling in others if ruling.answered]
    failed, passed = [r for r in answered if r.broken], [r for r in answered if not r.broken]
    if only_float32(op, [shown, *failed]):
        return "The answer is right to float32's precision. If that is meant, declare float32."
    if numbers_in(shown.case) > MOST_NUMBERS:
        return ""
    for cause, formula in op.mistakes.items():
        outputs = answers_of(formula, op, shown)
        if fits(outputs, op, shown) and rule(shown.law, shown.calls, outputs).broken:
            samples = (sample(failed), sample(passed))
            fitting = [[fits(answers_of(formula, op, r), op, r) for r in some] for some in samples]
            if all(4 * sum(some) >= 3 * len(some) for some in fitting):
                return cause
    return ""


def sample(rulings: list[Ruling]) -> list[Ruling]:
    """A few of the rulings, spread over all that are small enough."""
    small = [ruling for ruling in rulings if numbers_in(ruling.case) <= MOST_NUMBERS]
    return small[:: 1 + len(small) // OTHER_CASES]


def answers_of(formula: Formula, op: Operation, ruling: Ruling) -> list[Any]:
    """What a wrong formula gives for the ruling's calls."""
    with np.errstate(all="ignore"):
        return [op.read(call, formula(call)) for call in ruling.calls]


def fits(outputs: list[Any], op: Operation, ruling: Ruling) -> bool:
    """Whether these outputs are the ones that the code gave."""
    return all(
        isinstance(made, np.ndarray) and agree(got, made, op.output.tolerance(call, made))
        for call, made, got in zip(ruling.calls, outputs, ruling.outputs, strict=True)
    )


def only_float32(op: Operation, failed: list[Ruling]) -> bool:
    """Whether the wrong answers are float32 numbers, and the law holds at that precision."""
    cells = np.concatenate([output.ravel() for ruling in failed for output in ruling.outputs])
    with np.errstate(all="ignore"):
        # Numbers such as 0 and 0.5 are float32 numbers by chance.
        if not agree(cells, cells.astype(np.float32), 0) or agree(cells, cells.round(4), 0):
            return False
    return not any(
        rule(r.law, [op.in_float32(call) for call in r.calls], r.outputs).broken for r in failed
    )
