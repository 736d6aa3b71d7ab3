"""How one law fared."""

from dataclasses import dataclass, field
from typing import Any

from maskshap.conformance import wire
from maskshap.conformance.answers import Skipped
from maskshap.conformance.law import Law
from maskshap.conformance.ruling import Ruling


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
                "inputs": [call.inputs for call in self.ruling.calls],
                "expected": broken.expected,
                "got": broken.got,
                "groups": self.groups or None,
                "cause": self.cause or None,
                "rerun": self.rerun or None,
            }
        return {name: wire.plain(value) for name, value in fields.items() if value is not None}


@dataclass(frozen=True)
class LawResult:
    law: Law
    binding: bool  # the law's level was required, or it is a feat that got a wrong answer
    passed: tuple[str, ...] = ()  # ids of cases
    failed: tuple[str, ...] = ()
    skips: tuple[Skipped, ...] = ()
    failure: Failure | None = None
    # The entries of the known-failures file that cover it, if together they cover all of it.
    excuses: dict[str, str] = field(default_factory=dict)

    @property
    def status(self) -> str:
        if self.excuses:
            return "known"
        if self.failure:
            return "failed" if self.binding else "differs"
        return "passed" if self.passed else "skipped"

    @property
    def fails(self) -> bool:
        """Whether it costs the verdict. So does a law that errors kept from every case."""
        unjudged = self.status == "skipped" and not all(skip.excused for skip in self.skips)
        return self.binding and (self.status == "failed" or unjudged)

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
        }
