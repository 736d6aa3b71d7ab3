"""The whole loop: every treatment in every repeat, then the dry runs, gathered into a `Study`."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from joblib import delayed

from maskshap.checks import InputError, quoted
from maskshap.study.gating import DryRun, block_size_for, dry_run, sure_failures
from maskshap.study.learning import MOST_EXPLAINED
from maskshap.study.pairs import kept_pairs
from maskshap.study.plan import Plan
from maskshap.study.ranking import choose, models_that_learn, rank
from maskshap.study.results import COLUMNS, Study, TableFacts, typed, versions
from maskshap.study.sample import TEST_SHARE
from maskshap.study.treatments import CONTROLS, Treatment, in_release
from maskshap.study.trial import Trial, TrialProblem, run_trial
from maskshap.study.workers import Machines, Runner, WorkersLost, workers
from maskshap.table.column import Kind, names_of
from maskshap.table.progress import tracked

MOST_AT_ONCE = 2  # dry runs; each holds the whole table, and one or two usually decide


@dataclass
class FinishedWork:
    """The trials and dry runs that are done. `keep` is handed each new one at once."""

    trials: dict[tuple[str, int], Trial] = field(default_factory=dict)  # by setting and repeat
    dry_runs: dict[tuple[str, int], DryRun] = field(default_factory=dict)  # by setting and run
    keep: Callable[[Trial | DryRun], object] = lambda _: None

    def add(self, done: Trial | DryRun) -> None:
        if isinstance(done, Trial):
            self.trials[done.setting, done.repeat] = done
        else:
            self.dry_runs[done["setting"], done["run"]] = done
        self.keep(done)


def run_plan(
    plan: Plan, machines: Machines, work: FinishedWork | None = None
) -> tuple[Study, KeyboardInterrupt | WorkersLost | None]:
    """Do what `work` lacks. Gives the study so far, and what stopped it early, if anything did."""
    work = work or FinishedWork()
    dry_runs: list[DryRun] = []
    try:
        with workers(machines) as run:
            _run_trials(plan, run, work, machines.progress)
            if plan.assessed:
                needed = _dry_runs(plan, run, work, min(machines.jobs, MOST_AT_ONCE))
                for done in tracked(needed, "Dry runs", " runs", shown=machines.progress):
                    dry_runs.append(done)
    except (KeyboardInterrupt, WorkersLost) as stop:
        if not any(trial.rows for trial in work.trials.values()):
            raise
        return _gathered(plan, work, dry_runs, complete=False), stop
    return _gathered(plan, work, dry_runs, complete=True), None


def _run_trials(plan: Plan, run: Runner, work: FinishedWork, progress: bool) -> None:
    repeats, (none, *others) = range(plan.settings.repeats), plan.treatments
    # No trial reads the whole table, so it need not travel to the workers with each of them.
    light = replace(plan, sample=replace(plan.sample, whole=plan.sample.table))

    # Shapley values are never stored, so a study that goes on fits the unmasked models again.
    unmasked: dict[int, Trial] = {}
    tasks = [delayed(run_trial)(light, repeat, none, None) for repeat in repeats]
    for trial in tracked(run(tasks), "Unmasked", " trials", len(tasks), shown=progress):
        unmasked[trial.repeat] = trial
        if earlier := work.trials.get((trial.setting, trial.repeat)):
            _require_same_models(earlier, trial)
        elif trial.rows:
            work.add(trial)
    if not any(trial.rows for trial in unmasked.values()):
        problem = next(problem for problem in unmasked[0].problems if problem["failed"])
        raise InputError(f"The unmasked {problem['model'] or 'run'} failed. {problem['message']}")
    for trial in unmasked.values():
        if not trial.rows:
            work.add(trial)

    def run_missing(doing: str, trials: list[tuple[Treatment, int]]) -> None:
        tasks = [
            delayed(run_trial)(light, repeat, treatment, unmasked[repeat])
            for treatment, repeat in trials
            if (str(treatment), repeat) not in work.trials
        ]
        for trial in tracked(run(tasks), doing, " trials", len(tasks), shown=progress):
            work.add(trial)

    if plan.settings.default_masks:
        run_missing("First repeat", [(treatment, 0) for treatment in others])
        others = [treatment for treatment in others if not _is_ruled_out(plan, treatment, work)]
    # A setting at a time, so that an interrupted study holds whole settings.
    run_missing("Trials", [(treatment, repeat) for treatment in others for repeat in repeats])


def _is_ruled_out(plan: Plan, treatment: Treatment, work: FinishedWork) -> bool:
    """Whether a setting's first repeat has failed a gate in a way that no later one can undo."""
    first = work.trials.get((str(treatment), 0))
    if first is None or not treatment.is_gated:
        return False
    return bool(sure_failures(pd.DataFrame([first.risk], columns=COLUMNS), plan.settings.gates))


def _require_same_models(stored: Trial, again: Trial) -> None:
    """A user's estimator is stored by name alone, so only its results can show that it changed."""
    scores = {row["model"]: row["score"] for row in again.rows}
    for row in stored.rows:
        # Another machine may round otherwise.
        if not np.isclose(row["score"], scores.get(row["model"], np.inf), equal_nan=True):
            raise InputError(
                f"{row['model']} scores otherwise than in the stored study.",
                "To start afresh, add --force and leave out --resume.",
            )


