"""What a steward asks of `release` or `mask`, and whether a table allows it."""

from dataclasses import dataclass, field

from maskshap.checks import InputError, quoted
from maskshap.maskings.registry import Setting
from maskshap.risk.gates import Gates
from maskshap.table.coded import CodedTable
from maskshap.table.column import Role, Roles, having, names_of
from maskshap.table.describe import decisions, left_out

MANY_ROWS = 100_000  # above this, MDAV without blocks takes minutes


@dataclass(frozen=True)
class Request:
    setting: Setting
    roles: Roles
    gates: Gates = field(default_factory=Gates)
    block_size: int | None = None

    def check(self, table: CodedTable) -> None:
        """Refuse a table that cannot be masked as asked, or an option that would be ignored."""
        setting = self.setting
        _refuse_empty(table)
        self.gates.check_roles(self.roles.sensitive)
        if self.block_size is not None and not setting.masking.in_blocks:
            raise InputError(
                f"--block-size has no effect on {setting.masking.name}.", "Leave it out."
            )
        setting.check(table.columns)
        if idle := setting.idle_half(table.columns):
            raise InputError(
                f"{idle} masks nothing in these columns.", idle.masking.parameter.stronger
            )

    def notes(self, table: CodedTable) -> list[str]:
        """Say what was decided about each column that the steward did not name."""
        suggestion = "--categorical masks such a column as labels."
        unnamed = [
            column
            for column in having(table.left_out, Role.IDENTIFIER, Role.PERSON)
            if column.name not in self.roles.person
        ]
        notes = [f"{note} {suggestion}" for note in left_out(having(unnamed, Role.IDENTIFIER))]
        if person := names_of(having(table.left_out, Role.PERSON)):
            notes.append(f"Left out as the person: {quoted(person)}.")
        notes += decisions([*table.columns, *unnamed])
        if self.setting.masking.in_blocks and self.block_size is None and len(table) > MANY_ROWS:
            notes.append(
                "Time grows with the square of the rows. --block-size 16384 is far faster."
            )
        return notes


def _refuse_empty(table: CodedTable) -> None:
    if len(table) < 2:
        raise InputError(
            f"The table has {'only one row' if len(table) else 'no rows'}, and a masking hides "
            "each row among others.",
            "Check that the whole table was saved.",
            code="too-few-rows",
        )
    if table.missing.all() and table.columns:
        raise InputError(
            f"Every cell of {quoted(table.names)} is missing, so there is nothing to mask.",
            "Check that the whole table was saved.",
            code="no-values",
        )
