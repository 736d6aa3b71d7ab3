"""The steps of a release, from the coded original to a coded table that may be handed over."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import numpy as np

from maskshap.checks import quoted
from maskshap.fast.classes import Indices
from maskshap.maskings.apply import apply_masking
from maskshap.maskings.private_distill import DELTA, release_privately
from maskshap.measures.loss import loss_of
from maskshap.report import analyst_note
from maskshap.report.exposure import describe, verdict
from maskshap.report.text import printable
from maskshap.risk.assessment import assess_release
from maskshap.risk.effort import GLANCE
from maskshap.risk.gates import Guarantee, Judgement, judge
from maskshap.study.attempt import attempt_release
from maskshap.table.coded import CodedTable
from maskshap.table.column import Kind, Role
from maskshap.workflows.request import Request
from maskshap.workflows.suggestion import what_would_pass

PRIVATE_NEXT_STEP = (
    "Hand over the file and its note, and keep these figures to yourself. Each further release of "
    "the same people adds its epsilon, and choosing a setting by a study of this table is outside "
    "the guarantee."
)


@dataclass(frozen=True)
class Outcome:
    """A release before it becomes a frame or a file."""

    judgement: Judgement
    figures: list[str]  # for the steward, as are the next two
    changes: list[str]  # what was done about rare values
    next_step: str = ""
    table: CodedTable | None = None  # shuffled; None if a gate failed
    records: Indices | None = None  # for each of its rows, that row's place in the original, if any
    note: str = ""  # for the analyst

    def summary(self, *written: str) -> str:
        """The figures, any lines on what was written, and the verdict's three lines."""
        lines = [*self.figures, *map(printable, written), ""]
        return "\n".join([*lines, verdict(self.judgement, self.next_step)])


def release_table(
    table: CodedTable, request: Request, rng: np.random.Generator, *, progress: bool
) -> Outcome:
    if request.setting.private:
        return _made_up(table, request, rng, progress)
    return _masked(table, request, rng, progress)


def _masked(
    table: CodedTable, request: Request, rng: np.random.Generator, progress: bool
) -> Outcome:
    """Protect rare values, mask, measure and gate. Shuffle the rows if every gate holds."""
    request.check(table)
    setting = request.setting
    attempt = attempt_release(
        table, setting, request.gates, rng=rng, block_size=request.block_size, progress=progress
    )
    protected, masked, judgement = attempt.protected, attempt.masked, attempt.judgement

    loss = loss_of(protected.relabelled(table), masked)
    figures = [describe(judgement.assessment, loss), *_emptied(table, masked), *setting.caveats]
    changes = [change.for_steward for change in protected.changes]
    if not judgement.passed:
        suggestion = what_would_pass(table, request, judgement, rng, progress=progress)
        return Outcome(judgement, figures, changes, suggestion)

    records = rng.permutation(len(table))
    note = analyst_note.of_masking(masked, setting, protected.changes)
    return Outcome(judgement, figures, changes, "", masked.take(records), records, note)


def _emptied(table: CodedTable, masked: CodedTable) -> list[str]:
    """Count the values that became missing: a group cannot be partly empty."""
    lost, known = (masked.missing & ~table.missing).sum(axis=0), (~table.missing).sum(axis=0)
    counts = [
        f'{emptied:,} of {values:,} in "{name}"'
        for name, emptied, values in zip(table.names, lost, known, strict=True)
        if emptied
    ]
    return (
        [printable(f"Masking emptied cells that had a value: {', '.join(counts)}.")]
        if counts
        else []
    )


def _made_up(
    table: CodedTable, request: Request, rng: np.random.Generator, progress: bool
) -> Outcome:
    """Make up a private table. It is attacked for the steward's sake, but nothing turns on that."""
    setting, domain = request.setting, request.domain
    delta = DELTA if request.delta is None else request.delta
    private = release_privately(
        table,
        epsilon=setting.value,
        delta=delta,
        domain=domain,
        rows=request.rows,
        refuse_small=request.chosen is None,
    )
    promise = private.guarantee
    guarantee = Guarantee(promise.epsilon, promise.delta, promise.unit, promise.method)

    assessment = assess_release(
        table,
        private.table,
        remask=partial(
            apply_masking, setting=setting, rng=rng, safe=False, delta=delta, domain=domain
        ),
        gates=request.gates,
        paired=False,
        effort=GLANCE,
        rng=rng,
        progress=progress,
    )
    return Outcome(
        judge(assessment, request.gates, guarantee=guarantee),
        figures=[*_taken_as_public(table), "", describe(assessment)],
        changes=list(private.notes),
        next_step=PRIVATE_NEXT_STEP,
        table=private.table,
        note=analyst_note.of_private_table(private, setting, table.left_out),
    )


def _taken_as_public(table: CodedTable) -> list[str]:
    """List each column's name, kind and role, which the guarantee does not cover."""
    groups = defaultdict(list)
    for column in table.columns:
        kind = Kind.NUMBER if column.is_quantity else column.kind  # wholeness is learned with noise
        groups[f"{kind}, target" if column.name in table.targets else kind].append(column.name)
    for column in table.left_out:
        groups["the person" if column.role == Role.PERSON else "left out"].append(column.name)
    lines = [f"  {group}: {quoted(names, len(names))}" for group, names in groups.items()]
    if table.person is None:
        lines.append("  no column says whose row it is, so each row counts as one person")
    lines.append(
        "  how the cells are spelt, such as the decimal mark and the order of day and month"
    )
    return ["Taken as public (confirm it, or declare it with --domain):", *map(printable, lines)]
