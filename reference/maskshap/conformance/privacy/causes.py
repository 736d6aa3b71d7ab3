"""The likely cause of a violation, and its fix. A cause is named only if the runs show its sign."""

import math
from typing import NamedTuple

import numpy as np

from maskshap.conformance.privacy.claim import Claim
from maskshap.conformance.privacy.events import Score, Search, varies
from maskshap.conformance.privacy.experiment import CLEARLY, Evidence, Experiment
from maskshap.conformance.privacy.neighbours import IMPLIED, Trait
from maskshap.conformance.privacy.statistics import ERROR, ERROR_TEXT, Measurements
from maskshap.formulas.arrays import Vector


class Cause(NamedTuple):
    code: str
    sign: str  # what was seen, and what it suggests
    fix: str


LOW_BITS = Cause(
    "low-bits",
    "The low bits of the answer show the input. Floating-point noise reaches other numbers from "
    "one true value than from the next, and coarse noise leaves the finer digits as they were.",
    "Round the noisy answer to a fixed grid, such as whole numbers for a count. Safer still, round "
    "the true value and add whole steps of noise, or use an exact sampler such as OpenDP's.",
)
FIXED_SEED = Cause(
    "fixed-seed",
    "Every run on a table gave the same answer: the noise has a fixed seed, or there is none.",
    "Draw fresh noise in every call, from a generator that the system seeds.",
)
COUNT_FIX = (
    "Spend part of ε on a noisy count, and use only that. If the number of rows is public, "
    "declare --neighbours replace."
)
EXACT_COUNT = Cause("row-count", "The answer gives away the exact row count.", COUNT_FIX)
SCALED_BY_COUNT = Cause(
    "row-count",
    "The noise shrinks in step with the exact row count, which is not public where rows may be "
    "added. A mean that divides by the true count does this.",
    COUNT_FIX,
)
SHARED_NOISE = Cause(
    "shared-noise",
    "Entries of the answer share one draw of noise, which cancels between them.",
    "Draw noise for each entry by itself.",
)
PER_COLUMN = Cause(
    "budget-per-column",
    "The budget is spent once for each column or entry: each alone keeps to ε, but they add up.",
    "Split ε between them. With d of them, give each ε / d.",
)
TWO_ENTRIES = Cause(
    "sensitivity",
    "The sensitivity is too small: replacing one value moves several entries of the answer.",
    "Scale the noise to the sum of all the moves. For a histogram that is 2, not 1.",
)
TOGETHER = Cause(
    "joint",
    "No part of the answer leaks too much alone, but its parts do together. The budget is not "
    "split between the columns, or the sensitivity is too small.",
    "Scale the noise to all that one row can move, in all columns and steps together.",
)
OF_TRAIT = {
    Trait.NEW_VALUE: Cause(
        "labels",
        "A value that one person holds shows in the answer: labels are read from the data.",
        "Take the labels from a public list, or keep only those whose noisy count passes a "
        "threshold that δ pays for.",
    ),
    Trait.NEW_RANGE: Cause(
        "bounds",
        "One outlier changes the answer far more than a usual row does: bounds are read from the "
        "data.",
        "Use the public bounds in place of the data's minimum, maximum or spread.",
    ),
    Trait.ALONE: Cause(
        "constant-column",
        "The answer shows whether a column is constant: its bounds or labels are read from the "
        "data.",
        "Treat a constant column like any other, with its public bounds or labels.",
    ),
    Trait.BEYOND: Cause(
        "clipping",
        "A value beyond the public bounds moves the answer too far: values are not clipped.",
        "Clip every value to the bounds first. If no such value can reach this code, declare "
        "--covers outliers=0.",
    ),
    Trait.MISSING: Cause(
        "missing-values",
        "One missing value shows in the answer.",
        "Replace each missing value with a fixed one within the bounds, before anything else. If "
        "none can reach this code, declare --covers gaps=0.",
    ),
}


