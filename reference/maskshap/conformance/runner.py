"""`verify` and `laws`: choose the laws and cases, have them judged, and sum up."""

import os
import shlex
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias
from unittest import SkipTest

from maskshap import checks
from maskshap.checks import InputError
from maskshap.conformance.answers import Caller
from maskshap.conformance.command import Command
from maskshap.conformance.declared import Declared, read_covers, read_known
from maskshap.conformance.function import Function, has_alarm
from maskshap.conformance.judge import Judge, Ruling, pairs_of
from maskshap.conformance.law import Case, Law, Level
from maskshap.conformance.model import TEXT_FORMATS
from maskshap.conformance.operation import Operation
from maskshap.conformance.operations import NAMES, find_operation
from maskshap.conformance.privacy.claim import read_claim
from maskshap.conformance.results import LawResult, explained_failure, passing, results_of
from maskshap.conformance.verdict import Verdict
from maskshap.conformance.worker import Worker

Implementation: TypeAlias = Callable[..., Any] | str | Sequence[str | os.PathLike[str]]

TIMEOUT = 120.0
LONGEST = 1e6  # seconds; the system's timers overflow on much more
SHRINKING = 20.0  # seconds; a command needs one start for each step, and R starts slowly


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
    fixed_seed: bool = False,
    epsilon: float | None = None,
    delta: float | None = None,
    bounds: Any = None,
    labels: int | Iterable[int] | None = None,
    neighbours: str | None = None,
    pair: str | None = None,
    runs: int | None = None,
    seconds: float | None = None,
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
    - `fixed_seed` declares that it repeats its random draws on purpose, as a test's adapter may.

    The rest are for `private_query` and `private_table`:

    - `epsilon` and `delta` are the claim: 1 and 1e-6 unless given.
    - `bounds` are public: `(low, high)` for all columns, or a list with one for each; else 0 and 1.
    - `labels` numbers the columns that hold whole-number codes, from 0.
    - `neighbours` is "add", for one row more or less, or "replace".
    - `pair` judges only that pair of neighbours.
    - `runs` is about how many calls to make. Otherwise they take about `seconds`, 40 unless given.

    >>> verdict = verify("sse", lambda data, groups: 0.0)
    >>> verdict.conforms, verdict.failed
    (False, ['sse.pairs', 'sse.vectors'])
    """
    op = find_operation(operation)
    seed, binding = checks.whole(seed, "seed", least=0), binding_levels(require)
    timeout = min(checks.amount(timeout, "timeout", zero=False), LONGEST)
    # What a rerun must repeat, by the name of its argument.
    options: dict[str, Any] = {
        "float32": float32,
        "covers": list(checks.listed(covers)),
        "model_as": model_as,
        "fixed_seed": fixed_seed,
    }
    declared = declared_by(op, implementation, **options)
    claimed = {"epsilon": epsilon, "delta": delta, "bounds": bounds, "labels": labels}
    claimed |= {"neighbours": neighbours, "pair": pair, "runs": runs, "seconds": seconds}
    claimed = {name: value for name, value in claimed.items() if value is not None}
    if "epsilon" in op.inputs:
        claim = read_claim(declared.covers, **claimed)
        declared = replace(declared, claim=claim)
        options |= {name: claim.as_option(name) for name in claimed}
    elif claimed:
        raise InputError(
            f"{op.name} makes no claim of privacy, and so takes no {checks.quoted(claimed)}.",
            "That is for private_query and private_table.",
        )

    named = op.stored_cases + op.named_cases(seed, declared)
    ids = [w.id for w in op.laws] + [c.id for c in named] + op.hard_ids
    known = read_known(Path(known_failures), op.name, NAMES, ids) if known_failures else {}
    undeclared: set[str] = set()
    prepare = partial(prepared, op, implementation, declared, undeclared)
    cases = prepare([*named, *op.seeded_cases(seed)])
    if case:
        choices = [*(c.id for c in cases), *([] if quick else op.hard_ids)]
        case = checks.find(case, choices, "case", f" for {op.name}")
        cases = [c for c in cases if c.id == case] + prepare(op.hard_cases(seed, only=case))
    wanted = chosen_laws(op, law, cases, case)
    if not any(w.level in binding and w.applies(c) for w in wanted for c in cases):
        binding = set(Level)  # to name an optional law or case is to require it

    with closing(caller_of(op, implementation, timeout)) as code:
        judge = Judge(op, code, timeout)
        judge.try_ordinary(wanted, [c for c in cases if not c.hard], binding)
        results = results_of(wanted, judge.rulings, binding, known, judge.faults)
        complete = not any(result.fails for result in results)
        if complete:
            if not (quick or case):
                cases += prepare(op.hard_cases(seed))
            judge.try_hard(wanted, [c for c in cases if c.hard])
            results = results_of(wanted, judge.rulings, binding, known, judge.faults)
        rerun = partial(rerun_of, op.name, implementation, seed, options)
        results = with_failures_explained(judge, results, rerun)

    notes = [f"The input {name} went to the parameter {to}." for name, to in code.renamed.items()]
    if op.hard and not (complete or quick or case):
        notes.append("The hard cases are tried only once the ordinary ones pass.")
    if undeclared and not (law or case):
        flags = " ".join(f"--covers {name}" for name in sorted(undeclared))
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


def binding_levels(require: Iterable[str]) -> set[Level]:
    names = [require] if isinstance(require, str) else require
    return {Level.REQUIRED, *(checks.find(name, list(Level), "level") for name in names)}


def is_command(implementation: Implementation) -> bool:
    return isinstance(implementation, list | tuple)


def declared_by(
    op: Operation,
    implementation: Implementation,
    float32: bool,
    covers: list[str],
    model_as: str | None,
    fixed_seed: bool,
) -> Declared:
    """Check the implementer's declarations against the operation."""
    if fixed_seed and "fixed_seed" not in op.declarations:
        raise InputError(f"{op.name} has no seed to declare.", "Leave out the fixed seed.")
    if model_as is not None:
        if "model" not in op.inputs or not is_command(implementation):
            raise InputError(
                "Only a command that explains a model can be given it in another format.",
                "A function calls model.to_xgboost, model.to_lightgbm or model.to_sklearn.",
            )
        model_as = checks.find(model_as, TEXT_FORMATS, "format of model")
        covers = [*covers, "terms=0"]  # a booster has only trees
    return Declared(float32, read_covers(covers, op.inputs), model_as or "", fixed_seed)


