"""How to read a file, where its looks do not settle that."""

from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Reading:
    """Each field is an argument of `read_table`, and a flag of the commands that read a file."""

    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: int | None = None
    footer: int | None = None
    text: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    number: tuple[str, ...] = ()
    quote: str | None = None

    def flags(self) -> list[str]:
        """The words of a command line that reads the same way, not yet quoted for a shell.

        >>> Reading(decimal=",", missing=("-999", "x")).flags()
        ['--decimal', ',', '--missing', '-999', '--missing', 'x']
        """
        words = []
        for name, given in asdict(self).items():
            for value in given if isinstance(given, tuple) else [given]:
                if value is not None:
                    words += [f"--{name}", str(value)]
        return words
