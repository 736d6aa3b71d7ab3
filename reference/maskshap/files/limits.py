"""How large a file may be. Each limit is checked before the memory that it guards is used."""

from maskshap.checks import InputError

FILE_BYTES = 1_000_000_000
UNPACKED_BYTES = 1_000_000_000  # of an xlsx file, which is a zip archive
COLUMNS = 10_000
CELLS = 100_000_000


def check(amount: int, limit: int, what: str) -> None:
    """Refuse an amount above its limit."""
    if amount > limit:
        raise InputError(
            f"it has more than {limit:,} {what}, which is the limit. "
            "Save only the rows and columns that you need."
        )
