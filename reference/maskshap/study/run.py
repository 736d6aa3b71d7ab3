"""The whole loop: every treatment in every repeat, then the dry runs, gathered into a `Study`."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from joblib import delayed

from maskshap.checks import InputError, quoted
from maskshap.study.gating import DryRun, block_size_for, dry_run, sure_failures
from maskshap.study.learning import MOST_EXPLAINED
from maskshap.study.pairs import kept_pairs
from maskshap.study.plan import Plan
from maskshap.study.ranking import Standing, choose, models_that_learn, rank
from maskshap.study.results import Study, TableFacts, typed, versions
from maskshap.study.sample import TEST_SHARE
from maskshap.study.treatments import CONTROLS, Treatment, in_release
from maskshap.study.trial import Trial, TrialProblem, run_trial
from maskshap.study.workers import Machines, Runner, WorkersLost, workers
from maskshap.table.column import Kind, names_of
from maskshap.table.progress import tracked

FAR_BEHIND = 0.1  # of agreement; a first repeat so far below the best setting's worst is the last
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
    search = SettingSearch(plan, machines, work or FinishedWork())
    try:
        with workers(machines) as run:
            search.carry_out(run)
    except (KeyboardInterrupt, WorkersLost) as stop:
        if not any(trial.rows for trial in search.trials):
            raise
        return _gathered(search, complete=False), stop
    return _gathered(search, complete=True), None


@dataclass
class SettingSearch:
    """The trials and dry runs that a study asks for, each step chosen by the results so far.

    Only what it asks for counts, whatever else `work` holds. So the study is the same if it was
    interrupted, and on any number of workers.
    """

    plan: Plan
    machines: Machines
    work: FinishedWork
    unmasked: dict[int, Trial] = field(default_factory=dict)  # by repeat
    asked: set[tuple[str, int]] = field(default_factory=set)  # each trial's setting and repeat
    dry_runs: list[DryRun] = field(default_factory=list)

    @property
    def trials(self) -> list[Trial]:
        """Those that are finished, in the plan's order, whichever of them ended first."""
        places = {str(treatment): place for place, treatment in enumerate(self.plan.treatments)}
        finished = [trial for key, trial in self.work.trials.items() if key in self.asked]
        return sorted(finished, key=lambda trial: (places[trial.setting], trial.repeat))

    @property
    def results(self) -> pd.DataFrame:
        models, rows = list(self.plan.models), []
        for _, trials in groupby(self.trials, key=lambda trial: trial.setting):
            of_setting = [row for trial in trials for row in trial.rows]
            rows += sorted(of_setting, key=lambda row: models.index(row["model"]))
        return typed(pd.DataFrame(rows))

    def is_repeated(self, treatment: Treatment) -> bool:
        return (str(treatment), self.plan.settings.repeats - 1) in self.asked

    def carry_out(self, run: Runner) -> None:
        plan, settings = self.plan, self.plan.settings
        self._run_unmasked(run)
        if settings.default_masks and not settings.all_repeats:
            self._run_trials(run, "Controls", list(CONTROLS.values()), settings.repeats)
            self._run_trials(run, "First repeat", plan.maskings, 1)
        else:
            self._run_trials(run, "Trials", plan.treatments, settings.repeats)
        if not plan.assessed or models_that_learn(self.results, settings.task)[0].empty:
            return
        while True:
            standings = rank(self.results, settings, self.dry_runs)
            best = choose(standings)
            if contenders := self._contenders(standings, best):
                self._run_trials(run, "More repeats", contenders, settings.repeats)
            elif best and best.needs_dry_run:
                self._dry_run(run, best)
            else:
                return

    def _contenders(self, standings: list[Standing], best: Standing | None) -> list[Treatment]:
        """The settings that have had one repeat only, and might yet be advised before `best`."""
        settings, agreements = self.plan.settings, {each.name: each.agreement for each in standings}
        waiting = {}
        for treatment in self.plan.maskings:
            name = str(treatment)
            if name in agreements and not self.is_repeated(treatment):
                first = self.work.trials[name, 0]
                if not (treatment.is_gated and sure_failures([first.risk], settings.gates)):
                    waiting[treatment] = agreements[name]
        to_reach = best.least_agreement if best else max(waiting.values(), default=0)
        return [each for each, agreement in waiting.items() if agreement >= to_reach - FAR_BEHIND]

    def _run_unmasked(self, run: Runner) -> None:
        """Shapley values are never stored, so a study that goes on fits these models again."""
        repeats = range(self.plan.settings.repeats)
        tasks = [self._task(repeat, CONTROLS["none"], None) for repeat in repeats]
        for trial in self._tracked(run, tasks, "Unmasked"):
            self.unmasked[trial.repeat] = trial
            self.asked.add((trial.setting, trial.repeat))
            if earlier := self.work.trials.get((trial.setting, trial.repeat)):
                _require_same_models(earlier, trial)
            else:
                self.work.add(trial)
        if not any(trial.rows for trial in self.unmasked.values()):
            problem = next(each for each in self.unmasked[0].problems if each["failed"])
            raise InputError(
                f"The unmasked {problem['model'] or 'run'} failed. {problem['message']}"
            )

    def _run_trials(
        self, run: Runner, doing: str, treatments: list[Treatment], repeats: int
    ) -> None:
        tasks = []
        for treatment in treatments:  # one at a time, so that an interrupted study holds whole ones
            for repeat in range(repeats):
                self.asked.add((str(treatment), repeat))
                if (str(treatment), repeat) not in self.work.trials:
                    tasks.append(self._task(repeat, treatment, self.unmasked[repeat]))
        for trial in self._tracked(run, tasks, doing):
            self.work.add(trial)

    def _task(self, repeat: int, treatment: Treatment, unmasked: Trial | None) -> Any:
        # No trial reads the whole table, so it need not travel to the workers with each of them.
        sample = replace(self.plan.sample, whole=self.plan.sample.table)
        return delayed(run_trial)(replace(self.plan, sample=sample), repeat, treatment, unmasked)

    def _dry_run(self, run: Runner, best: Standing) -> None:
        """Count one more dry run of a setting. An idle worker does the next one meanwhile."""
        plan, setting, first = self.plan, best.setting, len(best.dry_runs)
        assert setting is not None
        if (best.name, first) not in self.work.dry_runs:
            table = in_release(plan.sample.whole, masks_target=best.masks_target)
            block_size = block_size_for(setting, plan.sample.all_rows)
            tasks = []
            for number in range(first, first + min(self.machines.jobs, MOST_AT_ONCE)):
                rng = plan.rng(number, f"dry run of {best.name}")
                tasks.append(
                    delayed(dry_run)(table, setting, plan.settings.gates, number, rng, block_size)
                )
            for done in self._tracked(run, tasks, f"Dry run of {best.name}"):
                self.work.add(done)
        self.dry_runs.append(self.work.dry_runs[best.name, first])

    def _tracked(self, run: Runner, tasks: list[Any], doing: str) -> Iterable[Any]:
        return tracked(run(tasks), doing, " runs", len(tasks), shown=self.machines.progress)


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


def _gathered(search: SettingSearch, *, complete: bool) -> Study:
    plan, trials, results = search.plan, search.trials, search.results
    problems = [problem for trial in trials for problem in trial.problems]
    pairs = [{"setting": trial.setting, **pair} for trial in trials for pair in trial.pairs]
    notes = [*plan.sample.notes, *_limit_notes(plan, results), *_problem_notes(problems)]
    if not complete:
        notes.append(f"The study was interrupted after {len(trials)} trials.")
    elif stopped := sum(not search.is_repeated(each) for each in plan.maskings):
        notes.append(
            f"{stopped} of the {len(plan.maskings)} settings got one repeat only, which ruled them "
            "out or left them far behind. --all-repeats runs them all."
        )
    return Study(
        results=results,
        settings=plan.settings,
        data=facts_of(plan) | {"dry_runs": search.dry_runs},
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


def _limit_notes(plan: Plan, results: pd.DataFrame) -> Iterator[str]:
    settings = plan.settings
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
