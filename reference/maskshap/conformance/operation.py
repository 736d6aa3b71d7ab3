"""What makes up an operation that can be verified: its inputs, output, cases and laws."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.resources import files
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator, default_rng

from maskshap.conformance import wire
from maskshap.conformance.answers import NoAnswer, Skipped, read_output
from maskshap.conformance.declared import Declared
from maskshap.conformance.law import (
    FLOAT32,
    Book,
    Broken,
    Case,
    Condition,
    Inputs,
    Law,
    Level,
    require_close,
)
from maskshap.conformance.shared.columns import cell_tolerance
from maskshap.conformance.special import HardCase

VECTORS = files("maskshap.conformance") / "vectors"

Formula: TypeAlias = Callable[[Case], Any]


@dataclass(frozen=True)
class Output:
    """What an operation returns."""

    words: str
    shape: Callable[[Case], tuple[int, ...]] = lambda case: ()
    tolerance: Callable[[Case, Any], Any] = lambda case, answer: 0  # of this answer to this case
    finite: bool = True  # NaN and infinity are never right
    read: Callable[[Case, Any], Any] | None = None  # in place of the check of shape and NaN


def masked_table(tolerance: Callable[[Case], Any] = cell_tolerance) -> Output:
    return Output("the masked table", lambda case: case.data.shape, lambda case, _: tolerance(case))


def six_digits(case: Case, answer: Any) -> Any:
    return case.precision.accuracy * max(1, np.nan_to_num(abs(answer), posinf=0))


def a_number(tolerance: Callable[[Case, Any], Any] = six_digits, finite: bool = True) -> Output:
    return Output("a number", tolerance=tolerance, finite=finite)


@dataclass(frozen=True)
class Operation:
    """Each file in `operations/` defines one, as `OPERATION`."""

    name: str
    inputs: tuple[str, ...]
    output: Output
    page: str  # of specs/formulas/; the ids of its laws begin with it
    formula: str  # the module of formulas/ whose docstrings define it
    own_laws: Sequence[Law]  # besides `answers`, `vectors` and `refusals`

    # Ordinary cases, with few digits so that a failure is easy to read. A seeded case's id is its
    # number, so new ones go at the end.
    seeded: Callable[[Generator], Iterable[Inputs]] = lambda rng: ()
    named: Callable[[Generator, Declared], Mapping[str, Inputs]] = lambda rng, declared: {}
    hard: Mapping[str, HardCase] = field(default_factory=dict)  # by name; see special.py

    # Well-known wrong formulas, each under the sentence that names it as a failure's cause.
    mistakes: Mapping[str, Formula] = field(default_factory=dict)
    shrinks_to: Condition = lambda case: True  # the smaller cases that are still valid input
    random: bool = False  # its failures are not shrunk: a smaller case gives less evidence
    unique: bool = True  # some vectors have only one right answer
    makes_groups: bool = False  # a failure then shows which rows came back equal
    declarations: tuple[str, ...] = ()  # the options of `verify` that only some operations take
    # The inputs that may hold labels, in `verify_output`. Those in one tuple are coded alike.
    labelled: tuple[tuple[str, ...], ...] = ()

    @cached_property
    def laws(self) -> list[Law]:
        book = Book()
        has_model = "model" in self.inputs
        if not any(law.id.endswith(".answers") for law in self.own_laws):
            book.law(f"{self.page}.answers")(answers_and_predictions if has_model else answers)
        book += self.own_laws
        if self.unique:
            book.law(f"{self.page}.vectors", where=is_stored)(stored_answer)
        if any(case.level is Level.REFUSAL for case in self.stored_cases):
            book.law(f"{self.page}.refusals", Level.REFUSAL)(refusals)
        return book

    @cached_property
    def stored_cases(self) -> list[Case]:
        """The vectors that ship with the package."""
        file = VECTORS / f"{self.name}.json"
        vectors = json.loads(file.read_bytes())["vectors"] if file.is_file() else []
        return [
            Case(
                inputs=wire.read_inputs(v["inputs"]),
                id=v["id"],
                level=Level(v["level"]),
                expected=wire.floats(v["expected"]) if "expected" in v else None,
                tolerance=np.array(v.get("tolerance", 0.0)),
            )
            for v in vectors
        ]

    def seeded_cases(self, seed: int) -> list[Case]:
        drawn = self.seeded(default_rng(seed))
        return [Case(inputs, f"{self.name}/seeded-{n}") for n, inputs in enumerate(drawn, 1)]

    def named_cases(self, seed: int, declared: Declared) -> list[Case]:
        drawn = self.named(default_rng(seed), declared)
        return [Case(inputs, f"{self.name}/{name}") for name, inputs in drawn.items()]

    @property
    def hard_ids(self) -> list[str]:
        return [f"{self.name}/hard-{name}" for name in self.hard]

    def hard_cases(self, seed: int, only: str | None = None) -> Iterator[Case]:
        """Draw each from a generator of its own, so that it can be drawn alone by its id."""
        for id, hard in zip(self.hard_ids, self.hard.values(), strict=True):
            if only in (None, id):
                rng = default_rng([seed, zlib.crc32(id.encode())])
                yield Case(hard.draw(rng), id, hard=True, extreme=hard.extreme)

    def in_float32(self, case: Case) -> Case:
        """The case, to be judged at float32's precision."""
        case = replace(case, precision=FLOAT32)
        if case.expected is None:
            return case
        within = self.output.tolerance(case, case.expected)
        return replace(case, tolerance=np.maximum(case.tolerance, within))

    def read(self, case: Case, output: Any) -> Any:
        """The output as an array, or else as a `NoAnswer` or `Skipped`."""
        if isinstance(output, Skipped | NoAnswer):
            return output
        if self.output.read:
            return self.output.read(case, output)
        return read_output(output, self.output.shape(case), self.output.finite)


def is_stored(case: Case) -> bool:
    return case.expected is not None


def answers(case: Case, output: Any) -> None:
    """Valid input gets an answer of the right shape, with no stray NaN or infinity."""
    if isinstance(output, NoAnswer):
        raise Broken(output.problem)


def answers_and_predictions(case: Case, output: Any) -> None:
    """Valid input gets finite values of the right shape, and any predictions are the model's."""
    answers(case, output)


def stored_answer(case: Case, output: Any) -> None:
    """A vector with a stored answer gets that answer, within its tolerance."""
    require_close("The answer", output, case.expected, case.tolerance)


def refusals(case: Case, output: Any) -> None:
    """Bad input gets an error, not an answer."""
    if not isinstance(output, NoAnswer):
        raise Broken("Bad input got an answer.", "an error", output)
    if output.unwritten or not output.refused:
        raise Broken(f"Bad input was not refused. {output.problem}")


JUDGE_ERRORS = (answers, answers_and_predictions, refusals)  # other checks get only arrays
