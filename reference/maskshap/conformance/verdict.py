"""The result of `verify`, and how it reads."""

import html
import json
import textwrap
from collections import Counter
from dataclasses import dataclass
from importlib import metadata
from typing import Any

from tabulate import tabulate

from maskshap.conformance.outcome import Outcome

VERSION = 1  # of as_dict
COLUMNS = ("law", "level", "result", "passed", "failed", "skipped")
MOST_LESSONS = 3  # further failures mostly repeat the first ones
MOST_ITEMS = 12  # of a list that is shown


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether an implementation conforms, law by law. Print it to see why."""

    operation: str
    seed: int
    outcomes: tuple[Outcome, ...]
    unexpected_passes: tuple[str, ...]
    whole: bool  # false if one law or one case was chosen

    @property
    def conforms(self) -> bool:
        """Every law that was required held on some case, and failed on none but known ones."""
        return not any(outcome.fails for outcome in self.outcomes)

    @property
    def failed(self) -> list[str]:
        """The ids of the required laws that were broken, known failures aside."""
        return [outcome.law.id for outcome in self.outcomes if outcome.status == "failed"]

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "version": VERSION,
            "maskshap": metadata.version("maskshap"),
            "operation": self.operation,
            "seed": self.seed,
            "whole": self.whole,
            "conforms": self.conforms,
            "laws": [outcome.as_dict() for outcome in self.outcomes],
            "unexpected_passes": list(self.unexpected_passes),
        }

    def __bool__(self) -> bool:  # or `assert verify(...)` could never fail
        return self.conforms

    def __repr__(self) -> str:
        return "\n\n".join([table(self, "simple"), *remarks(self), headline(self)])

    def _repr_html_(self) -> str:
        blocks = "".join(f"<pre>{html.escape(remark)}</pre>" for remark in remarks(self))
        title = f"<p><strong>{html.escape(headline(self))}</strong></p>"
        return f"<div>{title}{table(self, 'html')}{blocks}</div>"


def headline(verdict: Verdict) -> str:
    binding = [outcome for outcome in verdict.outcomes if outcome.binding]
    count = Counter(outcome.status for outcome in binding)
    words = {
        "passed": "passed",
        "failed": "failed",
        "known": "known to fail",
        "skipped": "not judged",
    }
    tally = ", ".join(f"{count[status]} {word}" for status, word in words.items() if count[status])
    success = "conforms" if verdict.whole else "passes this part of the suite"
    result = success if verdict.conforms else "does not conform"
    if verdict.conforms and any(outcome.skips for outcome in binding):
        result += " on the cases that it answered"
    return f"{verdict.operation}: {result}. Required laws: {tally}."


def table(verdict: Verdict, style: str) -> str:
    rows = [
        (o.law.id, o.law.level, o.status, len(o.passed), len(o.failed), len(o.skips))
        for o in verdict.outcomes
    ]
    return str(tabulate(rows, COLUMNS, tablefmt=style))


def remarks(verdict: Verdict) -> list[str]:
    """The first failures in full, and then a line for everything else that needs saying."""
    failed = [outcome for outcome in verdict.outcomes if outcome.status == "failed"]
    faults = [o.failure.fault for o in failed if o.failure and o.failure.fault]
    by_case: dict[str, Outcome] = {}
    for outcome in failed:
        if outcome.failure and outcome.failure.trial:
            by_case.setdefault(outcome.failure.trial.case.id, outcome)
    lessons = [lesson(outcome) for outcome in list(by_case.values())[:MOST_LESSONS]]
    notes = []
    if more := len(failed) - len(faults) - len(lessons):
        notes.append(f"{more} more failed. To see one, add --law ID, or law=ID in Python.")
    if not any(outcome.law.id.endswith(".answers") for outcome in failed):
        reasons = dict.fromkeys(reason for o in verdict.outcomes for reason in o.skips)
        notes += [f"Skipped, and so not passed: {reason}" for reason in list(reasons)[:3]]
    excuses = {id: why for outcome in verdict.outcomes for id, why in outcome.excuses.items()}
    notes += [f"Known failure, {id}: {why}" for id, why in excuses.items()]
    for outcome in verdict.outcomes:
        if outcome.status == "differs" and outcome.failure and not failed:
            detail = outcome.failure.fault or some(outcome.failed)
            notes.append(f"Differs, which is allowed: {outcome.law.sentence} ({detail})")
    notes += [
        f"Unexpected pass: {id} is listed as a known failure. Remove it from the file."
        for id in verdict.unexpected_passes
    ]
    return [*dict.fromkeys(faults), *lessons, *(["\n".join(notes)] if notes else [])]


def lesson(outcome: Outcome) -> str:
    """One failure, told so that it can be mended."""
    law, fields = outcome.law, outcome.failure.as_dict() if outcome.failure else {}
    lines = [
        ("law", f"{law.sentence} (specs/formulas/{law.page}.md)"),
        ("problem", fields["problem"]),
    ]
    first, *others = fields.get("inputs", [{}])
    lines += [(name, shown(value)) for name, value in first.items()]
    for number, inputs in enumerate(others, 2):
        changed = (f"{name} = {shown(v)}" for name, v in inputs.items() if v != first[name])
        lines.append((f"call {number}", ", ".join(changed) or "the same"))
    lines += [(name, shown(fields[name])) for name in ("expected", "got") if name in fields]
    lines += [("likely cause", fields.get("cause")), ("fails on", some(outcome.failed))]
    lines += [("rerun", fields.get("rerun"))]
    width = max(len(name) for name, _ in lines) + 4
    body = [
        f"  {name}".ljust(width) + textwrap.indent(text, " " * width)[width:]
        for name, text in lines
        if text
    ]
    return "\n".join([f"FAILED {law.id}", *body])


def some(ids: tuple[str, ...]) -> str:
    return ", ".join(ids[:4]) + (f" and {len(ids) - 4} more" if len(ids) > 4 else "")


def shown(value: Any) -> str:
    """JSON with long lists cut short, and with enough digits to tell a float32 from its neighbour.

    >>> shown({"data": [[1.0, 0.1 + 0.2]], "k": 2})
    '{data: [[1, 0.3]], k: 2}'
    """
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {shown(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        more = [f"... {len(value)} in all"] if len(value) > MOST_ITEMS else []
        return "[" + ", ".join([*map(shown, value[:MOST_ITEMS]), *more]) + "]"
    if isinstance(value, float):
        return f"{value:.14g}"
    return value if isinstance(value, str) else json.dumps(value)
