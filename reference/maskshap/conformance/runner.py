"""`verify` and `laws`: choose the laws and cases, have them judged, and sum up."""

import os
import shlex
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias
from unittest import SkipTest

from maskshap import checks
from maskshap.checks import InputError
from maskshap.conformance import hard
from maskshap.conformance.command import ask_command
from maskshap.conformance.declared import Declared, read_covers
from maskshap.conformance.function import ask_function, has_alarm
from maskshap.conformance.judge import Ask, Judge
from maskshap.conformance.known import read_known
from maskshap.conformance.law import FLOAT32, Case, Law, Level
from maskshap.conformance.model import TEXT_FORMATS
from maskshap.conformance.operations import OPERATIONS, Operation
from maskshap.conformance.parameters import adapt
from maskshap.conformance.ruling import Ruling
from maskshap.conformance.schedule import hear_all, shrunk
from maskshap.conformance.stored import stored_cases
from maskshap.conformance.tally import Tally, passing
from maskshap.conformance.verdict import Verdict
from maskshap.conformance.worker import Worker

Implementation: TypeAlias = Callable[..., Any] | str | Sequence[str | os.PathLike[str]]

TIMEOUT = 120.0
LONGEST = 1e6  # seconds; the system's timers overflow on much more


def verify(
    operation: str,
    implementation: Implementation,
    *,
    seed: int = 0,
    require: Iterable[str] = (),
    known_failures: str | os.PathLike[str] | None = None,
    timeout: float = TIMEOUT,
    law: str | None = None,
    case: str | None = None,
    float32: bool = False,
    covers: Iterable[str] = (),
    model_as: str | None = None,
    quick: bool = False,
) -> Verdict:
    """Hold an implementation to an operation's laws.

    It is a function; or `"module:function"`, which runs in a process of its own, so that it can
    neither end nor hang yours; or a command, given as a list of words.

    - `seed` draws the cases that join the stored vectors.
    - `require` names further levels that must hold: "convention", "refusal".
    - `timeout` is in seconds, for one batch of cases.
    - `law` and `case` run only the one with that id, and `quick` leaves out the hard cases.
    - `float32` declares that the answers have only that precision.
    - `covers` declares the inputs that it takes, such as `["columns=1", "rows=..1000"]`.
    - `model_as` gives a command each model as the text of an "xgboost" or "lightgbm" file.

    >>> verdict = verify("sse", lambda data, groups: 0.0)
    >>> verdict.conforms, verdict.failed
    (False, ['sse.pairs', 'sse.vectors'])
    """
    op = find_operation(operation)
    seed, levels = checks.whole(seed, "seed", least=0), binding_levels(require)
    timeout = min(checks.amount(timeout, "timeout", zero=False), LONGEST)
    covers, model_as = checks.listed(covers), model_format(op, implementation, model_as)
    implied = ["terms=0"] if model_as else []  # a booster has only trees
    declared = Declared(float32, read_covers([*covers, *implied], op.inputs))
    stored = stored_cases(op.name)
    named = stored + op.hard_cases(seed)
    ids = [item.id for item in op.laws] + [item.id for item in named]
    known = read_known(Path(known_failures), op.name, ids) if known_failures else {}
    lacking = {c: declared.lacks(c) for c in named + op.seeded_cases(seed)}
    cases = [c for c in lacking if not lacking[c]]
    if op.makes_groups:  # or a method for one column would meet hardly any case
        cases = [c if c in stored else declared.narrowed(c) for c in cases]
    if quick:
        cases = [c for c in cases if not c.hard]
    if callable(implementation) and not has_alarm():
        cases = [c for c in cases if not hard.may_never_end(c)]
    if float32:
        cases = [op.at(FLOAT32, c) for c in cases]
    wanted, cases = chosen(op, cases, law, case)
    if not any(w.level in levels and w.applies(c) for w in wanted for c in cases):
        levels = set(Level)  # to name an optional law or case is to require it

    tally = Tally(op, levels, known)
    again = Rerun(op.name, implementation, seed, float32, tuple(covers), model_as)
    with asker(op, implementation, model_as, timeout) as (ask, renamed):
        judge = Judge(op, ask, declared, batched=is_command(implementation))
        complete = hear_all(judge, tally, wanted, cases, timeout)
        results = shrunk(judge, tally, timeout, again.of)
    notes = [f"The input {name} went to the parameter {to}." for name, to in renamed.items()]
    if not complete and any(c.hard for c in cases):
        notes.append("The hard cases are tried only once the ordinary ones pass.")
    if (undeclared := sorted(set[str]().union(*lacking.values()))) and not (law or case):
        flags = " ".join(f"--covers {name}" for name in undeclared)
        notes.append(f"More kinds of model are tried if you declare them: {flags}")
    # A part of the suite can clear only a case, or a law that it ran on all its cases.
    ran_whole = [w.id for w in wanted if complete and not (case or quick)]
    ran_whole += [c.id for c in cases if not (case or law)]
    cleared = [id for id in passing(results) if id in known and id in ran_whole]
    whole = not (law or case or quick)
    return Verdict(op.name, seed, tuple(results), tuple(cleared), whole, float32, tuple(notes))


