"""`maskshap release`."""

from pathlib import Path

import click

from maskshap.cli.mask import block_size_option, setting_option
from maskshap.cli.reading import note, reading_options
from maskshap.cli.roles import gate_options, role_options
from maskshap.files.options import Reading
from maskshap.maskings.registry import one_setting
from maskshap.report.text import printable
from maskshap.risk.gates import MAX_INFERENCE, MAX_LINKAGE, Gates
from maskshap.table.column import Roles
from maskshap.workflows.attempt import Order
from maskshap.workflows.release import release_file


@click.command("release")
@click.argument("file")
@setting_option
@click.option("-o", "--out", required=True, type=Path, help="The CSV, xlsx or Parquet file.")
@role_options("target", "sensitive", "person", "categorical", "drop")
@gate_options(max_linkage=MAX_LINKAGE, max_inference=MAX_INFERENCE)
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
    """Mask FILE, measure its risk, and write it only if it is safe.

    Every column is masked, left out, or named --sensitive. The rows are shuffled. If a gate
    fails, nothing is written, the exit status is 1, and the last line says what would pass.
    """
    order = Order(one_setting(setting), roles, gates, block_size)
    passed = release_file(
        file, out, order, reading=reading, record=record, force=force, note=note, say=_say
    )
    raise SystemExit(0 if passed else 1)


def _say(text: str) -> None:
    click.echo("\n".join(map(printable, text.split("\n"))))
