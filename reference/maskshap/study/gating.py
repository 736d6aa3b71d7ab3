"""Whether a release under a setting will pass its gates.

The trials rule most settings out cheaply. The best of the others then get dry runs: the release
itself, on the whole table and against every attacker, with nothing written. A release draws new
noise each time, so a setting must also pass with room to spare.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean
from typing import Any, TypedDict

import numpy as np
from threadpoolctl import threadpool_limits

from maskshap.checks import InputError
from maskshap.maskings.registry import Setting
from maskshap.risk.effort import FULL
from maskshap.risk.estimate import Z
from maskshap.risk.gates import LEEWAY, SLACK, Gates, Judgement, flag, gated_estimates
from maskshap.risk.results import Assessment, Finding
from maskshap.study.attempt import attempt_release
from maskshap.table.coded import CodedTable

Figures = Mapping[Any, Any]  # what one trial or dry run measured, by the columns of the results

LEAST_CHANCE = 0.95  # that the advised command passes
MOST_DRY_RUNS = 4  # of one setting
MANY_ROWS, BLOCK_SIZE = 100_000, 16_384  # a longer table is grouped in blocks, to take minutes

# Each gate's name in a sentence, and its columns: for everyone, and for the unusual people.
GATED = {
    "k": ("the smallest class", "smallest_class", None),
    "l": ("l", "diversity", None),
    "t": ("t", "closeness", None),
    "max_linkage": ("linkage", "linkage", "outlier_linkage"),
    "max_inference": ("inference", "inference", "outlier_inference"),
    "max_membership": ("membership", "membership", "outlier_membership"),
}
FIGURES = (
    *(name for _, *names in GATED.values() for name in names if name),
    "copies",
    "revealed",
    "outliers",
)
LOWER_LIMITS = ("k", "l")
ADVANTAGES = ("inference", "outlier_inference", "membership", "outlier_membership")


class Headroom(TypedDict):
    """How far one estimate of inference or membership was from failing its gate."""

    subject: str
    room: float
    error: float  # the estimate's standard error
    final_error: float  # the same after as many attacks as a release may make


class DryRun(TypedDict):
    """One release of the whole table, with nothing written."""

    setting: str
    run: int
    failures: list[list[str]]  # the code and the sentence of each gate that failed
    figures: dict[str, float]  # by their columns in the results
    secret: str | None  # the column with the highest inference
    headroom: list[Headroom]


@dataclass(frozen=True)
class GateFigure:
    """A gate, and the worst that was measured for it in any run. None was not measured."""

    gate: str  # a field of `Gates`, such as "max_linkage"
    name: str  # in a sentence, such as "linkage"
    limit: float
    lifted: bool
    everyone: float | None
    unusual: float | None  # for the people who lie farthest from the rest

    @property
    def is_lower_limit(self) -> bool:
        return self.gate in LOWER_LIMITS

    @property
    def worst(self) -> float | None:
        return max(
            (each for each in (self.everyone, self.unusual) if each is not None), default=None
        )

    @property
    def holds(self) -> bool:
        if self.worst is None or self.lifted:
            return True
        return self.worst >= self.limit if self.is_lower_limit else self.worst <= self.limit + SLACK


def figures_of(found: Assessment, targets: Sequence[str]) -> dict[str, float]:
    """The figures that were measured, by their columns in the results."""
    figures = {name: getattr(found, name) for name in FIGURES}
    of_targets = [found.inferences[name].value for name in targets if name in found.inferences]
    figures["target_inference"] = max(of_targets, default=None)
    return {name: float(value) for name, value in figures.items() if value is not None}


def gate_figures(runs: Sequence[Figures], gates: Gates) -> list[GateFigure]:
    """Each gate that has a limit, with its worst figures in these trials or dry runs."""
    figures, lifted = [], gates.lifted
    for gate, (name, *columns) in GATED.items():
        if (limit := getattr(gates, gate)) is not None:
            worst = min if gate in LOWER_LIMITS else max
            everyone, unusual = (worst(_measured(runs, each), default=None) for each in columns)
            figures.append(GateFigure(gate, name, limit, gate in lifted, everyone, unusual))
    return figures


def _measured(runs: Sequence[Figures], column: str | None) -> list[float]:
    values = [float(run[column]) for run in runs if column in run]
    return [value for value in values if not math.isnan(value)]


def _mean(runs: Sequence[Figures], column: str) -> float:
    return fmean(_measured(runs, column) or [math.nan])


def sure_failures(trials: Sequence[Figures], gates: Gates) -> list[Finding]:
    """The gates that one trial is enough to fail: their figures are counted, not estimated."""
    counted = [{name: run[name] for name in run if name not in ADVANTAGES} for run in trials]
    failures = list(_beyond_limits(counted, gates))
    if (revealed := max(_measured(trials, "revealed"), default=0)) and "l" not in gates.lifted:
        sentence = f"{revealed:,.0f} rows are in a class that gives their secret away"
        failures.append(Finding("l", sentence))
    if copies := max(_measured(trials, "copies"), default=0):
        rows = "1 row is a copy" if copies == 1 else f"{copies:,.0f} rows are copies"
        failures.append(Finding("copies", f"{rows} of a record"))
    return failures


def trial_failures(
    trials: Sequence[Figures], setting: Setting | None, gates: Gates, *, is_final: bool
) -> list[Finding]:
    """The gates that a setting fails in its trials. An attacker's advantage counts by its mean.

    A trial has few outsiders, and the worst of its estimates errs high. So unless the trials are
    final, they leave to the dry runs the unusual people, and any advantage that is near its limit.
    """
    means = {name: _mean(trials, name) for name in ADVANTAGES}
    if not is_final:
        means = {
            name: means[name]
            for name in ("inference", "membership")
            if means[name] > getattr(gates, f"max_{name}") + LEEWAY
        }
    failures = [*sure_failures(trials, gates), *_beyond_limits([means], gates)]
    limit = gates.in_force().get("max_linkage")
    if failures or limit is None or (setting and setting.k and 1 / setting.k <= limit):
        return failures  # groups of k keep linkage at 1/k, whatever the draw
    # Among a few dozen unusual people, those who are found vary much from draw to draw.
    share, people = _mean(trials, "outlier_linkage"), _mean(trials, "outliers")
    margin = NormalDist().inv_cdf(LEAST_CHANCE) * math.sqrt(share * (1 - share) / people)
    return [_too_close("linkage for the unusual people")] if share + margin > limit else []


def _beyond_limits(runs: Sequence[Figures], gates: Gates) -> Iterator[Finding]:
    for each in gate_figures(runs, gates):
        if not each.holds:
            whom = "" if each.worst == each.everyone else " for the unusual people"
            side = "below" if each.is_lower_limit else "above"
            sentence = (
                f"{each.name}{whom} is {each.worst:.3g}, {side} {flag(each.gate, each.limit)}"
            )
            yield Finding(each.gate.removeprefix("max_"), sentence)


def block_size_for(setting: Setting, rows: int) -> int | None:
    return BLOCK_SIZE if setting.masking.in_blocks and rows > MANY_ROWS else None


def dry_run(
    table: CodedTable,
    setting: Setting,
    gates: Gates,
    run: int,
    rng: np.random.Generator,
    block_size: int | None,
) -> DryRun:
    """Do all that `release` does before it writes."""
    done = DryRun(setting=str(setting), run=run, failures=[], figures={}, secret=None, headroom=[])
    try:
        if idle := setting.idle_half(table.columns):
            raise InputError(f"{idle} masks nothing in these columns.")
        with threadpool_limits(1):
            judged = attempt_release(
                table, setting, gates, rng=rng, block_size=block_size
            ).judgement
    except InputError as error:
        return done | {"failures": [["refused", f"it is refused: {error.cause.rstrip('.')}"]]}
    found = judged.assessment
    inferences = [*found.inferences.items(), *found.outlier_inferences.items()]
    done["failures"] = [[each.code, each.sentence] for each in judged.failures]
    done["figures"] = figures_of(found, table.targets)
    done["secret"] = max(inferences, key=lambda each: each[1].value)[0] if inferences else None
    done["headroom"] = list(_headroom(judged))
    return done


def _headroom(judged: Judgement) -> Iterator[Headroom]:
    limits = judged.gates.in_force()
    for gate, subject, estimate in gated_estimates(judged.assessment):
        if gate in limits:
            error = (estimate.high - estimate.value) / Z
            # A release that is near a limit attacks as often as it can before it gives up.
            final_error = error * math.sqrt(min(estimate.splits / FULL.most_cuts, 1))
            highest = limits[gate] + min(LEEWAY - Z * final_error, 0)
            room = highest - estimate.value
            yield Headroom(subject=subject, room=room, error=error, final_error=final_error)


def chances_to_pass(runs: Sequence[DryRun]) -> dict[str, float]:
    """For each estimate in these dry runs, the chance that one more release keeps its limit.

    That release differs from their mean by its own error and by that of the mean.
    """
    by_subject = defaultdict(list)
    for each in (each for run in runs for each in run["headroom"]):
        by_subject[each["subject"]].append((each["room"], each["error"], each["final_error"]))
    chances = {}
    for subject, found in by_subject.items():
        room, error, final_error = np.transpose(found)
        spread = math.sqrt(np.mean(final_error**2) + np.mean(error**2) / len(found))
        chances[subject] = float(NormalDist(0, spread).cdf(room.mean())) if spread else 1.0
    return chances


def will_pass(runs: Sequence[DryRun]) -> bool:
    """Whether these dry runs show that 19 releases in 20 will pass."""
    passed = bool(runs) and not any(run["failures"] for run in runs)
    return passed and math.prod(chances_to_pass(runs).values()) >= LEAST_CHANCE


def dry_run_failures(runs: Sequence[DryRun]) -> list[Finding]:
    """The gates that a dry run failed, or the one that all of them passed too narrowly."""
    failures = [Finding(*each) for run in runs for each in run["failures"]]
    if failures or len(runs) < MOST_DRY_RUNS or will_pass(runs):
        return failures
    chances = chances_to_pass(runs)
    return [_too_close(min(chances, key=chances.__getitem__))]


def _too_close(subject: str) -> Finding:
    return Finding("close", f"{subject} is so near its limit that one release in twenty may fail")
