"""How one law fared."""

from dataclasses import dataclass, field
from typing import Any

from maskshap.conformance import wire
from maskshap.conformance.judge import Trial
from maskshap.conformance.law import Law


@dataclass(frozen=True)
class Failure:
    """The smallest trial that broke a law, or else the fault that lost its whole batch."""

    trial: Trial | None = None
    fault: str = ""
    cause: str = ""
    rerun: str = ""

    def as_dict(self) -> dict[str, Any]:
        """Plain JSON values. What is not known is left out."""
        fields: dict[str, Any] = {"problem": self.fault}
        if self.trial and (broken := self.trial.broken):
            fields = {
                "problem": broken.problem,
                "case": self.trial.case.id,
                "inputs": [call.inputs for call in self.trial.calls],
                "expected": broken.expected,
                "got": broken.got,
                "cause": self.cause or None,
                "rerun": self.rerun or None,
            }
        return {name: wire.plain(value) for name, value in fields.items() if value is not None}


@dataclass(frozen=True)
class Outcome:
    law: Law
    binding: bool  # whether the law's level was required
    passed: tuple[str, ...] = ()  # ids of cases
    failed: tuple[str, ...] = ()
    skips: tuple[str, ...] = ()  # reasons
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
        """Whether it costs the verdict. A law that no case was judged by has not passed."""
        return self.binding and self.status in ("failed", "skipped")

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
