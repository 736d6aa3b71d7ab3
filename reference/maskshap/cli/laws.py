"""`maskshap laws`: list what `verify` checks."""

import click
from tabulate import tabulate

from maskshap.conformance.operations import NAMES, find_operation


@click.command()
@click.argument("operation", required=False)
def command(operation: str | None) -> None:
    """List the laws of OPERATION, or of every operation."""
    for op in map(find_operation, [operation] if operation else NAMES):
        rows = [(law.id, law.level, law.sentence) for law in op.laws]
        click.echo(f"{op.name}({', '.join(op.inputs)}) gives {op.output.words}.")
        click.echo(f"Its definition, with examples: python -m pydoc maskshap.formulas.{op.formula}")
        click.echo(tabulate(rows, maxcolwidths=[None, None, 60]) + "\n")
