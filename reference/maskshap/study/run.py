"""The whole loop: every treatment in every repeat, gathered into a `Study`."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from maskshap.checks import InputError
from maskshap.study.gathering import gather
from maskshap.study.options import Machines
from maskshap.study.plan import Plan
from maskshap.study.results import Study
from maskshap.study.resuming import require_same_models
from maskshap.study.trial import Findings
from maskshap.study.workers import Runner, WorkersLost, on_cluster, on_this_machine

Finished = dict[tuple[str, int], Findings]  # by setting and repeat


@dataclass(frozen=True)
class Outcome:
    """What had finished and, if that is not everything, what stopped the rest."""

    study: Study
    stop: KeyboardInterrupt | WorkersLost | None = None


def run_plan(plan: Plan, machines: Machines, earlier: list[Findings] | None = None) -> Outcome:
    """Run the trials that `earlier` lacks. A stop before any result is raised as it is."""
    finished: Finished = {(each.setting, each.repeat): each for each in earlier or []}
    if len(finished) == plan.trials:
        return Outcome(gather(plan, list(finished.values())))
    if machines.scheduler is None:
        workers = on_this_machine(plan, machines.jobs)
    else:
        workers = on_cluster(plan, machines.scheduler)
    stop = None
    try:
        with workers as run, _bar(len(finished), plan.trials, machines.progress) as bar:
            for findings in _trials(plan, run, set(finished)):
                trial = findings.setting, findings.repeat
                if trial in finished:
                    require_same_models(finished[trial], findings)
                finished[trial] = findings
                bar.update(len(finished) - bar.n)
    except (KeyboardInterrupt, WorkersLost) as error:
        if not any(findings.rows for findings in finished.values()):
            raise
        stop = error
    return Outcome(gather(plan, list(finished.values())), stop)


def _bar(done: int, total: int, progress: bool) -> "tqdm[Any]":
    every = 0.2 if sys.stderr.isatty() else 10  # seconds; a log file keeps every redraw
    return tqdm(
        desc="Trials",
        initial=done,
        total=total,
        disable=not progress,
        leave=False,
        mininterval=every,
        smoothing=0,  # maskings differ much in cost, so the mean so far is the better guide
    )


def _trials(plan: Plan, run: Runner, done: set[tuple[str, int]]) -> Iterator[Findings]:
    none, *others = plan.treatments
    first = {}
    # Shapley values are never stored, so a resumed study fits the unmasked models again.
    for findings in run([(repeat, none, None) for repeat in range(plan.repeats)]):
        first[findings.repeat] = findings
        yield findings
    if not any(findings.unmasked for findings in first.values()):
        problem = next(problem for problem in first[0].problems if problem.failed)
        raise InputError(f"The unmasked {problem.model or 'run'} failed. {problem.message}")
    # A setting at a time, so that an interrupted study holds whole settings.
    left = [(r, other) for other in others for r in range(plan.repeats)]
    yield from run([(r, t, first[r]) for r, t in left if (str(t), r) not in done])
