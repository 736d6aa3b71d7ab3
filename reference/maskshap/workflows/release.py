"""Release a table: protect its rare values, mask it, measure and gate its risk, and shuffle it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import InputError, Seed
from maskshap.fast.classes import Indices
from maskshap.maskings.registry import one_setting
from maskshap.measures.loss import loss_of
from maskshap.report import analyst_note
from maskshap.report.exposure import describe, verdict
from maskshap.report.text import printable
from maskshap.risk.gates import Gates, Judgement
from maskshap.risk.results import Assessment
from maskshap.study.attempt import attempt_release
from maskshap.table import frames
from maskshap.table.coded import CodedTable
from maskshap.table.column import Roles
from maskshap.workflows.request import Request
from maskshap.workflows.suggestion import what_would_pass


@dataclass(frozen=True, eq=False, repr=False)
class Release:
    """What `release` gives. `table` is None unless it `passed`. Print it to see why.

    `summary` has the figures and the verdict, and `notes` what was decided and changed on the way.
    Both describe the original. Hand over only `table` and `analyst_note`.
    """

    table: Any
    assessment: Assessment
    passed: bool
    summary: str = ""
    notes: tuple[str, ...] = ()
    analyst_note: str = ""

    def __bool__(self) -> bool:  # or `if release(...)` would always hold
        return self.passed

    def __repr__(self) -> str:
        return "\n".join([*(f"Note: {sentence}" for sentence in self.notes), self.summary])


def release(
    table: Any,
    setting: str,
    *,
    target: Any = None,
    sensitive: Any = (),
    person: Any = None,
    keep: Any = (),
    drop: Any = (),
    categorical: Any = (),
    k: int | None = None,
    l: int | None = None,  # noqa: E741
    t: float | None = None,
    max_linkage: float | None = None,
    max_inference: float | None = None,
    max_membership: float | None = None,
    block_size: int | None = None,
    rng: Seed = None,
    progress: bool = False,
) -> Release:
    """Mask a frame, measure its risk and, only if every gate holds, return it with shuffled rows.

    `table` is a pandas, polars or Arrow frame, and comes back as what it was. `setting` is text
    such as "mdav:5". The other arguments are the flags of `maskshap release`; one that the command
    repeats takes a column's name or a list. Whoever knows `rng` can undo the noise and the
    shuffle, so leave it out for a real release.

    >>> from sklearn.datasets import load_diabetes
    >>> patients = load_diabetes(as_frame=True).data
    >>> release(patients, "mdav:50", rng=0).assessment.smallest_class
    50
    """
    if not isinstance(setting, str):
        raise InputError(f"setting = {setting!r} is no setting.", 'Pass text such as "mdav:5".')
    frame = frames.to_pandas(table, "table")
    named = map(checks.listed, (target, sensitive, person, keep, drop, categorical))
    gates = Gates(k, l, t, max_linkage, max_inference, max_membership)
    request = Request(one_setting(setting), Roles(*named).found_in(frame), gates, block_size)

    coded = CodedTable.of(frame, request.roles)
    outcome = release_table(coded, request, checks.generator(rng), progress=progress)

    released = None
    if outcome.table is not None:
        # The original's dtype of a relabelled column would list the labels that were hidden.
        relabelled = [
            c.name for c in outcome.table.columns if c.labels != coded.column(c.name).labels
        ]
        released = frames.from_pandas(outcome.table.to_frame(), frames.without(table, relabelled))
    return Release(
        released,
        outcome.judgement.assessment,
        outcome.judgement.passed,
        outcome.summary(),
        (*request.notes(coded), *outcome.changes),
        outcome.note,
    )


@dataclass(frozen=True)
class Outcome:
    """A release before it becomes a frame or a file."""

    judgement: Judgement
    figures: list[str]  # for the steward, as are the next two
    changes: list[str]  # what was done about rare values
    next_step: str = ""
    table: CodedTable | None = None  # shuffled; None if a gate failed
    records: Indices | None = None  # for each of its rows, that row's place in the original
    note: str = ""  # for the analyst

    def summary(self, *written: str) -> str:
        """The figures, any lines on what was written, and the verdict's three lines."""
        lines = [*self.figures, *map(printable, written), ""]
        return "\n".join([*lines, verdict(self.judgement, self.next_step)])


def release_table(
    table: CodedTable, request: Request, rng: np.random.Generator, *, progress: bool
) -> Outcome:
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
