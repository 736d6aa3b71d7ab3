"""`maskshap release`."""

from pathlib import Path

import click

from maskshap.cli.mask import SETTING_HELP, block_size_option
from maskshap.cli.reading import note, reading_options
from maskshap.cli.roles import gate_options, role_options
from maskshap.files.options import Reading
from maskshap.maskings.private_distill import DELTA, read_domain
from maskshap.maskings.registry import one_setting
from maskshap.risk.gates import Gates
from maskshap.table.column import Roles
from maskshap.workflows.release_file import release_file
from maskshap.workflows.request import DEFAULT, Request


@click.command("release")
@click.argument("file")
@click.option(
    "--with", "setting", metavar="NAME:VALUE", help=f"{SETTING_HELP} {DEFAULT} by default."
)
@click.option("-o", "--out", required=True, type=Path, help="The CSV, xlsx or Parquet file.")
@role_options("target", "sensitive", "person", "categorical", "keep", "drop")
@gate_options()
@click.option(
    "--domain", type=Path, metavar="FILE", help="Public bounds and labels, in TOML or JSON."
)
@click.option(
    "--delta",
    type=float,
    metavar="X",
    help=f"The delta of a private release; {DELTA:g} by default.",
)
@click.option("--rows", type=int, metavar="N", help="How many rows a private release makes up.")
@click.option("--record", type=Path, metavar="FILE", help="Also write a JSON record to archive.")
@block_size_option
@click.option("--force", is_flag=True, help="Replace the output files if they exist.")
@reading_options
def command(
    file: str,
    setting: str | None,
    out: Path,
    roles: Roles,
    gates: Gates,
    domain: Path | None,
    delta: float | None,
    rows: int | None,
    record: Path | None,
    block_size: int | None,
    force: bool,
    reading: Reading,
) -> None:
    """Write a safe version of FILE, and a note for whoever will analyse it.

    By default the new table is synthetic, with differential privacy. With any other masking, rare
    values are protected, the table is masked and attacked, and its rows are shuffled. If a gate
    fails then, nothing is written, the exit status is 1, and the last line says what would pass.
    A limit of 1 lifts its gate.
    """
    chosen = None if setting is None else one_setting(setting)
    public = None if domain is None else read_domain(domain)
    request = Request(chosen, roles, gates, block_size, delta, public, rows)
    passed, summary = release_file(
        file, out, request, reading=reading, record=record, force=force, note=note
    )
    click.echo(summary)
    raise SystemExit(0 if passed else 1)
