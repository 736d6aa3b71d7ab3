"""`maskshap verify`: hold an implementation to an operation's laws."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from maskshap import checks
from maskshap.cli.reading import FLAGS, reading_options
from maskshap.conformance.model import TEXT_FORMATS
from maskshap.conformance.operation import Operation
from maskshap.conformance.operations import NAMES, find_operation
from maskshap.conformance.runner import TIMEOUT, verify
from maskshap.files.atomic import refuse_special, whole_file
from maskshap.files.options import Reading
from maskshap.report.junit import junit
from maskshap.report.text import printable

FOR_BOTH = ("float32", "require")
ONLY_FOR_OUTPUT = ("given", "columns", *FLAGS)


@click.command(epilog=f"Operations: {', '.join(NAMES)}.")
@click.argument("operation")
@click.argument("words", metavar="[-- COMMAND...]", nargs=-1)
@click.option("--python", "function", metavar="MODULE:FUNCTION", help="A function to verify.")
@click.option("--output", metavar="FILE", help="An answer that you already have, to judge.")
@click.option(
    "--given",
    metavar="NAME=VALUE",
    multiple=True,
    help="With --output: an input, as a number, a JSON list or a file.",
)
@click.option(
    "--column", "columns", metavar="COL", multiple=True, help="With --output: a column to take."
)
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
@click.option("--quick", is_flag=True, help="Leave out the large and extreme cases.")
@click.option("--float32", is_flag=True, help="Declare that the answers have only this precision.")
@click.option(
    "--covers",
    metavar="NAME=RANGE",
    multiple=True,
    help="Declare the inputs that it takes: columns=1, rows=..1000, classes.",
)
@click.option(
    "--model-as",
    type=click.Choice(TEXT_FORMATS),
    help="Give a command each model as the text of this library's file.",
)
@click.option("--fixed-seed", is_flag=True, help="Declare that it repeats its draws on purpose.")
@click.option("--epsilon", type=float, help="Privacy: the ε that is claimed.  [default: 1]")
@click.option("--delta", type=float, help="Privacy: the δ that is claimed.  [default: 1e-6]")
@click.option(
    "--bounds",
    metavar="LOW..HIGH",
    multiple=True,
    help="Privacy: public bounds, once for all columns or once for each.  [default: 0..1]",
)
@click.option(
    "--labels", metavar="N", type=int, multiple=True, help="Privacy: a column of codes, from 0."
)
@click.option(
    "--neighbours",
    type=click.Choice(["add", "replace"]),
    help="Privacy: whether a row is added or replaced.  [default: add]",
)
@click.option("--pair", metavar="NAME", help="Privacy: judge only this pair of neighbours.")
@click.option("--runs", type=int, help="Privacy: make about so many calls, however slow.")
@click.option("--seconds", type=float, help="Privacy: the time for the calls.  [default: 40]")
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON.")
@click.option("--junit", "xml", type=Path, metavar="FILE", help="Also write JUnit XML.")
@reading_options
def command(
    operation: str,
    words: tuple[str, ...],
    function: str | None,
    output: str | None,
    given: tuple[str, ...],
    columns: tuple[str, ...],
    reading: Reading,
    as_json: bool,
    xml: Path | None,
    **options: Any,
) -> None:
    """Check an implementation of OPERATION, in any language, or an answer that you have.

    \b
    maskshap verify mdav --python my_module:my_mdav
    maskshap verify mdav -- Rscript adapter.R
    maskshap verify mdav --output masked.csv --given data=raw.csv --given k=5
    """
    op = find_operation(operation)
    if len([way for way in (function, words, output) if way]) != 1:
        raise click.UsageError("Give either --python MODULE:FUNCTION, -- COMMAND or --output FILE.")
    if xml:
        refuse_special(xml)
    if output:
        from maskshap.workflows.verify_output import verify_output  # it loads pandas

        refuse(
            [name for name in options if name not in FOR_BOTH],
            "is for code, and cannot go with --output",
        )
        options = {name: options[name] for name in FOR_BOTH} | inputs_of(op, given)
        verdict = verify_output(
            op.name, value_of(output), columns=columns, reading=reading, **options
        )
    else:
        refuse(ONLY_FOR_OUTPUT, "needs --output")
        options = {name: value for name, value in options.items() if value != ()}
        verdict = verify(op.name, function or words, **options)
    if as_json:
        click.echo(json.dumps(verdict.as_dict(), allow_nan=False))
    else:
        click.echo("\n".join(map(printable, str(verdict).split("\n"))))
    if xml:
        with whole_file(xml) as file:
            file.write(junit(verdict))
    raise SystemExit(0 if verdict.conforms else 1)


def refuse(names: Sequence[str], reason: str) -> None:
    context = click.get_current_context()
    for flag in context.command.params:
        if (
            flag.name in names
            and context.get_parameter_source(flag.name) != ParameterSource.DEFAULT
        ):
            raise click.UsageError(f"{flag.opts[0]} {reason}.")


def inputs_of(op: Operation, given: tuple[str, ...]) -> dict[str, Any]:
    inputs: dict[str, Any] = {}
    for entry in given:
        typed, _, text = entry.partition("=")
        if not text:
            raise click.UsageError(f'Write --given "{entry}" as NAME=VALUE, such as data=raw.csv.')
        if (name := checks.find(typed, op.inputs, "input", f" of {op.name}")) in inputs:
            raise click.UsageError(f"{name} is given twice.")
        inputs[name] = value_of(text)
    return inputs


def value_of(text: str) -> Any:
    """What is not JSON is the path of a file."""
    try:
        return json.loads(text)
    except ValueError:
        return text