def _dry_runs(plan: Plan, run: Runner, work: FinishedWork, at_once: int) -> Iterator[DryRun]:
    """Try the release under the best setting that is left, until one passes with room to spare.

    Workers may do a few more dry runs than it takes. Those do not count, so that the study does not
    depend on the number of workers.
    """
    results, settings = _results(plan, work), plan.settings
    if models_that_learn(results, settings.task)[0].empty:
        return
    standings = rank(results, settings)
    while (best := choose(standings)) and best.setting and best.needs_dry_run:
        done = len(best.dry_runs)
        if (best.name, done) not in work.dry_runs:
            table = in_release(plan.sample.whole, masks_target=best.masks_target)
            block_size = block_size_for(best.setting, plan.sample.all_rows)
            tasks = [
                delayed(dry_run)(
                    table,
                    best.setting,
                    settings.gates,
                    n,
                    plan.rng(n, f"dry run of {best.name}"),
                    block_size,
                )
                for n in range(done, done + at_once)
                if (best.name, n) not in work.dry_runs
            ]
            for each in run(tasks):
                work.add(each)
        best.dry_runs.append(work.dry_runs[best.name, done])
        yield best.dry_runs[-1]


def _in_order(plan: Plan, work: FinishedWork) -> list[Trial]:
    """The finished trials in the plan's order, whichever of them ended first."""
    places = {str(treatment): place for place, treatment in enumerate(plan.treatments)}
    return sorted(work.trials.values(), key=lambda trial: (places[trial.setting], trial.repeat))


def _results(plan: Plan, work: FinishedWork) -> pd.DataFrame:
    rows = defaultdict(list)
    for trial in _in_order(plan, work):
        for row in trial.rows:
            rows[trial.setting, row["model"]].append(row)
    order = [(str(treatment), model) for treatment in plan.treatments for model in plan.models]
    return typed(pd.DataFrame([row for key in order for row in rows[key]]))


def _gathered(plan: Plan, work: FinishedWork, dry_runs: list[DryRun], *, complete: bool) -> Study:
    trials, results = _in_order(plan, work), _results(plan, work)
    problems = [problem for trial in trials for problem in trial.problems]
    pairs = [{"setting": trial.setting, **pair} for trial in trials for pair in trial.pairs]
    notes = [*plan.sample.notes, *_limit_notes(plan, work, results), *_problem_notes(problems)]
    if not complete:
        notes.append(f"The study was interrupted after {len(trials)} trials.")
    return Study(
        results=results,
        settings=plan.settings,
        data=facts_of(plan) | {"dry_runs": dry_runs},
        notes=notes,
        versions=versions(),
        complete=complete,
        problems=problems,
        pairs=[pair for pair in kept_pairs(pairs) if pair.setting not in CONTROLS],
    )


def facts_of(plan: Plan) -> TableFacts:
    """What is known of the table before any trial."""
    sample, whole = plan.sample, plan.sample.whole
    cells = np.column_stack([whole.values, whole.people])
    canonical = np.where(np.isnan(cells), np.nan, cells + 0.0).astype("<f8")  # one NaN, and one 0
    targets = sample.table.select(whole.targets).values
    return TableFacts(
        sha256=hashlib.sha256(canonical.tobytes()).hexdigest(),
        rows=len(sample.table),
        all_rows=sample.all_rows,
        features=names_of(sample.features),
        unique_target_rows=int(np.sum(np.unique(targets, axis=0, return_counts=True)[1] == 1)),
        extremes=sample.extremes,
        dry_runs=[],
    )


def _limit_notes(plan: Plan, work: FinishedWork, results: pd.DataFrame) -> Iterator[str]:
    settings = plan.settings
    if settings.default_masks and settings.repeats > 1:
        stopped = sum(_is_ruled_out(plan, treatment, work) for treatment in plan.maskings)
        if stopped:
            yield (
                f"{stopped} of the {len(plan.maskings)} settings failed a gate in the first "
                "repeat, and so got no more. A setting that --mask names gets all repeats."
            )
    if round(TEST_SHARE * len(plan.sample.table)) > MOST_EXPLAINED:
        yield f"Explained {MOST_EXPLAINED:,} random test rows a repeat. Scores use all of them."
    if settings.game == "baseline" and settings.categories and (tied := _nearly_tied(plan)):
        yield (
            f"The commonest label of {quoted(tied, 5)} is nearly tied with the next. It is the "
            "baseline, so agreement drops wherever it flips, under the bootstrap too. "
            "--game interventional avoids that."
        )
    if len(raw := results["model"][results["explained"] == "raw score"].unique()):
        yield (
            f"Explained the raw scores (log-odds) of {quoted(raw)}, and not the probabilities, "
            "because only the scores have a fast exact route."
        )
    if (constant := results["constant_rows"]).any():
        yield (
            f"In {(constant > 0).sum()} of {len(results)} runs, up to {constant.max():.0f} test "
            "rows had the same Shapley value for every feature. They have no rank correlation, "
            "and are left out of its mean."
        )


def _nearly_tied(plan: Plan) -> list[str]:
    """The categories whose commonest label leads by less than two standard errors."""
    names = []
    for column in plan.sample.features:
        if column.kind == Kind.CATEGORY:
            counts = np.unique(plan.sample.table.values_of(column.name), return_counts=True)[1]
            second, first = np.sort([0, *counts])[-2:]
            if first - second < 2 * np.sqrt(first + second):
                names.append(column.name)
    return names


def _problem_notes(problems: list[TrialProblem]) -> Iterator[str]:
    """One note for each message, which names the settings that gave it. Failures come first."""
    settings: dict[tuple[bool, str, str], list[str]] = defaultdict(list)
    for problem in problems:
        key = not problem["failed"], problem["model"], problem["message"]
        settings[key].append(problem["setting"])
    for (warned, model, message), names in sorted(settings.items()):
        where = ", ".join(dict.fromkeys(names))
        if warned:
            yield f"{model or 'Masking'} warned under {where}: {message}"
        else:
            yield f"Skipped {model + ' under ' if model else ''}{where}: {message}"