@dataclass(frozen=True)
class LawTest:
    """One law of one operation. Calling it raises AssertionError unless the law holds.

    It raises SkipTest if the implementation covers none of the law's cases.
    """

    operation: str
    id: str

    def __call__(self, implementation: Implementation, **options: Any) -> None:
        __tracebackhide__ = True  # pytest then shows the user's line, not this one
        verdict = verify(self.operation, implementation, law=self.id, **options)
        if any(result.fails for result in verdict.outcomes):
            raise AssertionError(str(verdict))
        if not verdict.conforms:
            raise SkipTest(verdict.outcomes[0].skips[0].reason)
        if verdict.unexpected_passes:
            warnings.warn(f"{self.id} passed, but is listed as a known failure.", stacklevel=2)

    @property
    def __name__(self) -> str:  # pytest names a parameter by this
        return self.id

    def __str__(self) -> str:
        return self.id


def laws(operation: str, *, require: Iterable[str] = ()) -> list[LawTest]:
    """The laws that `verify` requires, one by one, for `pytest.mark.parametrize`.

    Call each with the implementation, and with any of `verify`'s options but `law`.

    >>> [law.id for law in laws("svd")][:3]
    ['svd.answers', 'svd.rank', 'svd.eckart-young']
    """
    op, levels = find_operation(operation), binding_levels(require)
    return [LawTest(op.name, law.id) for law in op.laws if law.level in levels]


def find_operation(name: str) -> Operation:
    return OPERATIONS[checks.find(name, OPERATIONS, "operation")]


def binding_levels(require: Iterable[str]) -> set[Level]:
    names = [require] if isinstance(require, str) else require
    return {Level.REQUIRED, *(checks.find(name, list(Level), "level") for name in names)}


def is_command(implementation: Implementation) -> bool:
    return isinstance(implementation, list | tuple)


def model_format(op: Operation, implementation: Implementation, name: str | None) -> str:
    if name is None:
        return ""
    if "model" not in op.inputs or not is_command(implementation):
        raise InputError(
            "Only a command that explains a model can be given it in another format.",
            "A function calls model.to_xgboost, model.to_lightgbm or model.to_sklearn.",
        )
    return checks.find(name, TEXT_FORMATS, "format of model")


@contextmanager
def asker(
    op: Operation, implementation: Implementation, model_as: str, timeout: float
) -> Iterator[tuple[Ask, dict[str, str]]]:
    """How to ask, and the parameters that get an input of another name."""
    words = implementation if isinstance(implementation, list | tuple) else ()
    if callable(implementation):
        adapter = adapt(implementation, op.inputs)
        yield partial(ask_function, adapter), adapter.renamed
    elif isinstance(implementation, str) and " " not in implementation:
        with closing(Worker(implementation, op.name, timeout)) as worker:
            yield worker, worker.renamed
    elif words and all(isinstance(word, str | os.PathLike) for word in words):
        yield partial(ask_command, [os.fspath(word) for word in words], op.name, model_as), {}
    else:
        raise InputError(
            f"implementation = {implementation!r} is neither a function nor a command.",
            'Pass a function, "module:function", or a list of words such as ["Rscript", "my.R"].',
        )


def chosen(
    op: Operation, cases: list[Case], law_id: str | None, case_id: str | None
) -> tuple[list[Law], list[Case]]:
    wanted = op.laws
    if law_id:
        law_id = checks.find(law_id, [law.id for law in wanted], "law", f" for {op.name}")
        wanted = [law for law in wanted if law.id == law_id]
    if case_id:
        case_id = checks.find(case_id, [case.id for case in cases], "case", f" for {op.name}")
        cases = [case for case in cases if case.id == case_id]
    if not any(law.applies(case) for law in wanted for case in cases):
        raise InputError(f"{law_id} does not apply to {case_id}. Leave out one of the two.")
    return wanted, cases


@dataclass(frozen=True)
class Rerun:
    """What it takes to get the same failure again."""

    operation: str
    implementation: Implementation
    seed: int
    float32: bool
    covers: tuple[str, ...]
    model_as: str

    def of(self, ruling: Ruling) -> str:
        """The command that runs this law on this case alone; a call, if no command can."""
        law, case = ruling.law.id, ruling.case.id
        words = ["maskshap", "verify", self.operation, "--law", law, "--case", case]
        words += ["--seed", str(self.seed)]
        options = f'law="{law}", case="{case}", seed={self.seed}'
        if self.float32:
            words.append("--float32")
            options += ", float32=True"
        if self.covers:
            words += [word for entry in self.covers for word in ("--covers", entry)]
            options += f", covers={list(self.covers)}"
        if self.model_as:
            words += ["--model-as", self.model_as]
        if isinstance(self.implementation, list | tuple):
            return shlex.join([*words, "--", *map(str, self.implementation)])
        if name := importable(self.implementation):
            return shlex.join([*words, "--python", name])
        return f'verify("{self.operation}", your_function, {options})'


def importable(function: Implementation) -> str:
    """MODULE:FUNCTION, or "" for a function that has no such name."""
    if isinstance(function, str):
        return function
    module = getattr(function, "__module__", None) or "__main__"
    names = vars(sys.modules[module]) if module in sys.modules and module != "__main__" else {}
    return next((f"{module}:{name}" for name, value in names.items() if value is function), "")
