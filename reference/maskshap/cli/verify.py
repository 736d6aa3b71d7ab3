"""`maskshap verify`: hold an implementation to an operation's laws."""

import json
import pkgutil
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import click

from maskshap.checks import InputError
from maskshap.conformance.operations import OPERATIONS
from maskshap.conformance.runner import TIMEOUT, find_operation, verify
from maskshap.report.junit import junit
from maskshap.report.text import printable
from maskshap.tables.atomic import refuse_special, whole_file


@click.command(epilog=f"Operations: {', '.join(OPERATIONS)}.")
@click.argument("operation")
@click.argument("words", metavar="[-- COMMAND...]", nargs=-1)
@click.option("--python", "function", metavar="MODULE:FUNCTION", help="A function to verify.")
@click.option("--seed", default=0, show_default=True, help="Draws the cases beyond the vectors.")
@click.option(
    "--require",
    type=click.Choice(["convention", "refusal"]),
    multiple=True,
    help="Fail on the laws of this level too.",
)
@click.option("--known-failures", metavar="FILE", help="A TOML file of failures to accept.")
@click.option("--timeout", default=TIMEOUT, show_default=True, help="Seconds for one batch.")
@click.option("--law", metavar="ID", help="Run only this law.")
@click.option("--case", metavar="ID", help="Run only this case.")
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON.")
@click.option("--junit", "xml", type=Path, metavar="FILE", help="Also write JUnit XML.")
def command(
    operation: str,
    words: tuple[str, ...],
    function: str | None,
    as_json: bool,
    xml: Path | None,
    **options: Any,
) -> None:
    """Check an implementation of OPERATION, in any language.

    \b
    maskshap verify mdav --python my_module:my_mdav
    maskshap verify mdav -- Rscript adapter.R
    """
    find_operation(operation)
    if bool(function) == bool(words):
        raise click.UsageError("Give either --python MODULE:FUNCTION or -- COMMAND.")
    if xml:
        refuse_special(xml)
    with redirect_stdout(sys.stderr), tidy_termination():  # the function may print
        verdict = verify(operation, load(function) if function else words, **options)
    if as_json:
        click.echo(json.dumps(verdict.as_dict(), allow_nan=False))
    else:
        click.echo("\n".join(map(printable, str(verdict).split("\n"))))
    if xml:
        with whole_file(xml) as file:
            file.write(junit(verdict))
    raise SystemExit(0 if verdict.conforms else 1)


def load(name: str) -> Callable[..., Any]:
    """The function that MODULE:FUNCTION names. The current folder is searched first."""
    module, _, attribute = name.rpartition(":")
    if not module or not attribute or module.endswith(".py") or "/" in module:
        raise InputError(
            f'--python takes MODULE:FUNCTION, not "{name}". '
            "For the function f in mine.py, in the current folder, write mine:f."
        )
    sys.path.insert(0, str(Path.cwd()))
    try:
        function: Callable[..., Any] = pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:  # importing runs the user's code
        raise InputError(
            f"Cannot load {name} from {Path.cwd()}. {type(error).__name__}: {error}"
        ) from None
    if not callable(function):
        raise InputError(f"{name} is a {type(function).__name__}. Name a function.")
    return function


@contextmanager
def tidy_termination() -> Iterator[None]:
    """Treat SIGTERM as Ctrl-C, so that a cancelled CI job stops the command too."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
