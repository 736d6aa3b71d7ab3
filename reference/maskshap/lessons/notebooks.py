"""From a lesson's one source to its notebooks: the student's, and the one with solutions.

A source is Markdown, in which each block of Python is a cell. An exercise is two blocks, marked
`starter` and `solution`, and a notebook gets one of the two. Writing needs nothing of Jupyter, so
the course comes with the bare package.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from maskshap import __version__
from maskshap.files.atomic import whole_file

SOURCES = Path(__file__).with_name("sources")
FORMAT_VERSION = 1
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
TEXT_THEN_CODE = re.compile(r"(.*?)(?:^```python ?(\w*)\n(.*?)\n```$|\Z)", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Lesson:
    name: str
    text: str

    @property
    def exercises(self) -> list[str]:
        """The names of the functions that the student writes, in order."""
        return list(dict.fromkeys(re.findall(r"^check\((\w+)\)$", self.text, re.MULTILINE)))

    def notebook(self, *, solved: bool = False) -> dict[str, Any]:
        """The lesson in Jupyter's format 4.5."""
        cells = self._cells(without="starter" if solved else "solution")
        stamp = {"format_version": FORMAT_VERSION, "version": __version__, "lesson": self.name}
        return {
            "cells": [cell | {"id": f"cell-{n}", "metadata": {}} for n, cell in enumerate(cells)],
            "metadata": {"kernelspec": KERNEL, "maskshap": stamp},
            "nbformat": 4,
            "nbformat_minor": 5,
        }

    def _cells(self, without: str) -> Iterator[dict[str, Any]]:
        for text, mark, code in TEXT_THEN_CODE.findall(self.text):
            if text.strip():
                yield {"cell_type": "markdown", "source": text.strip()}
            if code and mark != without:
                yield {"cell_type": "code", "source": code, "execution_count": None, "outputs": []}


def lessons() -> dict[str, Lesson]:
    sources = sorted(SOURCES.glob("*.md"))
    return {path.stem: Lesson(path.stem, path.read_text(encoding="utf-8")) for path in sources}


def write_course(folder: Path, *, solved: bool = False) -> list[Path]:
    """Write the notebooks that `folder` lacks, and list them. The others may hold work."""
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    for name, lesson in lessons().items():
        path = folder / f"{name}.ipynb"
        if not os.path.lexists(path):
            with whole_file(path) as file:
                file.write(json.dumps(lesson.notebook(solved=solved), indent=1).encode())
            written.append(path)
    return written
