"""`maskshap release`."""

from pathlib import Path

import click

from maskshap.cli.mask import SETTING_HELP, block_size_option
from maskshap.cli.reading import note, reading_options
from maskshap.cli.roles import gate_options, role_options
from maskshap.files.options import Reading
from maskshap.maskings.registry import one_setting
from maskshap.risk.gates import Gates
from maskshap.table.column import Roles
from maskshap.workflows.release_file import release_file
from maskshap.workflows.request import Request


@click.command("release")
@click.argument("file")
@click.option("--with", "setting", required=True, metavar="NAME:VALUE", help=SETTING_HELP)
@click.option("-o", "--out", required=True, type=Path, help="The CSV, xlsx or Parquet file.")
@role_options("target", "sensitive", "person", "categorical", "keep", "drop")
@gate_options()
@click.option("--record", type=Path, metavar="FILE", help="Also write a JSON record to archive.")
@block_size_option
@click.option("--force", is_flag=True, help="Replace the output files if they exist.")
@reading_options
def command(
    file: str,
    setting: str,
    out: Path,
    roles: Roles,
    gates: Gates,
    record: Path | None,
    block_size: int | None,
    force: bool,
    reading: Reading,
) -> None:
    """Write a safe version of FILE, and a note for whoever will analyse it.

    Rare values are protected, the table is masked and attacked, and its rows are shuffled. If a
    gate fails, nothing is written, the exit status is 1, and the last line says what would pass.
    A limit of 1 lifts its gate.
    """
    request = Request(one_setting(setting), roles, gates, block_size)
    passed, summary = release_file(
        file, out, request, reading=reading, record=record, force=force, note=note
    )
    click.echo(summary)
    raise SystemExit(0 if passed else 1)
