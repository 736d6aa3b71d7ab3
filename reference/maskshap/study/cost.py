"""How long a study will take, found in seconds by timing small parts of one trial."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from maskshap.explaining import explain, predictions_needed
from maskshap.study.learning import MOST_EXPLAINED, explain_options, fit, output_of, rows_for
from maskshap.study.plan import Plan
from maskshap.study.treatments import Part, split
from maskshap.study.trial import Parts, risk_of

HOUR = 3600
LONG_ENOUGH = 0.4  # seconds; the fixed cost of a call is a small part of that
FIRST_ROWS = 400  # that are masked and fitted
TIMED_PREDICTIONS = 2000


@dataclass(frozen=True)
class Step:
    """Something that every trial does."""

    name: str
    seconds: float
    way_out: str


@dataclass(frozen=True)
class Cost:
    trials: int
    steps: list[Step]

    @property
    def seconds(self) -> float:
        """On one core. It errs low where time grows faster than the rows."""
        return self.trials * sum(step.seconds for step in self.steps)

    def sentence(self, cores: int) -> str:
        """The time to expect and, if that is hours, where it goes and how to avoid it."""
        where = "one core" if cores == 1 else f"{cores} cores"
        expected = f"{self.trials:,} trials will take about {spoken(self.seconds / cores)}"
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


def may_be_long(plan: Plan) -> bool:
    """Whether a study could take long even at worst, when every coalition is predicted."""
    rows, width = len(plan.data.table), len(plan.data.features)
    background = rows if plan.game == "interventional" else 1
    return bool(plan.trials * rows * background * 2**width > 1e7)


def estimate(plan: Plan, trials: int) -> Cost:
    """A step that fails counts as free: the trial that meets the failure will report it."""
    train, test = split(plan.data, plan.rng(0, "split"))
    order = plan.rng(0, "timing").permutation(len(train.table))  # the table may be sorted
    train = replace(train, table=train.table.iloc[order])
    steps: list[Step] = []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        with suppress(Exception):
            steps.append(_masking(plan, train, test))
        for name in plan.models:
            with suppress(Exception):
                for step in _learning(plan, name, train, test):
                    steps.append(replace(step, seconds=step.seconds * len(plan.data.targets)))
    return Cost(trials, steps)


def _masking(plan: Plan, train: Part, test: Part) -> Step:
    treatment = plan.maskings[0]

    def mask(rows: int) -> None:
        part = _head(train, rows)
        treated = treatment.change(plan.data, part, plan.rng(0, treatment))
        risk_of(plan, 0, treatment, Parts(part, treated, _head(test, rows // 2)))

    seconds = _scaled_up(mask, FIRST_ROWS, len(train.table))
    return Step("masking and measuring risk", seconds, "Use fewer --rows.")


def _learning(plan: Plan, name: str, train: Part, test: Part) -> Iterator[Step]:
    data, model = plan.data, plan.models[name]
    fits = []

    def fit_on(rows: int) -> None:
        fits.append(fit(model, data.targets[0], rows_for(data, model, _head(train, rows)))[0])

    seconds = _scaled_up(fit_on, FIRST_ROWS, len(train.table))
    yield Step(f"fitting {name}", seconds, "Use another --model, or fewer --rows.")

    fitted, output = fits[-1], output_of(model, fits[-1])
    options = explain_options(plan, model, rows_for(data, model, train))
    X = rows_for(data, model, _head(test, MOST_EXPLAINED), like=train).given
    if predictions := predictions_needed(output, X, **options):
        batch = np.arange(TIMED_PREDICTIONS) % len(X)
        many = X.iloc[batch] if model.takes_frames else X[batch]
        each = _scaled_up(lambda rows: fitted.predict(many[:rows]), 200, len(batch)) / len(batch)
        way_out = "Use --model forest or linear, or --samples 200 for estimates."
        if plan.samples:
            way_out = "Use --model forest or linear without --samples, or fewer --samples."
        yield Step(f"explaining {name}, one coalition at a time", predictions * each, way_out)
    else:
        seconds = _scaled_up(lambda rows: explain(output, X[:rows], **options), 4, len(X))
        way_out = "Use another --model or --game, or fewer --rows."
        yield Step(f"explaining {name}", seconds, way_out)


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


def _head(part: Part, rows: int) -> Part:
    return replace(part, table=part.table.iloc[:rows])
