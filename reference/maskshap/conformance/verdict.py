"""The result of `verify`, and how it reads."""

import html
import json
import textwrap
from collections import Counter
from dataclasses import dataclass
from typing import Any

from tabulate import tabulate

from maskshap import __version__
from maskshap.conformance.law import MOST_ITEMS, Level
from maskshap.conformance.results import LawResult

VERSION = 1  # of as_dict
COLUMNS = ("law", "level", "result", "passed", "failed", "skipped")
MOST_SHOWN = 3  # further failures mostly repeat the first ones
MOST_CALLS = 3  # beyond the first, of a law that compares many


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether an implementation conforms, law by law. Print it to see why."""

    operation: str
    seed: int
    outcomes: tuple[LawResult, ...]
    unexpected_passes: tuple[str, ...]
    whole: bool  # false if only some laws or some cases were chosen
    float32: bool = False  # whether it was judged at that precision
    notes: tuple[str, ...] = ()
    in_hand: bool = False  # whether one given answer was judged, and no implementation

    @property
    def conforms(self) -> bool:
        """No required law failed, known failures aside, and some answer was judged."""
        binding = [result for result in self.outcomes if result.binding]
        # That an answer has the right shape says too little, if there was more to ask.
        telling = [result for result in binding if not result.law.id.endswith(".answers")]
        judged = any(result.status != "skipped" for result in telling or binding)
        return judged and not any(result.fails for result in binding)

    @property
    def failed(self) -> list[str]:
        """The ids of the required laws that were broken, known failures aside."""
        return [result.law.id for result in self.outcomes if result.status == "failed"]

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "version": VERSION,
            "maskshap": __version__,
            "operation": self.operation,
            "seed": self.seed,
            "whole": self.whole,
            "conforms": self.conforms,
            "laws": [result.as_dict() for result in self.outcomes],
            "unexpected_passes": list(self.unexpected_passes),
            "float32": self.float32,
            "in_hand": self.in_hand,
            "notes": list(self.notes),
            "help": help_for(self.operation),
        }

    def __bool__(self) -> bool:  # or `assert verify(...)` could never fail
        return self.conforms

    def __repr__(self) -> str:
        return "\n\n".join([law_table(self, "simple"), *remarks(self), headline(self)])

    def _repr_html_(self) -> str:
        blocks = "".join(f"<pre>{html.escape(remark)}</pre>" for remark in remarks(self))
        title = f"<p><strong>{html.escape(headline(self))}</strong></p>"
        return f"<div>{title}{law_table(self, 'html')}{blocks}</div>"


def help_for(operation: str) -> str:
    return f"maskshap laws {operation}"


def headline(verdict: Verdict) -> str:
    binding = [result for result in verdict.outcomes if result.binding]
    count = Counter(result.status for result in binding)
    words = {
        "passed": "passed",
        "failed": "failed",
        "known": "known to fail",
        "skipped": "not judged",
    }
    tally = ", ".join(f"{count[status]} {word}" for status, word in words.items() if count[status])
    if not verdict.conforms:
        failed = any(result.fails for result in binding)
        said = "does not conform" if failed else "does not conform, as too little could be judged"
        return f"{verdict.operation}: {said}. Required laws: {tally}."
    said = "conforms" if verdict.whole else "passes this part of the suite"
    if all(result.law.calls_code for result in binding):  # they search, and may miss
        said = "conforms as far as this test can tell, which is no proof"
    if verdict.in_hand:
        said = "this answer obeys the laws that could be judged"
    if verdict.float32:
        said += " in float32"
    first = binding[0]  # in a whole run, the law `answers`, which meets every valid case
    if first.skips:
        answered = len(first.passed) + len(first.failed)
        said += f" on the cases that it answered, {answered} of {answered + len(first.skips)}"
    return f"{verdict.operation}: {said}. Required laws: {tally}."


def law_table(verdict: Verdict, style: str) -> str:
    rows = [
        (r.law.id, r.law.level, r.status, len(r.passed), len(r.failed), len(r.skips))
        for r in verdict.outcomes
    ]
    return str(tabulate(rows, COLUMNS, tablefmt=style))


def remarks(verdict: Verdict) -> list[str]:
    """The first failures in full, and then a line for everything else that needs saying."""
    failed = [result for result in verdict.outcomes if result.status == "failed"]
    faults = [r.failure.fault for r in failed if r.failure and r.failure.fault]
    by_case: dict[str, LawResult] = {}
    for result in failed:
        if result.failure and result.failure.ruling:
            own = result.law.calls_code  # it made its own calls, so it repeats no other failure
            by_case.setdefault(result.law.id if own else result.failure.ruling.case.id, result)
    shown_in_full = [
        in_full(result, verdict.operation) for result in list(by_case.values())[:MOST_SHOWN]
    ]
    notes = []
    if more := len(failed) - len(faults) - len(shown_in_full):
        how = "--json, or as_dict()" if verdict.in_hand else "--law ID, or law=ID"
        notes.append(f"{more} more failed. To see more, add {how} in Python.")
    if not any(result.law.id.endswith(".answers") for result in failed):
        reasons = dict.fromkeys(skip.reason for r in verdict.outcomes for skip in r.skips)
        notes += [f"Skipped, and so not passed: {reason}" for reason in list(reasons)[:3]]
    excuses = {id: why for result in verdict.outcomes for id, why in result.excuses.items()}
    notes += [f"Known failure, {id}: {why}" for id, why in excuses.items()]
    if not failed:
        notes += [departure(result) for result in verdict.outcomes if result.status == "differs"]
    notes += [
        f"Unexpected pass: {id} is listed as a known failure. Remove it from the file."
        for id in verdict.unexpected_passes
    ]
    notes += verdict.notes
    reports = [report for result in verdict.outcomes for report in result.reports]
    return [
        *dict.fromkeys(faults),
        *shown_in_full,
        *reports,
        *(["\n".join(notes)] if notes else []),
    ]


def departure(result: LawResult) -> str:
    """What the implementation did, under a law that was not required."""
    if result.failure and result.failure.fault:
        return f"Not required, and not met: {result.law.id}. {result.failure.fault}"
    cases = some(result.failed)
    if result.law.level is Level.REFUSAL:
        return f"Not required, and not met: some bad input was not refused ({cases})."
    return f'Not required, and not met: the convention "{result.law.sentence}" ({cases})'


def in_full(result: LawResult, operation: str) -> str:
    """One failure, with all that it takes to mend it."""
    law, fields = result.law, result.failure.as_dict() if result.failure else {}
    lines = [("law", law.sentence), ("problem", fields["problem"])]
    # A law that made its own calls describes their inputs itself.
    first, *others = [{}] if law.calls_code else fields.get("inputs", [{}])
    lines += [(name, shown(value)) for name, value in first.items()]
    for number, inputs in enumerate(others[:MOST_CALLS], 2):
        changed = (f"{name} = {shown(v)}" for name, v in inputs.items() if v != first[name])
        lines.append((f"call {number}", ", ".join(changed) or "the same"))
    lines += [(name, shown(fields[name])) for name in ("expected", "got") if name in fields]
    lines += fields.get("details", {}).items()
    lines += [("rows grouped", fields.get("groups")), ("likely cause", fields.get("cause"))]
    lines.append(("fails on", "" if law.calls_code else some(result.failed)))
    lines.append(("rerun", fields.get("rerun")))
    if law.may_refuse:
        lines.append(("note", "This input may be refused, but not answered wrongly."))
    lines.append(("help", help_for(operation)))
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
        # Of a long list of lists, a few are enough to show their kind.
        count = 3 if more and isinstance(value[0], list | dict) else MOST_ITEMS
        return "[" + ", ".join([*map(shown, value[:count]), *more]) + "]"
    if isinstance(value, float):
        return f"{value:.14g}"
    return value if isinstance(value, str) else json.dumps(value)
