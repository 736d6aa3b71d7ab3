"""Run the code on the neighbours: choose events on half of the runs, and judge them on the rest."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from maskshap.conformance.privacy.claim import Claim
from maskshap.conformance.privacy.events import Event, Search
from maskshap.conformance.privacy.neighbours import (
    IMPLIED,
    Input,
    Pair,
    Trait,
    pairs_for,
    plain_table,
)
from maskshap.conformance.privacy.statistics import Measurements, measure
from maskshap.formulas.arrays import Table
from maskshap.formulas.extras.epsilon_bound import epsilon_bound

# One batch of calls. Each answer is an array, or the text of an error.
Ask: TypeAlias = Callable[[Sequence[Table]], list[Any]]

ALPHA = 0.001  # the chance that any bound of one experiment is too high
MOST_RUNS = 100_000
MOST_VALUES = 20_000_000  # statistics that one half of the runs may keep in memory
BATCH_CELLS = 1_000_000  # of inputs and answers, to stay under a command's limit on output
LEAST_TO_CHOOSE = 10  # runs on each table; with fewer, chance alone parts some pair perfectly
FEW, FINALISTS = 50, 3  # with fewer runs on each table, so many pairs get a second round
LEAST_TO_JUDGE = 50  # runs on each table, with which the bound can reach 1.8
AMPLE = 200  # runs on each table, below which it is better to judge one event well
MOST_EVENTS = 4
CLEARLY = 0.5  # by how much one event must be stronger than another to be a leak of its own


@dataclass(frozen=True)
class Lead:
    """The strongest event of one kind for a pair. It is likelier on `tables[0]`."""

    pair: Pair
    tables: tuple[Input, Input]
    event: Event
    low_bits: bool

    @property
    def strength(self) -> float:
        return self.event.strength


@dataclass(frozen=True)
class Evidence:
    """How a lead fared in the runs that had no part in choosing it."""

    lead: Lead
    samples: tuple[Measurements, Measurements]
    hits: tuple[int, int]
    bound: float
    ceiling: float  # the bound that an event would get if it told the tables apart every time


@dataclass(frozen=True)
class Experiment:
    leads: list[Lead]  # of every pair, for the values
    samples: dict[Input, Measurements]  # of the choosing half
    evidence: list[Evidence]
    runs: int


class Sampler:
    """Runs the code in batches that grow until they are as large as time and memory allow."""

    def __init__(self, ask: Ask, claim: Claim, tables: bool, timeout: float) -> None:
        self.ask, self.claim, self.tables, self.timeout = ask, claim, tables, timeout
        self.rng = np.random.default_rng(0)  # for the order of the calls
        self.runs = 0
        self.room = 1  # runs that the next batch may have
        # Starting a command can cost more than all its runs, so that time is not counted.
        started = time.monotonic()
        ask([])
        self.start_up = time.monotonic() - started
        self.spent = 0.0  # seconds
        self.pace = math.inf  # seconds for a run in the last batch

    def sample(self, inputs: Sequence[Input], runs: int) -> dict[Input, Measurements]:
        """So many runs on each table."""
        samples = {table: Measurements() for table in inputs}
        while runs > 0:
            each = min(runs, max(1, self.room // len(inputs)))
            for table, sample in self.batch(inputs, each).items():
                samples[table] += sample
            runs -= each
        return samples

    def batch(self, inputs: Sequence[Input], each: int) -> dict[Input, Measurements]:
        """One batch, shuffled, so that code which drifts over time treats all tables alike."""
        started = time.monotonic()
        arrays = [table.array() for table in inputs]
        order = self.rng.permutation(np.repeat(np.arange(len(inputs)), each))
        answers = self.ask([arrays[i] for i in order])
        samples = {
            table: measure(
                [answers[call] for call in np.flatnonzero(order == i)],
                self.claim,
                tables=self.tables,
            )
            for i, table in enumerate(inputs)
        }
        cells = each * sum(array.size for array in arrays)
        cells += sum(getattr(answer, "size", 1) for answer in answers)
        self.runs += len(order)
        seconds = max(time.monotonic() - started - self.start_up, 1e-6)
        self.spent += seconds
        self.pace = seconds / len(order)
        fit = min(self.timeout / 4 / self.pace, BATCH_CELLS * len(order) / cells)
        self.room = int(min(10 * max(len(order), self.room), fit))
        return samples


def run_experiment(sampler: Sampler) -> Experiment:
    """Try every pair, and judge the events that look the most telling."""
    claim = sampler.claim
    pairs = pairs_for(claim)
    samples = choosing_half(sampler, pairs)
    choosing_runs = sum(sample.runs for sample in samples.values())
    if edge := edge_of_refusal(sampler, pairs, samples):
        pairs.append(edge)
        samples |= sampler.sample(edge.tables, choosing_runs // len(samples))

    found = [leads_of(pair, samples, claim.delta) for pair in pairs]
    leads = [of_values for of_values, _ in found]
    if claim.pair:
        found = found[-1:]  # the other pairs were run only for the diagnosis
    elif choosing_runs < FEW * len(samples):
        found = second_round(sampler, leads, samples)
    chosen = suspects([of_values for of_values, _ in found], claim.epsilon)
    chosen = chosen[: max(1, min(MOST_EVENTS, choosing_runs // (2 * AMPLE)))]
    # Low bits are suspected only where the values look private.
    bits = [of_bits for of_values, of_bits in found if of_values.strength <= claim.epsilon]
    if bits and (best := strongest(bits)).strength > claim.epsilon + CLEARLY:
        of_values = next(lead for lead in leads if lead.pair is best.pair)
        chosen += [best] if of_values in chosen else [of_values, best]

    inputs = list(dict.fromkeys(table for lead in chosen for table in lead.tables))
    fresh = sampler.sample(inputs, max(choosing_runs // len(inputs), LEAST_TO_JUDGE))
    evidence = [judged_both_ways(lead, fresh, claim.delta, len(chosen)) for lead in chosen]
    return Experiment(leads, samples, evidence, sampler.runs)


def choosing_half(sampler: Sampler, pairs: list[Pair]) -> dict[Input, Measurements]:
    """Run every table equally often, until half of the runs or half of the time is spent."""
    claim = sampler.claim
    inputs = list(dict.fromkeys(table for pair in pairs for table in pair.tables))
    samples = sampler.sample(inputs, LEAST_TO_CHOOSE)
    if all(sample.errors == sample.runs for sample in samples.values()):
        return samples  # more runs would only repeat the error
    statistics = max(len(sample.values) for sample in samples.values())
    most = claim.runs // 2 if claim.runs else min(MOST_RUNS // 2, MOST_VALUES // statistics)
    while (each := most // len(inputs) - samples[inputs[0]].runs) > 0:
        if not claim.runs:
            affordable = (claim.seconds / 2 - sampler.spent) / sampler.pace
            each = min(each, max(1, sampler.room // len(inputs)), int(affordable / len(inputs)))
            if each < 1:
                break
        for table, sample in sampler.sample(inputs, each).items():
            samples[table] += sample
    return samples


def edge_of_refusal(
    sampler: Sampler, pairs: list[Pair], samples: dict[Input, Measurements]
) -> Pair | None:
    """If small tables are always refused and large ones never, the two sizes where that changes."""
    small, large = pairs[-1].tables[1], pairs[0].tables[0]
    refused, answered = len(small.rows), len(large.rows)
    if sampler.claim.replace or sampler.claim.pair or refused >= answered:
        return None
    if samples[small].errors < samples[small].runs or samples[large].errors:
        return None
    while answered - refused > 1:
        table = plain_table(sampler.claim, (refused + answered) // 2)
        if sampler.sample([table], 1)[table].errors:
            refused = len(table.rows)
        else:
            answered = len(table.rows)
    tables = plain_table(sampler.claim, refused), plain_table(sampler.claim, answered)
    return Pair("edge-of-refusal", Trait.PLAIN, tables)


def second_round(
    sampler: Sampler, leads: list[Lead], samples: dict[Input, Measurements]
) -> list[tuple[Lead, Lead]]:
    """Run the best few pairs again, since after few runs the very best may only have been lucky."""
    best = sorted(leads, key=lambda lead: -lead.strength)[:FINALISTS]
    pairs = [lead.pair for lead in leads if lead in best]
    inputs = list(dict.fromkeys(table for pair in pairs for table in pair.tables))
    more = sampler.sample(inputs, samples[inputs[0]].runs)
    both = {table: samples[table] + more[table] for table in inputs}
    return [leads_of(pair, both, sampler.claim.delta) for pair in pairs]


def leads_of(pair: Pair, samples: dict[Input, Measurements], delta: float) -> tuple[Lead, Lead]:
    """The pair's strongest event on values, and on low bits, whichever table it favours."""
    of_values, of_bits = [], []
    for first, second in (pair.tables, pair.tables[::-1]):
        search = Search(samples[first], samples[second], delta)
        of_values.append(Lead(pair, (first, second), search.of_values(), low_bits=False))
        # Telling bits are rare, and there are few events on them, so less caution is in order.
        search = Search(samples[first], samples[second], delta, caution=2)
        event = search.of_low_bits()
        if event.strength < search.of_one_value().strength + CLEARLY:
            event = Event()  # the bits only tell apart values that differ anyway
        of_bits.append(Lead(pair, (first, second), event, low_bits=True))
    return strongest(of_values), strongest(of_bits)


