"""The laws of `private_query` and `private_table`, and the words of their verdict."""

import reprlib
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from maskshap.checks import InputError
from maskshap.conformance.answers import NoAnswer, NotNumbers, Skipped, named
from maskshap.conformance.declared import Declared
from maskshap.conformance.judge import Run
from maskshap.conformance.law import Book, Broken, Case, Inputs, Report, Undecided
from maskshap.conformance.operation import Operation, Output
from maskshap.conformance.privacy.causes import Cause, diagnose
from maskshap.conformance.privacy.claim import Claim
from maskshap.conformance.privacy.experiment import (
    ALPHA,
    Evidence,
    Experiment,
    Sampler,
    repeats_itself,
    run_experiment,
)
from maskshap.conformance.privacy.neighbours import pairs_for
from maskshap.formulas.arrays import Table

LAWS = Book()
law = LAWS.law

MOST_ENTRIES = 10_000
CONFIDENCE = f"{1 - ALPHA:.1%} confidence"

# The laws of one verdict share their runs. The key is the one case that they are all given.
EXPERIMENTS: WeakKeyDictionary[Case, Experiment] = WeakKeyDictionary()
REPEATS: WeakKeyDictionary[Case, bool] = WeakKeyDictionary()


def one_case(rng: np.random.Generator, declared: Declared) -> dict[str, Inputs]:
    """The claim and the first table. The laws make all further calls themselves."""
    claim = claim_of(declared)
    data = pairs_for(claim)[0].tables[0].array()
    return {"neighbours": {"data": data, "epsilon": claim.epsilon, "delta": claim.delta}}


@law("privacy.answers", calls_code=True)
def answers(case: Case, run: Run) -> Report | None:
    """Some table gets an answer that is made of numbers."""
    if repeats(case, run):
        return None
    samples = experiment_of(case, run).samples.values()
    errors, runs = sum(s.errors for s in samples), sum(s.runs for s in samples)
    error = next((sample.error for sample in samples if sample.error), "")
    if errors == runs:
        fix = "Mend the error or, if the code needs at least N rows, declare --covers rows=N.."
        raise Broken(f"No call gave an answer. {error}", lines={"fix": fix})
    if errors > runs / 2:
        return Report(
            f"{errors / runs:.0%} of the runs gave no answer, and so tested little. To try larger "
            f"tables, declare --covers rows=N.. One error was: {error}"
        )
    return None


@law("privacy.fresh", calls_code=True)
def fresh(case: Case, run: Run) -> None:
    """Each start of the program draws new noise."""
    if repeats(case, run):
        raise Broken(
            "Two starts gave the same answers in the same order. Whoever can start the program "
            "can repeat its noise, and subtract it.",
            lines={
                "likely cause": "A fixed seed is set once, when the program starts.",
                "fix": "Remove the seed, so that the system seeds the generator.",
            },
        )


@law("privacy.epsilon", calls_code=True)
def values(case: Case, run: Run) -> Report:
    """No event is over e^ε times as likely on a table as on its neighbour, δ aside."""
    experiment, claim = answered_experiment(case, run), claim_of(case.declared)
    evidence = [each for each in experiment.evidence if not each.lead.low_bits]
    require_private(case, evidence, experiment)
    best = max(evidence, key=lambda each: each.bound)
    if best.ceiling <= claim.epsilon:
        raise InputError(
            f"{experiment.runs:,} runs can show no ε above {floored(best.ceiling)}, so they "
            f"cannot test a claim of {claim.epsilon:g}.",
            "Test the code at a smaller epsilon, or give it more runs.",
        )
    lines = [
        f"The values show no violation of {claimed(claim)}.",
        "That is no proof: other tables or events may show one.",
        f"The true ε is at least {floored(best.bound)}, with {CONFIDENCE}. "
        f"These {experiment.runs:,} runs could have shown at most {floored(best.ceiling)}.",
    ]
    if best.bound > 0:
        lines += [f"  {name:<9}{text}" for name, text in witness(best).items()]
    return Report("\n".join(lines), figures(experiment, [best], [""]))


@law("privacy.low-bits", calls_code=True)
def low_bits(case: Case, run: Run) -> None:
    """The low bits of the answer show no more of the input than ε allows."""
    experiment = answered_experiment(case, run)
    # Values that differ have other low bits too, so a pair whose values leak shows nothing more.
    over = [each for each in experiment.evidence if each.bound > claim_of(case.declared).epsilon]
    leaking = [each.lead.pair for each in over if not each.lead.low_bits]
    require_private(case, [each for each in over if each.lead.pair not in leaking], experiment)
    if leaking:
        raise Undecided("The low bits are judged in full only once the values pass.")


def require_private(case: Case, evidence: list[Evidence], experiment: Experiment) -> None:
    """Break the law if a bound exceeds the claim, and show one violation for each cause."""
    claim = claim_of(case.declared)
    violations = [each for each in evidence if each.bound > claim.epsilon]
    if not violations:
        return
    by_cause: dict[str, tuple[Evidence, Cause]] = {}
    for each in violations:
        cause = diagnose(each, experiment, claim)
        if cause.code not in by_cause or each.bound > by_cause[cause.code][0].bound:
            by_cause[cause.code] = each, cause
    lines: dict[str, str] = {}
    for number, (each, cause) in enumerate(by_cause.values(), 1):
        prefix = f"{number}. " if len(by_cause) > 1 else ""
        named_lines = witness(each) | {"likely cause": cause.sign, "fix": cause.fix}
        lines |= {prefix + name: text for name, text in named_lines.items()}
    shown = [each for each, _ in by_cause.values()]
    raise Broken(
        f"The true ε is at least {floored(max(each.bound for each in shown))}, with {CONFIDENCE}. "
        f"The claim is {claimed(claim)}.",
        calls=[case.but(data=table.array()) for each in shown for table in each.lead.tables],
        lines=lines,
        figures=figures(experiment, shown, list(by_cause)),
    )


