"""`maskshap lessons`: write the course."""

import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from maskshap.lessons.kernel import INSTALL
from maskshap.lessons.notebooks import lessons, write_course
from maskshap.report.text import printable


@click.command("lessons")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--solutions", is_flag=True, help="Also write solved lessons, into DIR/solutions.")
def command(folder: Path, solutions: bool) -> None:
    """Write the course into DIR, as Jupyter notebooks.

    A notebook that is there already is never replaced. For a fresh copy, rename or delete it.
    """
    write(folder, solved=False)
    if solutions:
        write(folder / "solutions", solved=True)
    first = folder / f"{next(iter(lessons()))}.ipynb"
    if not find_spec("jupyterlab"):
        click.echo(f"Note: JupyterLab, which opens them, is not installed. {INSTALL}", err=True)
    # The `jupyter` on the PATH may belong to another Python, which has no maskshap.
    start = shlex.join([sys.executable, "-m", "jupyterlab", str(first)])
    click.echo(printable(f"Start with: {start}"))


def write(folder: Path, *, solved: bool) -> None:
    written, total = len(write_course(folder, solved=solved)), len(lessons())
    what = "solved lessons" if solved else "lessons"
    if written == total:
        click.echo(printable(f"Wrote {total} {what} to {folder}."))
    else:
        click.echo(printable(f"Wrote {written} of {total} {what} to {folder}, and kept the rest."))
