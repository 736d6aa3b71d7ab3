"""`verify` and `laws`: choose the laws and cases, have them judged, and sum up."""

import os
import shlex
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from maskshap import checks
from maskshap.checks import InputError
from maskshap.conformance.command import ask_command
from maskshap.conformance.function import ask_function, require_parameters
from maskshap.conformance.judge import Ask, Judge, Trial
from maskshap.conformance.known import read_known
from maskshap.conformance.law import Case, Law, Level
from maskshap.conformance.operations import OPERATIONS, Operation
from maskshap.conformance.stored import stored_cases
from maskshap.conformance.tally import hear_by_level, passing, shrunk
from maskshap.conformance.verdict import Verdict

Implementation: TypeAlias = Callable[..., Any] | Sequence[str | os.PathLike[str]]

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
) -> Verdict:
    """Hold a function, or a command given as a list of words, to an operation's laws.

    `seed` draws the cases that join the stored vectors. `require` names further levels that must
    hold: "convention", "refusal". `timeout` is in seconds, for one batch of cases. `law` and
    `case` run only the one with that id.

    >>> verdict = verify("sse", lambda data, groups: 0.0)
    >>> verdict.conforms, verdict.failed
    (False, ['sse.pairs', 'sse.vectors'])
    """
    op = find_operation(operation)
    seed, levels = checks.whole(seed, "seed", least=0), binding_levels(require)
    timeout = min(checks.amount(timeout, "timeout", zero=False), LONGEST)
    judge = Judge(op, asker(op, implementation), stride=1 if callable(implementation) else None)
    stored = stored_cases(op.name)
    ids = [item.id for item in op.laws] + [item.id for item in stored]
    known = read_known(Path(known_failures), op.name, ids) if known_failures else {}
    pairs = chosen(op, stored + op.seeded_cases(seed), law, case)
    if not any(wanted.level in levels for wanted, _ in pairs):
        levels = set(Level)  # to name an optional law or case is to require it

    outcomes = hear_by_level(judge, pairs, levels, known, timeout)
    outcomes = shrunk(judge, outcomes, timeout, partial(rerun, op.name, implementation, seed))
    # A part of the suite can clear only the law that it ran on all its cases.
    cleared = [id for id in passing(outcomes) if id in known and not case and law in (None, id)]
    return Verdict(op.name, seed, tuple(outcomes), tuple(cleared), whole=not (law or case))


@dataclass(frozen=True)
class LawTest:
    """One law of one operation. Calling it raises AssertionError unless the law holds."""

    operation: str
    id: str

    def __call__(self, implementation: Implementation, **options: Any) -> None:
        __tracebackhide__ = True  # pytest then shows the user's line, not this one
        verdict = verify(self.operation, implementation, law=self.id, **options)
        if not verdict.conforms:
            raise AssertionError(str(verdict))
        if verdict.unexpected_passes:
            warnings.warn(f"{self.id} passed, but is listed as a known failure.", stacklevel=2)

    @property
    def __name__(self) -> str:  # pytest names a parameter by this
        return self.id

    def __str__(self) -> str:
        return self.id


def laws(operation: str, *, require: Iterable[str] = ()) -> list[LawTest]:
    """The laws that `verify` requires, one by one, for `pytest.mark.parametrize`.

    Call each with the implementation, and with any of `seed`, `timeout` and `known_failures`.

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


def asker(op: Operation, implementation: Implementation) -> Ask:
    if callable(implementation):
        require_parameters(implementation, op.inputs)
        return partial(ask_function, implementation)
    words = implementation if isinstance(implementation, list | tuple) else ()
    if not words or not all(isinstance(word, str | os.PathLike) for word in words):
        raise InputError(
            f"implementation = {implementation!r} is neither a function nor a command. "
            'Pass a function, or a list of words such as ["Rscript", "adapter.R"].'
        )
    return partial(ask_command, [os.fspath(word) for word in words], op.name)


def chosen(
    op: Operation, cases: list[Case], law_id: str | None, case_id: str | None
) -> list[tuple[Law, Case]]:
    """Each wanted law with each wanted case to which it applies."""
    wanted = op.laws
    if law_id:
        law_id = checks.find(law_id, [law.id for law in wanted], "law", f" for {op.name}")
        wanted = [law for law in wanted if law.id == law_id]
    if case_id:
        case_id = checks.find(case_id, [case.id for case in cases], "case", f" for {op.name}")
        cases = [case for case in cases if case.id == case_id]
    pairs = [(law, case) for law in wanted for case in cases if law.applies(case)]
    if not pairs:
        raise InputError(f"{law_id} does not apply to {case_id}. Leave out one of the two.")
    return pairs


def rerun(operation: str, implementation: Implementation, seed: int, trial: Trial) -> str:
    """The command that runs this law on this case alone; a call, if no command can."""
    law, case = trial.law.id, trial.case.id
    words = ["maskshap", "verify", operation, "--law", law, "--case", case, "--seed", str(seed)]
    if not callable(implementation):
        return shlex.join([*words, "--", *map(str, implementation)])
    module = getattr(implementation, "__module__", None) or "__main__"
    names = vars(sys.modules[module]) if module in sys.modules and module != "__main__" else {}
    for name, value in names.items():
        if value is implementation:
            return shlex.join([*words, "--python", f"{module}:{name}"])
    return f'verify("{operation}", your_function, law="{law}", case="{case}", seed={seed})'