def prepared(
    op: Operation,
    implementation: Implementation,
    declared: Declared,
    undeclared: set[str],
    cases: Iterable[Case],
) -> list[Case]:
    """Fit cases to the declarations. Drop those that need another, and add it to `undeclared`."""
    kept = []
    for case in cases:
        lacking = declared.lacks(case)
        undeclared.update(lacking)
        if lacking or (may_never_end(case) and callable(implementation) and not has_alarm()):
            continue
        if op.makes_groups and case not in op.stored_cases:
            case = declared.narrowed(case)  # or a method for one column would meet hardly any case
        case = replace(case, declared=declared)
        kept.append(op.in_float32(case) if declared.float32 else case)
    return kept


def may_never_end(case: Case) -> bool:
    """Whether right code that walks through all coalitions, or all orders, would take for ever."""
    many_features = "model" in case.inputs and case.data.shape[1] > 8
    return case.hard and (many_features or len(case.inputs.get("worth", ())) > 2**8)


def chosen_laws(
    op: Operation, law_id: str | None, cases: list[Case], case_id: str | None
) -> list[Law]:
    """All of the operation's laws, or the one that was named."""
    if not cases:
        raise InputError(f"{case_id} is tried only if you declare its kind, with --covers.")
    if not law_id:
        return op.laws
    law_id = checks.find(law_id, [law.id for law in op.laws], "law", f" for {op.name}")
    wanted = [law for law in op.laws if law.id == law_id]
    if case_id and not pairs_of(wanted, cases):
        raise InputError(f"{law_id} does not apply to {case_id}. Leave out one of the two.")
    return wanted


def caller_of(op: Operation, implementation: Implementation, timeout: float) -> Caller:
    if callable(implementation):
        return Function(implementation, op.inputs)
    if isinstance(implementation, str) and " " not in implementation:
        return Worker(implementation, op.inputs, timeout)
    words = implementation if isinstance(implementation, list | tuple) else ()
    if words and all(isinstance(word, str | os.PathLike) for word in words):
        return Command([os.fspath(word) for word in words], op.name)
    raise InputError(
        f"implementation = {implementation!r} is neither a function nor a command.",
        'Pass a function, "module:function", or a list of words such as ["Rscript", "my.R"].',
    )


def with_failures_explained(
    judge: Judge, results: list[LawResult], rerun: Callable[[Ruling], str]
) -> list[LawResult]:
    """Name each failure's cause. Shrink those that fail the verdict, and say how to rerun them."""
    failing = [result.shown for result in results if result.shown and result.fails]
    smallest = {r.law: r for r in judge.shrunk(failing, min(judge.timeout, SHRINKING))}
    explained = []
    for result in results:
        if shown := smallest.get(result.law, result.shown):
            failure = explained_failure(judge.operation, shown, judge.rulings)
            result = replace(result, failure=replace(failure, rerun=rerun(shown) * result.fails))
        explained.append(result)
    return explained


def rerun_of(
    operation: str, implementation: Implementation, seed: int, options: dict[str, Any], on: Ruling
) -> str:
    """The command that runs this law on this case alone; or a call, if no command can."""
    law, case = on.law.id, on.case.id
    words = ["maskshap", "verify", operation, "--law", law, "--case", case, "--seed", str(seed)]
    arguments = f'law="{law}", case="{case}", seed={seed}'
    for name, value in options.items():
        if value not in (False, None, []) or type(value) is float:  # delta may be 0.0
            flag = f"--{name.replace('_', '-')}"
            for item in checks.listed(value):
                words += [flag] if item is True else [flag, str(item)]
            arguments += f", {name}={value!r}"
    if isinstance(implementation, list | tuple):
        return shlex.join([*words, "--", *map(str, implementation)])
    if name := importable(implementation):
        return shlex.join([*words, "--python", name])
    return f'verify("{operation}", your_function, {arguments})'


def importable(function: Implementation) -> str:
    """MODULE:FUNCTION, or "" for a function that has no such name."""
    if isinstance(function, str):
        return function
    module = getattr(function, "__module__", None) or "__main__"
    names = vars(sys.modules[module]) if module in sys.modules and module != "__main__" else {}
    return next((f"{module}:{name}" for name, value in names.items() if value is function), "")
