"""The note that goes with a released file: what was done to it, and what it is not good for.

It is handed over with the file, so it holds no figure and no hidden label of the original.
"""

from collections.abc import Iterable, Sequence

from maskshap.maskings.private_distill import PrivateRelease
from maskshap.maskings.protect import Change
from maskshap.maskings.registry import Setting
from maskshap.report.text import printable
from maskshap.table.coded import CodedTable
from maskshap.table.column import MASKED, Column

NOT_FOR = (
    "Statements about any one person: do not try to find people, or to join it to other data.",
    "Extremes, rare values and small subgroups, which were changed on purpose.",
    "Standard errors and tests of significance, which do not allow for what was changed.",
)
NOT_FOR_COUNTS = "Exact counts: the number of rows and every share in it are noisy."
NOT_FOR_GROUPS = "Variances: rows share their values in groups, so the spread is too small."


def of_masking(masked: CodedTable, setting: Setting, changes: Sequence[Change]) -> str:
    """The note for a masked table."""
    method = [
        f"This table was masked for privacy with maskshap, setting {setting}. Its rows are in "
        "random order.",
        *setting.caveats,
    ]
    masked_by = {c.name: half for half, columns in setting.shares(masked.columns) for c in columns}
    columns = []
    for column in masked.columns:
        done = f"masked by {masked_by[column.name]}" if column.role in MASKED else "not masked"
        columns.append(f'"{column.name}" ({column.kind}): {done}.')
        columns += [change.for_analyst for change in changes if change.column == column.name]
    limits = [*NOT_FOR, *([NOT_FOR_GROUPS] if setting.k else [])]
    return _written(method, [*columns, *_left_out(masked.left_out)], limits)


def of_private_table(private: PrivateRelease, setting: Setting, left_out: Iterable[Column]) -> str:
    """The note for a synthetic table. All of it is public, or follows from noisy answers."""
    promise = private.guarantee
    method = [
        f"This table was made up with maskshap, by the method {promise.method}. It has "
        f"(ε, δ)-differential privacy for each {promise.unit}, with ε = {promise.epsilon:g} and "
        f"δ = {promise.delta:g}. Releases of the same people add up.",
        *setting.caveats,
        *private.notes,
    ]
    columns = [f'"{column.name}" ({column.kind}): made up.' for column in private.table.columns]
    return _written(method, [*columns, *_left_out(left_out)], [*NOT_FOR, NOT_FOR_COUNTS])


def _left_out(columns: Iterable[Column]) -> list[str]:
    return [f'"{column.name}": left out.' for column in columns]


def _written(method: Iterable[str], columns: Iterable[str], limits: Iterable[str]) -> str:
    lines = [
        *method,
        "",
        "What was done to each column:",
        *(f"- {sentence}" for sentence in columns),
        "",
        "What the file is not good for:",
        *(f"- {sentence}" for sentence in limits),
    ]
    return "".join(f"{printable(line)}\n" for line in lines)
