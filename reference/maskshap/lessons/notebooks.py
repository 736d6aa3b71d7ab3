"""From a lesson's one source to its notebooks: the student's, and the one with solutions.

A source is Markdown that jupytext reads. Each exercise is two cells, tagged `starter` and
`solution`, and a notebook gets one of the two.
"""

import os
import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from maskshap import __version__
from maskshap.checks import InputError
from maskshap.tables.atomic import whole_file

SOURCES = Path(__file__).with_name("sources")
FORMAT_VERSION = 1
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


@dataclass(frozen=True)
class Lesson:
    name: str
    text: str

    @property
    def exercises(self) -> list[str]:
        """The names of the functions that the student writes, in order."""
        return list(dict.fromkeys(re.findall(r"^check\((\w+)\)$", self.text, re.MULTILINE)))

    def notebook(self, *, solved: bool = False) -> Any:
        notebook = library("jupytext").reads(self.text, "md")
        unwanted = "starter" if solved else "solution"
        notebook.cells = [c for c in notebook.cells if unwanted not in c.metadata.get("tags", [])]
        for number, cell in enumerate(notebook.cells):
            cell.id, cell.metadata = f"cell-{number}", {}
        stamp = {"format_version": FORMAT_VERSION, "version": __version__, "lesson": self.name}
        notebook.metadata = {"kernelspec": KERNEL, "maskshap": stamp}
        return notebook


def lessons() -> dict[str, Lesson]:
    sources = sorted(SOURCES.glob("*.md"))
    return {path.stem: Lesson(path.stem, path.read_text(encoding="utf-8")) for path in sources}


def write_course(folder: Path, *, solved: bool = False) -> list[Path]:
    """Write the notebooks that `folder` lacks, and list them. The others may hold work."""
    nbformat = library("nbformat")
    missing = {
        folder / f"{name}.ipynb": nbformat.writes(lesson.notebook(solved=solved))
        for name, lesson in lessons().items()
        if not os.path.lexists(folder / f"{name}.ipynb")
    }
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in missing.items():
        with whole_file(path) as file:
            file.write(text.encode())
    return list(missing)


def library(name: str) -> Any:
    """One of the libraries that only the course needs."""
    try:
        return import_module(name)
    except ImportError:
        raise InputError(
            f"The course needs {name}, which is not installed.",
            'Install maskshap with its extra "lessons". In its checkout: pip install ".[lessons]"',
            code="missing-extra",
        ) from None
