"""The results summed up for each setting, and the choice among the settings.

`specs/reference/study.md` states the rules.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from maskshap.maskings.registry import Setting, one_setting, spelt
from maskshap.risk.results import Finding
from maskshap.study.gating import DryRun, dry_run_failures, trial_failures, will_pass
from maskshap.study.settings import CLASSIFICATION, FORMAT_VERSION, StudySettings
from maskshap.study.treatments import CONTROLS

AGREEMENT = "mean_spearman"  # the measure by which settings are ranked
LEAST_GAIN = 0.05  # of the error that chance leaves
GUESS = 0.5  # the AUC of a model that knows nothing


@dataclass(frozen=True)
class Standing:
    """Where one setting stands: how well it keeps explanations, and what the gates say."""

    name: str
    setting: Setting | None  # None for a user's function
    masks_target: bool
    agreement: float  # the mean over repeats and models
    least_agreement: float  # in its worst repeat
    linkage: float  # in its worst repeat
    beats_chance: bool
    has_all_repeats: bool
    trial_failures: list[Finding]
    dry_runs: list[DryRun]

    @property
    def is_private(self) -> bool:
        return self.setting is not None and self.setting.private

    @property
    def failures(self) -> list[Finding]:
        return dry_run_failures(self.dry_runs) or self.trial_failures

    @property
    def is_open(self) -> bool:
        """Whether nothing that is known about its risk speaks against it."""
        return self.has_all_repeats and not self.failures

    @property
    def needs_dry_run(self) -> bool:
        is_gated = self.setting is not None and not self.is_private
        return is_gated and self.is_open and not will_pass(self.dry_runs)

    @property
    def verdict(self) -> str:
        """One word for a table. That of a setting which fails is the first gate that it fails."""
        if self.failures:
            return self.failures[0].code
        if self.is_private:
            return "private"
        return "pass" if will_pass(self.dry_runs) else "unchecked"


def named(results: pd.DataFrame) -> pd.DataFrame:
    """The results with a column `setting`, such as `mdav:5`."""
    return results.assign(setting=list(map(spelt, results["masking"], results["parameter"])))


def by_setting(results: pd.DataFrame) -> pd.DataFrame:
    """Means over repeats and models, but the worst linkage: risk comes first."""
    # A model that gives every feature the same value has kept no order at all.
    runs = named(results).fillna({AGREEMENT: 0})
    table = runs.groupby("setting", sort=False).agg(
        masking=("masking", "first"),
        runs=("repeat", "size"),
        repeats=("repeat", "nunique"),
        target_masked=("target_masked", "first"),
        linkage=("linkage", "max"),
        outlier_linkage=("outlier_linkage", "max"),
        inference=("inference", "mean"),
        target_inference=("target_inference", "mean"),
        membership=("membership", "mean"),
        information_loss=("information_loss", "mean"),
        agreement=(AGREEMENT, "mean"),
        irregularity=("irregularity_bounded", "mean"),
    )
    by_repeat = runs.groupby(["setting", "repeat"])[AGREEMENT].mean().groupby("setting")
    return table.assign(least_agreement=by_repeat.min(), most_agreement=by_repeat.max())


def rank(
    results: pd.DataFrame, settings: StudySettings, dry_runs: Sequence[DryRun] = ()
) -> list[Standing]:
    """The open settings by falling agreement, then those with few repeats, then those that fail.

    The last are ordered by rising linkage.
    """
    judged = judged_results(results, settings.task)
    means = by_setting(judged).sort_values(["agreement", "irregularity"], ascending=[False, True])
    trials = named(judged).drop_duplicates(["setting", "repeat"]).to_dict("records")
    standings, gates = [], settings.gates
    for name in means.index.difference(list(CONTROLS), sort=False):
        own, setting = means.loc[name], one_setting(name) if ":" in name else None
        own_trials = [trial for trial in trials if trial["setting"] == name]
        # A user's function gets no dry run, and neither did a study of an older format.
        is_final = setting is None or settings.measured_as < FORMAT_VERSION
        failures = trial_failures(own_trials, setting, gates, is_final=is_final)
        standing = Standing(
            name,
            setting,
            masks_target=bool(own["target_masked"]),
            agreement=float(own["agreement"]),
            least_agreement=float(own["least_agreement"]),
            linkage=float(own["linkage"]),
            beats_chance=beats_chance(means, name),
            has_all_repeats=own["runs"] == means["runs"].get("none"),
            trial_failures=[] if setting and setting.private else failures,
            dry_runs=[run for run in dry_runs if run["setting"] == name],
        )
        standings.append(standing)
    standings.sort(key=lambda each: not each.has_all_repeats)
    failing = sorted((each for each in standings if each.failures), key=lambda each: each.linkage)
    return [each for each in standings if not each.failures] + failing


def choose(standings: Sequence[Standing]) -> Standing | None:
    """The open setting that keeps explanations best, unless a private one is within its spread.

    Of several such private settings, the one with the smallest ε is chosen.
    """
    candidates = [each for each in standings if each.is_open and each.beats_chance]
    if not candidates:
        return None
    best = candidates[0]
    private = [c for c in candidates if c.is_private and c.agreement >= best.least_agreement]
    return min(
        private, key=lambda each: each.setting.parameter if each.setting else 0, default=best
    )


def beats_chance(means: pd.DataFrame, setting: str) -> bool:
    """Whether even a setting's worst repeat keeps more than shuffled labels do on average.

    A tie, which a single feature always gives, goes to the lower irregularity.
    """
    if "shuffled" not in means.index:
        return False
    own, shuffled = means.loc[setting], means.loc["shuffled"]
    floor = shuffled["agreement"], -shuffled["irregularity"]
    return bool((own["least_agreement"], -own["irregularity"]) > floor)


def models_that_learn(results: pd.DataFrame, task: str | None) -> tuple[pd.DataFrame, list[str]]:
    """The results of the models that learn something, and a sentence for each other model."""
    useful, sentences = [], []
    for model, runs in results.groupby("model", sort=False):
        if not set(CONTROLS) <= set(runs["masking"]):
            sentences.append(f"{model} cannot be judged: not all four controls have results.")
        elif doubt := _no_better_than_chance(runs, task):
            sentences.append(f"This model explains nothing: {model} has {doubt}.")
        else:
            useful.append(model)
    return results[results["model"].isin(useful)], sentences


def judged_results(results: pd.DataFrame, task: str | None) -> pd.DataFrame:
    """The results that the advice rests on; all of them, if no model learns."""
    useful, _ = models_that_learn(results, task)
    return results if useful.empty else useful


def score_name(task: str | None) -> str:
    return "accuracy" if task == CLASSIFICATION else "R²"


def merit(runs: pd.DataFrame, task: str | None) -> tuple[str, str]:
    """The column that judges a model, and its name. Accuracy cannot judge a rare outcome."""
    return ("auc", "AUC") if runs["auc"].notna().any() else ("score", score_name(task))


def _no_better_than_chance(runs: pd.DataFrame, task: str | None) -> str | None:
    """The figures that show one model to be no better than chance; None if it is better."""
    column, name = merit(runs, task)
    by_repeat = runs.set_index("repeat")
    real, shuffled = (by_repeat[column][by_repeat["masking"] == c] for c in ("none", "shuffled"))
    if column == "auc":
        # Shuffled labels are no yardstick here: their model points anywhere, and its AUC swings.
        chance, gain, noise = GUESS, real - GUESS, 2 * runs["auc_error"].mean()
        rival = f"a guess ({GUESS:.2f} ± {noise:.2f} on so many test rows)"
    else:
        # An R² below 0 is worse than predicting the mean.
        chance, gain = max(shuffled.mean(), 0), (real - shuffled).dropna()
        noise = 2 * gain.std() / len(gain) ** 0.5 if len(gain) > 1 else 0
        rival = f"shuffled labels ({shuffled.mean():z.2f})"
        if shuffled.mean() < 0:
            rival = "predicting the mean"
    if real.mean() - chance > LEAST_GAIN * (1 - chance) and gain.mean() > noise:
        return None
    return f"{name} {real.mean():z.2f} unmasked, which is no clear gain on {rival}"
