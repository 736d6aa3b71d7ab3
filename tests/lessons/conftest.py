"""The lessons' own starters and solutions, as functions."""

import re

import pytest

from maskshap.lessons.notebooks import lessons

SLOW_IMPORTS = re.compile(r"matplotlib|sklearn|maskshap\.")  # no exercise needs them


class Exercise:
    """One exercise of a lesson, with the imports and the earlier solutions that it builds on."""

    def __init__(self, name, before, starter, solution):
        self.name, self.before, self.starter, self.solution = name, before, starter, solution

    def define(self, code):
        """The function that this code defines under the exercise's name."""
        names = {"__name__": "__main__"}
        exec(self.before, names)
        exec(code, names)
        return names[self.name]


@pytest.fixture(scope="session")
def exercises():
    found = {}
    for lesson in lessons().values():
        imports = re.search(r"```python\n(.*?)\n```", lesson.text, re.DOTALL)[1].splitlines()
        before = "\n".join(line for line in imports if not SLOW_IMPORTS.search(line))
        starters, solutions = (
            re.findall(rf"```python {kind}\n(.*?)\ncheck\(", lesson.text, re.DOTALL)
            for kind in ("starter", "solution")
        )
        for name, starter, solution in zip(lesson.exercises, starters, solutions, strict=True):
            found[name] = Exercise(name, compile(before, name, "exec"), starter, solution)
            before += "\n" + solution
    return found
