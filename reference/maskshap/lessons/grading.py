"""Grade a folder of notebooks into one table.

A notebook is run afresh, with the teacher's cases in `check`. Its stored outputs count for nothing.
"""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from maskshap.checks import InputError
from maskshap.files.atomic import inert
from maskshap.lessons.checking import Mark
from maskshap.lessons.kernel import Stopped, library, run_cells
from maskshap.lessons.notebooks import FORMAT_VERSION, Lesson, lessons
from maskshap.report.text import printable

MOST_STOPS = 6  # each may cost the whole timeout
LARGEST_FILE = 100_000_000  # bytes; a lesson with all its pictures has about one million

# Code for the notebook's own Python, before and after the student's cells. The second uses no name
# that a cell may have reused.
EXAMINER = """
import maskshap.lessons.checking
maskshap.lessons.check = maskshap.lessons.checking.Examiner({seed})
del maskshap
"""
MARKING = """
__import__("IPython.display").display.JSON(
    __import__("maskshap.lessons").lessons.check.final_mark(
        {name!r}, __import__("__main__").__dict__.get({name!r})
    ).__dict__
)
"""


@dataclass(frozen=True)
class Grade:
    """One notebook's marks, by exercise. There are none if it could not be graded."""

    file: Path
    lesson: str = ""
    marks: tuple[tuple[str, Mark], ...] = ()
    notes: tuple[str, ...] = ()


def submissions(folder: Path) -> tuple[list[Path], list[Path]]:
    """The notebooks at any depth, and the other files. Jupyter's hidden backups are left out."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if not path.is_dir() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    ]
    notebooks = [path for path in files if path.suffix.lower() == ".ipynb"]
    if not notebooks:
        raise InputError(
            f"There is no notebook (.ipynb) in {folder}.",
            "Name the folder that holds the submissions, and unpack any archives in it.",
        )
    return notebooks, [path for path in files if path not in notebooks]


def grade(file: Path, *, timeout: int, seed: int) -> Grade:
    """Run the notebook and mark it. If a cell hangs or crashes, start again without it."""
    try:
        lesson, cells = _read(file)
    except InputError as error:
        return Grade(file, notes=(f"Not graded: {error}",))
    marking = {name: MARKING.format(name=name) for name in lesson.exercises}
    steps = {f"Code cell {n}": cell for n, cell in enumerate(cells, start=1)} | marking
    setup = EXAMINER.format(seed=seed)
    notes: list[str] = []
    while len(notes) < MOST_STOPS:
        try:
            results = run_cells(setup, list(steps.values()), timeout)
        except Stopped as stop:
            step = list(steps)[stop.place]
            notes.append(f"{step} {stop}, and was left out.")
            del steps[step]
        except RuntimeError as error:
            return Grade(file, lesson.name, notes=(f"Not graded: Python did not start: {error}",))
        else:
            outputs = dict(zip(steps, results, strict=True))
            marks = tuple((name, _mark(outputs.pop(name, []))) for name in marking)
            notes += [
                f"{step} raised {output.ename}."
                for step, its_outputs in outputs.items()
                for output in its_outputs
                if output.output_type == "error"
            ]
            return Grade(file, lesson.name, marks, tuple(notes))
    return Grade(file, lesson.name, notes=("Not graded: too many cells did not end.", *notes))


def _mark(outputs: list[Any]) -> Mark:
    for output in outputs:
        if output.output_type == "execute_result" and "application/json" in output.data:
            return Mark(**output.data["application/json"])
    return Mark(False, "Its check did not finish.")


def _read(file: Path) -> tuple[Lesson, list[str]]:
    """The lesson that a notebook answers, and its code."""
    nbformat = library("nbformat")
    if not file.is_file() or file.stat().st_size > LARGEST_FILE:
        raise InputError(f"It is not an ordinary file of at most {LARGEST_FILE:,} bytes.")
    try:
        notebook = nbformat.reads(file.read_text(encoding="utf-8-sig"), as_version=4)
        cells = ["".join(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
        stamp = dict(notebook.metadata.get("maskshap", {}))
    except Exception as error:  # nbformat raises whatever a damaged file happens to cause
        raise InputError(f"It cannot be read as a notebook ({type(error).__name__}).") from None
    if stamp.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError("Another version of maskshap wrote it.", "Grade it with that version.")
    # Some editors drop a notebook's metadata.
    named = str(stamp.get("lesson", file.name))
    for name, lesson in lessons().items():
        if name in named:
            return lesson, cells
    raise InputError(
        "It does not say which lesson it answers.",
        "Put the lesson's name into the file's, as in ann-03-mdav.ipynb.",
    )


def grades_csv(grades: Iterable[Grade], folder: Path) -> bytes:
    """A row for each notebook. One that was not graded has an empty score, which is not a 0."""
    most = max(len(lesson.exercises) for lesson in lessons().values())
    exercises = [f"exercise_{number}" for number in range(1, most + 1)]
    text = io.StringIO()
    table = csv.DictWriter(text, ["file", "lesson", "score", "out_of", *exercises, "notes"])
    table.writeheader()
    for each in grades:
        points = [int(mark.passed) for _, mark in each.marks]
        reasons = [f"{name}: {mark.reason}" for name, mark in each.marks if not mark.passed]
        row: dict[str, object] = {
            "file": inert(printable(each.file.relative_to(folder).as_posix())),
            "lesson": each.lesson,
            "notes": inert(printable(" ".join([*each.notes, *reasons]))),
        }
        if points:
            row |= {"score": sum(points), "out_of": len(points)}
            row |= zip(exercises, points, strict=False)
        table.writerow(row)
    return text.getvalue().encode("utf-8-sig")  # with the mark by which Excel knows UTF-8