def figures(experiment: Experiment, evidence: list[Evidence], causes: list[str]) -> dict[str, Any]:
    """The bound and its evidence, for the JSON."""
    events = [
        {
            "bound": each.bound,
            "pair": each.lead.pair.name,
            "tables": [table.words for table in each.lead.tables],
            "event": str(each.lead.event),
            "hits": list(each.hits),
            "runs_on_each": each.samples[0].runs,
            "cause": cause or None,
        }
        for each, cause in zip(evidence, causes, strict=True)
    ]
    return {
        "bound": max(each.bound for each in evidence),
        "ceiling": evidence[0].ceiling,
        "confidence": 1 - ALPHA,
        "runs": experiment.runs,
        "events": events,
    }


def witness(evidence: Evidence) -> dict[str, str]:
    """The two inputs and the event that tells them apart, as named lines."""
    lead, (hits, other_hits) = evidence.lead, evidence.hits
    return {
        "pair": lead.pair.name,
        "table A": lead.tables[0].words,
        "table B": lead.tables[1].words,
        "event": str(lead.event),
        "seen": f"in {hits:,} of {evidence.samples[0].runs:,} runs on A and {other_hits:,} on B, "
        f"so ε ≥ {floored(evidence.bound)}",
    }


def claimed(claim: Claim) -> str:
    change = "replaced" if claim.replace else "added or removed"
    return f"ε = {claim.epsilon:g} and δ = {claim.delta:g} for one row {change}"


def floored(bound: float) -> str:
    """A lower bound to two decimals. Rounding it up would make it false."""
    return f"{np.floor(100 * bound) / 100:.2f}"


def claim_of(declared: Declared) -> Claim:
    assert declared.claim
    return declared.claim


def repeats(case: Case, run: Run) -> bool:
    """Whether each start of the code repeats its noise."""

    def start(runs: int) -> list[Any]:
        run.restart()
        return ask(case, run, [case.data] * runs)

    if case not in REPEATS:
        REPEATS[case] = repeats_itself(start)
    return REPEATS[case]


def experiment_of(case: Case, run: Run) -> Experiment:
    if repeats(case, run):
        raise Undecided("The runs are not independent while each start repeats its noise.")
    if case not in EXPERIMENTS:
        tables = run.operation.output.read is read_table
        sampler = Sampler(
            lambda inputs: ask(case, run, inputs), claim_of(case.declared), tables, run.timeout
        )
        EXPERIMENTS[case] = run_experiment(sampler)
    return EXPERIMENTS[case]


def answered_experiment(case: Case, run: Run) -> Experiment:
    experiment = experiment_of(case, run)
    if all(sample.errors == sample.runs for sample in experiment.samples.values()):
        raise Undecided("No call gave an answer.")
    return experiment


def ask(case: Case, run: Run, tables: Sequence[Table]) -> list[Any]:
    """One batch of calls. An error or a skip is an output too, and stands as its text."""
    calls = {id(table): table for table in tables}
    cases = {key: case.but(data=table) for key, table in calls.items()}
    outputs = run([cases[id(table)] for table in tables], errors=True)
    return [
        o.problem if isinstance(o, NoAnswer) else o.reason if isinstance(o, Skipped) else o
        for o in outputs
    ]


def read_vector(case: Case, output: Any) -> Any:
    """Any numbers, as a flat vector. NaN and a length of 0 are answers like any other."""
    if isinstance(output, np.ndarray) and output.size <= MOST_ENTRIES:
        return output.ravel()
    return unreadable(output, f"a number, or a list of up to {MOST_ENTRIES:,}")


def read_table(case: Case, output: Any) -> Any:
    """A table of any length, with no more columns than the input."""
    columns = case.data.shape[1]
    if isinstance(output, np.ndarray):
        if output.ndim < 2 and (columns == 1 or output.size == 0):  # JSON's empty table is []
            return output.reshape(-1, columns)
        if output.ndim == 2 and output.shape[1] <= columns:
            return output
    return unreadable(output, f"a table of numbers with {columns} columns")


def unreadable(output: Any, wanted: str) -> NoAnswer:
    if isinstance(output, np.ndarray):
        return NoAnswer(f"The output must be {wanted}, but it is {named(output.shape)}.")
    shown = output.shown if isinstance(output, NotNumbers) else reprlib.repr(output)
    return NoAnswer(f"The output must be {wanted}, but it is {shown}.")


def private_operation(name: str, output: Output) -> Operation:
    return Operation(
        name=name,
        inputs=("data", "epsilon", "delta"),
        output=output,
        page="privacy",
        formula="extras.epsilon_bound",
        own_laws=LAWS,
        named=one_case,
        random=True,
        unique=False,
    )
