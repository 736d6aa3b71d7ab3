"""Laws on what is no operation of `verify`. Every Subject in subjects/ is found and run."""

from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis.strategies import SearchStrategy

from maskshap.conformance.law import Book, Case


@dataclass(frozen=True)
class Subject:
    """`cases` draws dicts of inputs, which each of `implementations` takes by name."""

    cases: SearchStrategy
    implementations: dict
    examples: int | None = None  # for slow cases, fewer than the profile's
    laws: Book = field(default_factory=Book)

    @property
    def law(self):
        return self.laws.law


def all_subjects():
    files = sorted(Path(__file__).with_name("subjects").glob("*.py"))
    modules = [import_module(f"tests.laws.subjects.{file.stem}") for file in files]
    return [item for m in modules for item in vars(m).values() if isinstance(item, Subject)]


def hold(law, implementation, case, output=None):
    """Check one law on one case, and say whether it applied. A known `output` saves a call."""
    if applies := law.applies(case):
        output = implementation(**case.inputs) if output is None else output
        law.check(case, output, *(implementation(**call.inputs) for call in law.calls(case)[1:]))
    return applies


def hold_everywhere(law, implementation, cases, examples=None):
    """Only cases to which the law applies count. If there are none, hypothesis fails the test."""

    @settings(max_examples=examples or settings().max_examples)
    @given(cases)
    def run(inputs):
        assume(hold(law, implementation, Case(inputs)))

    run()
