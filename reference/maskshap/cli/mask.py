"""`maskshap mask`."""

from pathlib import Path

import click

from maskshap.cli.reading import note, reading_options
from maskshap.columns import Roles
from maskshap.maskings.registry import MASKINGS, one_setting
from maskshap.report.exposure import describe
from maskshap.report.text import printable
from maskshap.tables.options import Reading
from maskshap.workflows.mask import mask_file


@click.command("mask")
@click.argument("file", type=Path)
@click.option(
    "--with",
    "setting",
    required=True,
    metavar="NAME:VALUE",
    help=f"The masking and its strength, such as mdav:5. One of {', '.join(MASKINGS)}.",
)
@click.option("-o", "--out", required=True, type=Path, help="The CSV, text or xlsx file to write.")
@click.option("--keep", multiple=True, metavar="COL", help="A column to release as it is.")
@click.option("--drop", multiple=True, metavar="COL", help="A column to leave out.")
@click.option(
    "--block-size",
    type=int,
    metavar="ROWS",
    help="Run MDAV on blocks of this many similar rows: far faster on a large table.",
)
@click.option("--force", is_flag=True, help="Replace the output file if it exists.")
@reading_options
def command(
    file: Path,
    setting: str,
    out: Path,
    keep: tuple[str, ...],
    drop: tuple[str, ...],
    block_size: int | None,
    force: bool,
    reading: Reading,
) -> None:
    """Write a masked copy of FILE, and say how safe it is.

    Numeric columns are masked together. Text and identifiers are left out unless kept.
    Noise is new on every run: there is no seed, since a known seed undoes it.
    """
    chosen = one_setting(setting)
    exposure = mask_file(
        file,
        out,
        chosen,
        roles=Roles(keep=keep, drop=drop),
        reading=reading,
        force=force,
        block_size=block_size,
        note=note,
    )
    click.echo(f"Wrote {printable(out)}, masked with {chosen}.")
    click.echo(describe(exposure))