def diagnose(evidence: Evidence, experiment: Experiment, claim: Claim) -> Cause:
    """The first cause whose sign was seen, from the most particular to the most general."""
    lead = evidence.lead
    if lead.low_bits:
        return LOW_BITS
    condition = lead.event.conditions[0]
    values = [condition.values(sample) for sample in evidence.samples]
    sizes = [len(table.rows) for table in lead.tables]
    trait = trait_to_blame(evidence, experiment)
    if condition.subject in (ERROR, ERROR_TEXT):
        return error_cause(evidence, trait)
    if not claim.replace and all((v == n).all() for v, n in zip(values, sizes, strict=True)):
        return EXACT_COUNT
    if not any(varies(v) for sample in experiment.samples.values() for v in sample.values.values()):
        return FIXED_SEED
    if falls_between(evidence):
        return LOW_BITS
    spreads = [spread(v) for v in values]
    # A mere shift of the same noise means that there is too little of it.
    shifted = min(evidence.hits) > 0 and math.isclose(*spreads, rel_tol=0.2)
    if trait in (Trait.MISSING, Trait.BEYOND) or (trait in OF_TRAIT and not shifted):
        return OF_TRAIT[trait]
    if max(spreads) == 0:
        sign = f"No run changes {condition.subject.name}: it has no noise, or a fixed seed."
        return Cause(
            "no-noise", sign, "Compute all that you return from freshly drawn noisy values."
        )
    if max(sizes) >= 1.5 * min(sizes) and math.isclose(
        spreads[0] * sizes[0], spreads[1] * sizes[1], rel_tol=0.1
    ):
        return SCALED_BY_COUNT
    if isinstance(condition.subject, Score) and share_noise(condition.subject, evidence.samples[0]):
        return SHARED_NOISE
    return too_little_noise(evidence, experiment, claim)


def trait_to_blame(evidence: Evidence, experiment: Experiment) -> Trait:
    """The plainest of the person's traits that leaks about as much by itself."""
    own = next(lead for lead in experiment.leads if lead.pair is evidence.lead.pair)
    # A strength below 0 may be chance, unless there were so few runs that this one is as low.
    enough = min(own.strength, max(own.strength - CLEARLY, 0))
    leaking = {lead.pair.trait for lead in experiment.leads if lead.strength >= enough}
    return next((trait for trait in IMPLIED[own.pair.trait] if trait in leaking), own.pair.trait)


def error_cause(evidence: Evidence, trait: Trait) -> Cause:
    texts = dict.fromkeys(f'"{sample.error}"' for sample in evidence.samples if sample.error)
    sign = f"An error depends on the data, and an error is an output too: {' or '.join(texts)}"
    fix = (
        "Answer every table, or refuse by a noisy count. If every table has at least N rows, "
        "declare --covers rows=N.."
    )
    return Cause("error", sign, OF_TRAIT[trait].fix if trait in OF_TRAIT else fix)


def too_little_noise(evidence: Evidence, experiment: Experiment, claim: Claim) -> Cause:
    """Whether one part of the answer leaks too much by itself, or only several together."""
    alone = Search(*evidence.samples, claim.delta).of_one_value()
    loss = observed_loss(*(alone.hits(sample) for sample in evidence.samples))
    places = {statistic.place for statistic in evidence.lead.event.statistics}
    if len(places) > 1 and loss < 1.25 * claim.epsilon:
        one_cell = [lead for lead in experiment.leads if lead.pair.name == "one-cell"]
        if one_cell and one_cell[0].strength > claim.epsilon:
            return TWO_ENTRIES
        return PER_COLUMN if loss > 0.8 * claim.epsilon else TOGETHER
    times = observed_loss(*evidence.hits) / claim.epsilon
    return Cause(
        "sensitivity",
        "The noise is too weak for what one row can change, as if the sensitivity were too small. "
        f"The loss that was seen is about {times:.1f} times the claim.",
        "Work out the most that one row within the bounds can move the true answer, and scale the "
        "noise to that: Laplace noise needs the scale sensitivity / ε.",
    )


def falls_between(evidence: Evidence) -> bool:
    """Whether the event is a window on one value, which the other table's answers all step over."""
    conditions = evidence.lead.event.conditions
    if len(conditions) != 2 or conditions[0].subject != conditions[1].subject or evidence.hits[1]:
        return False
    values = conditions[0].values(evidence.samples[1])
    return all(condition.met_by(values).mean() > 0.1 for condition in conditions)


def observed_loss(hits: int, other_hits: int) -> float:
    """The log of the ratio of an event's counts, with no allowance for chance."""
    return math.log(max(hits, 1) / max(other_hits, 1))


def spread(values: Vector) -> float:
    """The mean distance from the median."""
    known = values[~np.isnan(values)]
    return float(np.abs(known - np.median(known)).mean()) if len(known) else 0.0


def share_noise(score: Score, sample: Measurements) -> bool:
    """Whether the score is nearly constant, though each of its terms is noisy."""
    parts = [abs(w) * spread(sample[t]) for w, t in zip(score.weights, score.terms, strict=True)]
    return spread(score.of(sample)) < 0.05 * max(parts)
