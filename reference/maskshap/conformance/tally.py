"""From a law's rulings to its result: the counts, and the failure to show."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from maskshap.conformance import shrink
from maskshap.conformance.law import Law, Level
from maskshap.conformance.lawbook.microaggregation import grouped_rows
from maskshap.conformance.mistakes import cause_of
from maskshap.conformance.operations import Operation
from maskshap.conformance.result import Failure, LawResult
from maskshap.conformance.ruling import Ruling


@dataclass
class Tally:
    """The rulings so far."""

    operation: Operation
    binding: set[Level]
    known: dict[str, str] = field(default_factory=dict)
    rulings: dict[Law, list[Ruling]] = field(default_factory=dict)
    faults: dict[Law, str] = field(default_factory=dict)

    def add(self, rulings: Iterable[Ruling]) -> None:
        for ruling in rulings:
            self.rulings.setdefault(ruling.law, []).append(ruling)

    def results(self) -> list[LawResult]:
        """Level by level, in the order of the lawbook."""
        heard = [law for law in self.operation.laws if law in self.rulings or law in self.faults]
        results: list[LawResult] = []
        shown: set[str] = set()
        for law in sorted(heard, key=lambda law: list(Level).index(law.level)):
            results.append(result := self.result(law, shown))
            if result.failure and result.failure.ruling:
                shown.add(result.failure.ruling.case.id)
        return results

    def result(self, law: Law, shown: set[str]) -> LawResult:
        """The failure to show is the smallest, but one that no earlier law shows teaches more."""
        binding = law.level in self.binding
        if law in self.faults:
            return LawResult(law, binding, failure=Failure(fault=self.faults[law]))
        rulings = self.rulings[law]
        broken = [ruling for ruling in rulings if ruling.broken]
        skips = [ruling.skipped for ruling in rulings if ruling.skipped]
        counted = broken
        if law.feat and not binding and (wrong := [r for r in broken if not r.refused]):
            binding, counted = True, wrong
        fresh = [r for r in counted if law.id not in self.known and r.case.id not in self.known]
        failure = None
        if candidates := fresh or counted:
            failure = Failure(
                min(candidates, key=lambda r: (r.case.id in shown, shrink.size(r.case)))
            )
        listed = [law.id if law.id in self.known else r.case.id for r in counted]
        if len(skips) == len(rulings) and law.id in self.known:
            listed = [law.id]
        return LawResult(
            law,
            binding,
            passed=tuple(r.case.id for r in rulings if not (r.broken or r.skipped)),
            failed=tuple(r.case.id for r in broken),
            skips=tuple(skips),
            failure=failure,
            excuses={} if fresh else {id: self.known[id] for id in listed},
        )

    def told(self, result: LawResult, ruling: Ruling, rerun: str = "") -> LawResult:
        """The result, with its failure shown on this ruling."""
        cause = cause_of(self.operation, ruling, self.rulings[result.law])
        groups = ""
        if self.operation.makes_groups and ruling.answered:
            groups = grouped_rows(ruling.outputs[0])
        return replace(result, failure=Failure(ruling, cause=cause, rerun=rerun, groups=groups))


def passing(results: list[LawResult]) -> list[str]:
    """The ids of the laws and cases that passed, and nowhere failed."""
    passed = {id for r in results if r.passed for id in (r.law.id, *r.passed)}
    return sorted(passed - {id for r in results if r.failed for id in (r.law.id, *r.failed)})
