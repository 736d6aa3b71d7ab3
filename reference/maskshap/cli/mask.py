"""`maskshap mask`."""

from pathlib import Path

import click

from maskshap.cli.reading import note, reading_options
from maskshap.cli.roles import role_options
from maskshap.files.options import Reading
from maskshap.maskings.registry import MASKINGS, one_setting
from maskshap.report.text import printable
from maskshap.table.column import Roles
from maskshap.workflows.mask import mask_file
from maskshap.workflows.request import Request

SETTING_HELP = f"The masking and its strength, such as mdav:5. One of {', '.join(MASKINGS)}."
block_size_option = click.option(
    "--block-size",
    type=int,
    metavar="ROWS",
    help="Run MDAV on blocks of this many similar rows: far faster on a large table.",
)


@click.command("mask")
@click.argument("file", type=Path)
@click.option("--with", "setting", required=True, metavar="NAME:VALUE", help=SETTING_HELP)
@click.option("-o", "--out", required=True, type=Path, help="The CSV, xlsx or Parquet file.")
@role_options("keep", "drop", "categorical", "target", keep="A column to write as it is.")
@block_size_option
@click.option("--force", is_flag=True, help="Replace the output file if it exists.")
@reading_options
def command(
    file: Path,
    setting: str,
    out: Path,
    roles: Roles,
    block_size: int | None,
    force: bool,
    reading: Reading,
) -> None:
    """Write a masked copy of FILE, whatever its risk. To publish one, use release.

    Numbers, categories and dates are masked, and rows stay in order. Free text and identifiers are
    left out unless a flag names them. Noise is new on every run: a known seed would undo it.
    """
    request = Request(one_setting(setting), roles, block_size=block_size)
    figures = mask_file(file, out, request, reading=reading, force=force, note=note)
    click.echo(f"Wrote {printable(out)}, masked with {request.setting}.\n{figures}")