def strongest(leads: Sequence[Lead]) -> Lead:
    return max(leads, key=lambda lead: lead.strength)


def suspects(leads: list[Lead], epsilon: float) -> list[Lead]:
    """For each trait that seems to leak by itself, its strongest lead; or else the best of all."""
    chosen: list[Lead] = []
    for trait in Trait:
        alike = [lead for lead in leads if lead.pair.trait is trait and lead.strength > epsilon]
        plainer = [lead.strength for lead in chosen if lead.pair.trait in IMPLIED[trait]]
        if not alike or (plainer and trait is Trait.FEW):
            continue
        if strongest(alike).strength > max(plainer, default=-math.inf) + CLEARLY:
            chosen.append(strongest(alike))
    return chosen or [strongest(leads)]


def judged_both_ways(
    lead: Lead, fresh: dict[Input, Measurements], delta: float, tests: int
) -> Evidence:
    """Judge the event, and its negation on the other table. Both rest on the same two limits."""
    first, second = lead.tables
    opposite = replace(lead, tables=(second, first), event=replace(lead.event, negated=True))
    both = judged(lead, fresh, delta, tests), judged(opposite, fresh, delta, tests)
    return max(both, key=lambda evidence: evidence.bound)


def judged(lead: Lead, fresh: dict[Input, Measurements], delta: float, tests: int) -> Evidence:
    first, second = (fresh[table] for table in lead.tables)
    hits = lead.event.hits(first), lead.event.hits(second)
    bound = epsilon_bound(*hits, first.runs, delta, ALPHA, tests)
    ceiling = epsilon_bound(first.runs, 0, first.runs, delta, ALPHA, tests)
    return Evidence(lead, (first, second), hits, bound, ceiling)


def repeats_itself(start: Callable[[int], list[Any]]) -> bool:
    """Whether two fresh starts of the code give the same varied answers in the same order.

    Independent runs are equally likely in any order. So if the answers have over 10⁹ orders,
    two starts agree by chance less than once in 10⁹ times.
    """
    for runs in (8, 60):  # the short try clears nearly all code, which matters if it is slow
        first, second = ([np.asarray(a).tobytes() for a in start(runs)] for _ in range(2))
        if first != second or len(set(first)) == 1:
            return False
    repeats = Counter(first).values()
    orders: int = math.factorial(len(first)) // math.prod(map(math.factorial, repeats))
    return orders > 10**9
