"""`maskshap grade`: grade a folder of students' notebooks."""

from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryFile

import click

from maskshap.checks import InputError
from maskshap.files.atomic import refuse_special, whole_file
from maskshap.lessons.grading import Grade, grade, grades_csv, submissions
from maskshap.lessons.kernel import library
from maskshap.report.text import printable


@click.command("grade")
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("-o", "--out", required=True, type=Path, help="The CSV file to write.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 86_400),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="How long one cell may run.",
)
@click.option(
    "--seed",
    type=click.IntRange(0),
    default=1,
    show_default=True,
    metavar="N",
    help="Draws the random cases. A student's own check uses 0.",
)
@click.option(
    "--jobs",
    type=click.IntRange(1, 256),
    default=1,
    show_default=True,
    metavar="N",
    help="How many notebooks run at a time.",
)
@click.option("--force", is_flag=True, help="Replace the output file if it exists.")
def command(folder: Path, out: Path, timeout: int, seed: int, jobs: int, force: bool) -> None:
    """Grade every notebook under DIR into one CSV file.

    This runs the students' code with your rights. Use an account or a container that holds
    nothing of value.
    """
    for name in ("nbclient", "ipykernel"):
        library(name)
    require_writable(out, force)
    notebooks, others = submissions(folder)
    for path in others:
        click.echo(printable(f"Note: {path} is not a notebook, and is left out."), err=True)

    grades = {path: Grade(path, notes=("Not graded: interrupted.",)) for path in notebooks}
    # Threads even for one job: in the main thread, nbclient would take Ctrl-C for a crashed cell.
    # Unlike an executor's threads, these do not keep a stopped command waiting for a hung cell.
    try:
        with ThreadPool(jobs) as pool:
            for each in pool.imap_unordered(partial(grade, timeout=timeout, seed=seed), notebooks):
                grades[each.file] = each
                click.echo(printable(f"{each.file.relative_to(folder)}: {summary(each)}"), err=True)
    finally:
        with whole_file(out) as file:
            file.write(grades_csv(grades.values(), folder))
        graded = sum(1 for each in grades.values() if each.marks)
        click.echo(printable(f"Graded {graded} of {len(grades)} notebooks into {out}."))


def require_writable(out: Path, force: bool) -> None:
    """Find out now, and not after an hour of grading."""
    if out.suffix.lower() != ".csv":
        raise InputError(f"{out} would be a CSV file.", "Give it a name that ends in .csv.")
    refuse_special(out)
    if out.exists() and not force:
        raise InputError(f"{out} exists.", "Name another file, or replace it with --force.")
    try:
        TemporaryFile(dir=out.parent).close()
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.", "Name another folder.") from None


def summary(each: Grade) -> str:
    if not each.marks:
        return each.notes[0]
    return f"{sum(1 for _, mark in each.marks if mark.passed)} of {len(each.marks)}"
