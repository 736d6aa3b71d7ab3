"""The flags that say how to read a file, shared by every command that reads one."""

import functools
from collections.abc import Callable
from typing import Any

import click

from maskshap.report.text import printable

# Each is also an argument of `read_table`.
FLAGS: dict[str, dict[str, Any]] = {
    "sheet": {"metavar": "NAME", "help": "The sheet of an xlsx file."},
    "separator": {"metavar": "CHAR", "help": "What parts the cells: a character, tab or space."},
    "decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark."},
    "encoding": {"metavar": "NAME", "help": "The text encoding, such as cp1250."},
    "header": {
        "type": click.IntRange(min=0),
        "metavar": "LINE",
        "help": "The line that holds the column names, or 0 if none does.",
    },
    "footer": {
        "type": click.IntRange(min=0),
        "metavar": "ROWS",
        "help": "How many rows at the end are no records.",
    },
    "text": {"multiple": True, "metavar": "COL", "help": "A column to read as text."},
    "missing": {"multiple": True, "metavar": "MARK", "help": "One more mark of a missing cell."},
}


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags to a command, which gets those that were given as the dict `reading`."""

    @functools.wraps(command)
    def gathered(*arguments: Any, **options: Any) -> Any:
        values = {name: options.pop(name) for name in FLAGS}
        reading = {name: value for name, value in values.items() if value not in (None, ())}
        return command(*arguments, reading=reading, **options)

    for name, settings in reversed(FLAGS.items()):
        click.option(f"--{name}", **settings)(gathered)
    return gathered


def note(sentence: str) -> None:
    """Say on stderr what was assumed or done."""
    click.echo(f"Note: {printable(sentence)}", err=True)


def reading_flags(reading: dict[str, Any]) -> list[str]:
    """The flags as words of a command line, not yet quoted for a shell.

    >>> reading_flags({"decimal": ",", "missing": ("-999", "x")})
    ['--decimal', ',', '--missing', '-999', '--missing', 'x']
    """
    words = []
    for name, given in reading.items():
        for value in given if FLAGS[name].get("multiple") else [given]:
            words += [f"--{name}", str(value)]
    return words
