"""What is mutated, which tests may kill it, and the scores."""

import pkgutil
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import CodeType, ModuleType
from typing import TextIO

import click
import pytest
from hypothesis import Phase, settings

from validation.mutation import equivalents
from validation.mutation.bench import Fate, fates, rehearse
from validation.mutation.mutants import functions_of, mutants_of
from validation.mutation.wording import changes_only_words


@dataclass(frozen=True)
class Target:
    name: str
    modules: tuple[str, ...]  # a package stands for all its modules
    killers: dict[str, str]  # kinds of test, in the order in which they try, and their ids


FILES = [
    "tests/formulas",
    "tests/laws",
    "tests/conformance/law_by_law.py",
    "tests/conformance/test_tolerances.py",
    "tests/conformance/test_vectors.py",
    "tests/conformance/test_helpers.py",
    "tests/test_package.py",
]
FORMULAS = Target(
    "formulas",
    ("maskshap.formulas",),
    {
        "a law": r"test_a_formula_obeys|test_(subjects|operations|sweeps)\.py.*literal",
        "a known answer": r"tests/formulas/|test_known_answers\.py.*(literal|nmf_family)",
        "a doctest": r"docstrings.*maskshap\.formulas\.",
    },
)
CHECKS = Target(
    "checks",
    ("maskshap.conformance.operations", "maskshap.conformance.shared"),
    {
        "a verdict": r"test_(right_code_passes|wrong_code_fails)",
        "a test of one helper": r"test_helpers\.py|docstrings.*\.conformance\.shared\.",
        "the vectors' laws and tolerances": r"test_regenerating",
    },
)
# Every test calls these, so they meet only some quick laws. That can only lower the score.
HELPERS = Target(
    "helpers",
    ("maskshap.conformance.law",),
    {"a verdict": r"_code_(passes|fails).*-(sse\.|spearman\.|pca\.|.*\.means)"},
)


def modules_of(target: Target) -> Iterator[ModuleType]:
    for name in target.modules:
        yield (module := import_module(name))
        for inner in pkgutil.walk_packages(getattr(module, "__path__", []), f"{name}."):
            yield import_module(inner.name)


def hunt(target: Target, items: list[pytest.Item], wanted: Callable[[str], bool]) -> list[Fate]:
    functions = [function for module in modules_of(target) for function in functions_of(module)]
    mutants = [m for function in functions for m in mutants_of(function) if wanted(str(m))]
    if not mutants:
        return []
    for function in functions:  # so that the rehearsal shows the rewriting itself to be harmless
        function.become(function.source)
    tests = [
        rehearse(item, rank)
        for rank, pattern in enumerate(target.killers.values())
        for item in items
        if re.search(pattern, item.nodeid)
    ]
    if target is CHECKS:  # their files also draw cases and list mistakes, which no check calls
        called = frozenset[CodeType]().union(*(test.calls for test in tests if not test.rank))
        mutants = [mutant for mutant in mutants if mutant.function.live.__code__ in called]
    click.echo(f"{target.name}: {len(mutants)} mutants, {len(tests)} tests", err=True)
    found = []
    for fate in fates(mutants, tests):
        found.append(fate)
        if not fate.killer:
            how = "changes only words" if changes_only_words(fate.mutant) else "survives"
            click.echo(f"{how}  {fate.mutant}")
        elif fate.endless:
            click.echo(f"is endless  {fate.mutant}")
        elif fate.killer.rank:
            click.echo(f"needs {list(target.killers)[fate.killer.rank]}  {fate.mutant}")
    return found


def score(target: Target, found: list[Fate]) -> str:
    ranks = Counter(fate.killer.rank for fate in found if fate.killer)
    kinds = ", ".join(f"{ranks[rank]} by {kind}" for rank, kind in enumerate(target.killers))
    return (
        f"{target.name}: {ranks.total()} of {len(found)} killed "
        f"({ranks.total() / len(found):.1%}): {kinds}. "
        f"{sum(fate.endless for fate in found)} of those ran out of time. "
        f"{sum(changes_only_words(fate.mutant) for fate in found if not fate.killer)} survivors "
        "change only the words of a failure."
    )


@dataclass(frozen=True, eq=False)
class Plugin:
    """Takes over once pytest has collected the tests."""

    wanted: Callable[[str], bool]

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        # Nobody reads a failure, so spend no time on showing it or on shrinking its example.
        session.config.option.tbstyle = "native"
        quick = settings.get_profile("quick")
        settings.register_profile("one", quick, phases=[Phase.generate], report_multiple_bugs=False)
        settings.load_profile("one")

    def pytest_runtestloop(self, session: pytest.Session) -> None:
        if session.testsfailed:
            pytest.exit("The tests cannot be collected. Run pytest to see why.", returncode=2)
        formulas, helpers, checks = (
            hunt(target, session.items, self.wanted) for target in (FORMULAS, HELPERS, CHECKS)
        )
        excused = set(filter(self.wanted, equivalents.listed()))
        survivors = [str(fate.mutant) for fate in formulas if not fate.killer]
        complaints = equivalents.complaints(survivors, excused)
        both = [(FORMULAS, formulas), (CHECKS, helpers + checks)]
        scores = [score(target, found) for target, found in both if found]
        click.echo("\n".join(["", *complaints, *scores]))
        if not (complaints or scores):
            pytest.exit("No mutant has such a name.", returncode=2)
        if complaints:
            pytest.exit("The survivors in formulas/ are not the listed equivalents.", returncode=1)
        pytest.exit("Every survivor in formulas/ is a listed equivalent.", returncode=0)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        click.echo(excinfo.value, err=True)  # `pytest.exit` ends here too


@click.command()
@click.argument("pattern", default="")
@click.option("--again", type=click.File(), help="An earlier output. Try only its mutants.")
@click.option("--share", default=1.0, help="Try only this share of the mutants, drawn by name.")
@click.option("--seed", default=0, help="Draws that share.")
def main(pattern: str, again: TextIO | None, share: float, seed: int) -> None:
    """Mutate formulas/ and the laws' checks, or the mutants whose names match PATTERN."""
    earlier = again.read() if again else None

    def wanted(name: str) -> bool:
        drawn = random.Random(f"{seed} {name}").random() < share
        return (
            drawn
            and bool(re.search(pattern, name))
            and (earlier is None or f" {name}\n" in earlier)
        )

    unwanted = [f"-pno:{name}" for name in ("cacheprovider", "terminal", "hypothesispytest")]
    options = ["-s", "--assert=plain", *unwanted]
    root = Path(__file__).parents[2]
    raise SystemExit(
        pytest.main([*options, *(str(root / file) for file in FILES)], [Plugin(wanted)])
    )
