"""How long a study will take, found in seconds by timing small parts of one trial."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from maskshap.explaining import explain, predictions_needed
from maskshap.study.learning import MOST_EXPLAINED, explain_options, fit, rows_for
from maskshap.study.plan import Plan
from maskshap.study.trial import risk_and_loss, split, treat

HOUR = 3600
LONG_ENOUGH = 0.4  # seconds; the fixed cost of a call is a small part of that
FIRST_ROWS = 400  # that are masked and fitted
TIMED_PREDICTIONS = 2000


@dataclass(frozen=True)
class TimedStep:
    """Something that every trial does."""

    name: str
    seconds: float
    way_out: str


@dataclass(frozen=True)
class TimeEstimate:
    trials: int
    steps: list[TimedStep]

    @property
    def seconds(self) -> float:
        """On one core. It errs low where time grows faster than the rows."""
        return self.trials * sum(step.seconds for step in self.steps)

    def sentence(self, cores: int) -> str:
        """The time to expect and, if that is hours, where it goes and how to avoid it."""
        where = "one core" if cores == 1 else f"{cores} cores"
        expected = f"Up to {self.trials:,} trials will take about {spoken(self.seconds / cores)}"
        if self.seconds / cores < HOUR:
            return f"{expected} on {where}."
        slowest = max(self.steps, key=lambda step: step.seconds)
        return (
            f"{expected} on {where}, and the largest part goes into {slowest.name}. "
            f"{slowest.way_out} Fewer --mask settings or --repeats help too."
        )


def spoken(seconds: float) -> str:
    """A duration in the largest unit of which it has at least two.

    >>> spoken(14), spoken(150), spoken(2e5), spoken(5e5)
    ('14 seconds', '2 minutes', '56 hours', '6 days')
    """
    for unit, size, least in (("days", 24 * HOUR, 3), ("hours", HOUR, 2), ("minutes", 60, 2)):
        if seconds >= least * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"


def may_be_long(plan: Plan, trials: int) -> bool:
    """Whether a study could take long even at worst, when every coalition is predicted."""
    rows, width = len(plan.sample.table), len(plan.sample.features)
    background = rows if plan.settings.game == "interventional" else 1
    return bool(trials * rows * background * 2**width > 1e7)


def estimate(plan: Plan, trials: int) -> TimeEstimate:
    """A step that fails counts as free: the trial that meets the failure will report it."""
    train, test, _ = split(plan, 0)
    train = plan.rng(0, "timing").permutation(train)  # the table may be sorted
    steps: list[TimedStep] = []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        with suppress(Exception):
            steps.append(_masking(plan, train, test))
        for name in plan.models:
            with suppress(Exception):
                steps.extend(_learning(plan, name, train, test))
    return TimeEstimate(trials, steps)


def _masking(plan: Plan, train: NDArray[np.intp], test: NDArray[np.intp]) -> TimedStep:
    treatment = plan.maskings[0]

    def mask(rows: int) -> None:
        tables = treat(plan, treatment, 0, train[:rows], test[: rows // 2], model_seed=0)
        risk_and_loss(plan, treatment, 0, tables)

    seconds = _scaled_up(mask, FIRST_ROWS, len(train))
    return TimedStep("masking and measuring risk", seconds, "Use fewer --rows.")


def _learning(
    plan: Plan, name: str, train: NDArray[np.intp], test: NDArray[np.intp]
) -> Iterator[TimedStep]:
    """The time to fit and to explain one model, for all targets."""
    table, targets, model = plan.sample.table, plan.sample.targets, plan.models[name]
    fits = []

    def fit_on(rows: int) -> None:
        fits.append(fit(model, targets[0], rows_for(plan, model, table.take(train[:rows])), seed=0))

    seconds = _scaled_up(fit_on, FIRST_ROWS, len(train))
    yield TimedStep(
        f"fitting {name}", seconds * len(targets), "Use another --model, or fewer --rows."
    )

    output = fits[-1].output
    options = explain_options(plan, model, rows_for(plan, model, table.take(train)))
    X = rows_for(plan, model, table.take(test[:MOST_EXPLAINED])).given
    if predictions := predictions_needed(output, X, **options):
        many = rows_for(plan, model, table.take(np.resize(test, TIMED_PREDICTIONS))).given
        seconds = _scaled_up(lambda rows: output(many[:rows]), 200, len(many))
        seconds *= predictions / len(many)
        doing = f"explaining {name}, one coalition at a time"
        way_out = "Use --model forest or linear, or --samples 200 for estimates."
        if plan.settings.samples:
            way_out = "Use --model forest or linear without --samples, or fewer --samples."
    else:
        seconds = _scaled_up(lambda rows: explain(output, X[:rows], **options), 16, len(X))
        doing, way_out = f"explaining {name}", "Use another --model or --game, or fewer --rows."
    yield TimedStep(doing, seconds * len(targets), way_out)


def _scaled_up(work: Callable[[int], object], first: int, rows: int) -> float:
    """The seconds for so many rows: time ever more of them, and scale the last time up."""
    size = min(first, rows)
    while True:
        start = time.perf_counter()
        work(size)
        seconds = time.perf_counter() - start
        if size == rows or (size > first and seconds > LONG_ENOUGH):
            return seconds * rows / size
        size = min(4 * size, rows)
