"""What a steward asks of `release` or `mask`, and whether a table allows it."""

from dataclasses import asdict, dataclass, field
from typing import Any

from maskshap.checks import InputError, quoted
from maskshap.maskings.private_distill import PRIVATE_DISTILL, private_input
from maskshap.maskings.registry import FOR_ALL, Setting
from maskshap.risk.gates import Gates
from maskshap.table.coded import CodedTable
from maskshap.table.column import Role, Roles, having, names_of
from maskshap.table.describe import decisions, left_out

DEFAULT = Setting(PRIVATE_DISTILL, 1)
MANY_ROWS = 100_000  # above this, MDAV without blocks takes minutes


@dataclass(frozen=True)
class Request:
    """The options of one release. Those that its setting would ignore are refused."""

    chosen: Setting | None  # None asks for the default, a private release
    roles: Roles
    gates: Gates = field(default_factory=Gates)
    block_size: int | None = None
    delta: float | None = None  # this and the next two are for a private release
    domain: Any = None
    rows: int | None = None

    def __post_init__(self) -> None:
        setting = self.setting
        if setting.private and (asked := _given(asdict(self.gates))):
            raise InputError(
                f"{setting} takes no gate, such as {asked[0]}: a gate reads the exact records, "
                "which would break the guarantee.",
                f"Leave it out, or choose a masking that is gated, as in --with {FOR_ALL}.",
                code="private-gate",
            )
        ignored: dict[str, Any] = {}
        if not setting.masking.in_blocks:
            ignored |= {"block_size": self.block_size}
        if not setting.private:
            ignored |= {"delta": self.delta, "domain": self.domain, "rows": self.rows}
        if asked := _given(ignored):
            raise InputError(
                f"{asked[0]} has no effect on {setting.masking.name}.", "Leave it out."
            )

    @property
    def setting(self) -> Setting:
        return self.chosen or DEFAULT

    def coded(self, frame: Any) -> CodedTable:
        """Decide the frame's columns, by the roles and the domain of this request."""
        if self.setting.private:
            return private_input(frame, self.roles, self.domain)
        return CodedTable.of(frame, self.roles)

    def check(self, table: CodedTable) -> None:
        """Refuse a table that cannot be masked as asked. This reads the exact records."""
        _refuse_empty(table)
        self.gates.check_roles(self.roles.sensitive)
        self.setting.check(table.columns)
        if idle := self.setting.idle_half(table.columns):
            raise InputError(
                f"{idle} masks nothing in these columns.", idle.masking.parameter.stronger
            )

    def notes(self, table: CodedTable, rows: int) -> list[str]:
        """Say what was decided in making `table` of a frame with so many rows."""
        suggestion = "--categorical masks such a column as labels."
        unnamed = [
            column
            for column in having(table.left_out, Role.IDENTIFIER, Role.PERSON)
            if column.name not in self.roles.person
        ]
        notes = [f"{note} {suggestion}" for note in left_out(having(unnamed, Role.IDENTIFIER))]
        if person := names_of(having(table.left_out, Role.PERSON)):
            notes.append(f"Left out as the person: {quoted(person)}.")
        if unowned := rows - len(table):  # only a private release leaves them out
            notes.append(f"Left out {unowned:,} of the {rows:,} rows, which name no person.")
        notes += decisions([*table.columns, *unnamed])
        if self.setting.masking.in_blocks and self.block_size is None and len(table) > MANY_ROWS:
            notes.append(
                "Time grows with the square of the rows. --block-size 16384 is far faster."
            )
        return notes


def _given(options: dict[str, Any]) -> list[str]:
    """The flags of the options that have a value."""
    return [f"--{name.replace('_', '-')}" for name, value in options.items() if value is not None]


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
