"""Laws on what is no operation of `verify`. Every Subject in subjects/ is found and run."""

from collections import Counter
from contextlib import contextmanager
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


def hold_everywhere(laws, implementation, cases, examples=None):
    """Hold each law on so many cases to which it applies. If there are none, the test fails.

    Drawing a case and answering it cost the most, so the laws share their first cases.
    """
    wanted, applied = examples or settings().max_examples, Counter()

    @settings(max_examples=wanted)
    @given(cases)
    def together(inputs):
        case = Case(inputs)
        if some := [law for law in laws if law.applies(case)]:
            output = implementation(**inputs)
            for law in some:
                with named_on_failure(law):
                    applied[law] += bool(hold(law, implementation, case, output))
        applied["any"] += 1

    together()
    for law in laws:
        if lacking := applied["any"] - applied[law]:
            hold_alone(law, implementation, cases, lacking)


def hold_alone(law, implementation, cases, examples):
    @settings(max_examples=examples)
    @given(cases)
    def alone(inputs):
        with named_on_failure(law):
            assume(hold(law, implementation, Case(inputs)))

    alone()


@contextmanager
def named_on_failure(law):
    try:
        yield
    except AssertionError as error:
        error.add_note(f"{law.id}: {law.sentence}")
        raise
