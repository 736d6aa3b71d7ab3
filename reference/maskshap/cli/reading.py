"""The flags that say how to read a file, shared by every command that reads one."""

import functools
from collections.abc import Callable
from typing import Any

import click

from maskshap.files.options import Reading
from maskshap.report.text import printable

# Each is a field of `Reading`.
FLAGS: dict[str, dict[str, Any]] = {
    "sheet": {"metavar": "NAME", "help": "The sheet of an xlsx file."},
    "separator": {"metavar": "CHAR", "help": "What parts the cells: a character, tab or space."},
    "decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark."},
    "quote": {
        "type": click.Choice(["double", "none"]),
        "help": "Whether double quotes enclose cells, or are ordinary characters.",
    },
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
    "number": {
        "multiple": True,
        "metavar": "COL",
        "help": "A column to read as numbers. Any other cell in it is missing.",
    },
    "missing": {"multiple": True, "metavar": "MARK", "help": "One more mark of a missing cell."},
}


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags to a command, which gets them together as `reading`."""

    @functools.wraps(command)
    def gathered(*arguments: Any, **options: Any) -> Any:
        reading = Reading(**{name: options.pop(name) for name in FLAGS})
        return command(*arguments, reading=reading, **options)

    for name, settings in reversed(FLAGS.items()):
        click.option(f"--{name}", **settings)(gathered)
    return gathered


def note(sentence: str) -> None:
    """Say on stderr what was assumed or done."""
    click.echo(f"Note: {printable(sentence)}", err=True)
