"""`release` for frames: code the table, release it, and turn the result into a frame again."""

from dataclasses import dataclass
from typing import Any

from maskshap import checks
from maskshap.checks import InputError, Seed
from maskshap.maskings.registry import one_setting
from maskshap.risk.gates import Gates
from maskshap.risk.results import Assessment
from maskshap.table import frames
from maskshap.table.column import Roles
from maskshap.workflows.release_steps import release_table
from maskshap.workflows.request import Request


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
    setting: str | None = None,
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
    delta: float | None = None,
    domain: Any = None,
    rows: int | None = None,
    rng: Seed = None,
    progress: bool = False,
) -> Release:
    """Make a version of a pandas, polars or Arrow frame that is safe to hand over.

    With no `setting`, it is a synthetic table with differential privacy, "private-distill:1".
    With one such as "mdav:20", the table is masked, and returned only if every gate holds.

    The other arguments are the flags of `maskshap release`; one that the command repeats takes a
    column's name or a list, and `domain` is as in `private_distill`. Whoever knows `rng` can undo
    the noise and the shuffle, so leave it out for a real release. A private one takes none.

    >>> from sklearn.datasets import load_diabetes
    >>> patients = load_diabetes(as_frame=True).data
    >>> release(patients, "mdav:50", rng=0).assessment.smallest_class
    50
    """
    if not isinstance(setting, str | None):
        raise InputError(f"setting = {setting!r} is no setting.", 'Pass text such as "mdav:5".')
    frame = frames.to_pandas(table, "table")
    named = map(checks.listed, (target, sensitive, person, keep, drop, categorical))
    gates = Gates(k, l, t, max_linkage, max_inference, max_membership)
    chosen = None if setting is None else one_setting(setting)
    request = Request(chosen, Roles(*named).found_in(frame), gates, block_size, delta, domain, rows)
    if request.setting.private and rng is not None:
        raise InputError("A private release takes no seed, as one would undo it.", "Leave rng out.")

    coded = request.coded(frame)
    outcome = release_table(coded, request, checks.generator(rng), progress=progress)

    released = None
    if outcome.table is not None:
        # The original's dtype may list labels that were hidden, so such a column gets a new one.
        renewed = [
            column.name
            for column in outcome.table.columns
            if request.setting.private or column.labels != coded.column(column.name).labels
        ]
        released = frames.from_pandas(outcome.table.to_frame(), frames.without(table, renewed))
    return Release(
        released,
        outcome.judgement.assessment,
        outcome.judgement.passed,
        outcome.summary(),
        (*request.notes(coded, len(frame)), *outcome.changes),
        outcome.note,
    )
