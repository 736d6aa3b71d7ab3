"""From results to a decision. specs/reference/study.md states the rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from maskshap.checks import quoted
from maskshap.maskings.registry import one_setting
from maskshap.study.commands import release_command
from maskshap.study.gating import Prospect, gates_of
from maskshap.study.summary import AGREEMENT, by_setting, named, prospects, ranked
from maskshap.study.targets import CLASSIFICATION
from maskshap.study.treatments import CONTROLS

LEAST_GAIN = 0.05  # of the error that chance leaves
GUESS = 0.5  # the AUC of a model that knows nothing


@dataclass(frozen=True)
class Advice:
    """`setting` and `command` are None where nothing can be recommended."""

    setting: str | None
    sentences: list[str]
    command: str | None = None

    def __str__(self) -> str:
        return "\n".join([*self.sentences, *filter(None, [self.command])])


def advise(results: pd.DataFrame, settings: dict[str, Any], data: dict[str, Any]) -> Advice:
    useful, set_aside = models_that_learn(results, settings["task"])
    if useful.empty:
        cure = "So there is no advice. Try another --model, --target or set of columns."
        return Advice(None, [*set_aside, cure])

    gates, floors = gates_of(settings), by_setting(useful)
    whole = ranked(useful, gates).loc[lambda each: each["runs"] == floors["runs"]["none"]]
    if whole.empty:
        verdict = "No setting is acceptable: none has results for every repeat. The notes say why."
        return Advice(None, [verdict, *set_aside])
    best, judged = str(whole.index[0]), prospects(useful, gates)
    unlocked = list(_if_target_were_masked(whole, judged, settings))
    if not judged[best].safe:
        return Advice(None, [_too_risky(best, judged[best]), *unlocked, *set_aside])
    if is_destroyed(floors, best):
        verdict = f"No setting is acceptable: the best that passes the gates is {best}."
        return Advice(None, [verdict, against_floors(floors, best), *unlocked, *set_aside])

    masks_target = bool(whole["target_masked"].iloc[0])
    sentences = [
        f"Use {best}. Of the settings that pass the gates with room to spare, it best keeps the "
        "explanations.",
        _risk(whole.iloc[0], settings),
        *_spread_and_score(useful, best, settings["task"]),
        against_floors(floors, best),
        *set_aside,
        *(one_setting(best).caveats if ":" in best else []),
        *_of_the_target(masks_target, settings, data),
        *unlocked,
    ]
    return Advice(best, sentences, release_command(best, settings, masks_target=masks_target))


def models_that_learn(results: pd.DataFrame, task: str) -> tuple[pd.DataFrame, list[str]]:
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


def judged_results(results: pd.DataFrame, task: str) -> pd.DataFrame:
    """The results that the advice rests on; all of them, if no model learns."""
    useful, _ = models_that_learn(results, task)
    return results if useful.empty else useful


def score_name(task: str) -> str:
    return "accuracy" if task == CLASSIFICATION else "R²"


def _merit(runs: pd.DataFrame, task: str) -> tuple[str, str]:
    """The column that judges a model, and its name. Accuracy cannot judge a rare outcome."""
    return ("auc", "AUC") if runs["auc"].notna().any() else ("score", score_name(task))


def _no_better_than_chance(runs: pd.DataFrame, task: str) -> str | None:
    """The figures that show one model to be no better than chance; None if it is better."""
    column, name = _merit(runs, task)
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
    if real.mean() - chance > LEAST_GAIN * (1 - chance) and gain.mean() > noise:
        return None
    return f"{name} {real.mean():z.2f} unmasked, which is no clear gain on {rival}"


def is_destroyed(floors: pd.DataFrame, setting: str) -> bool:
    return _closeness(floors, setting) <= _closeness(floors, "shuffled")


def _closeness(floors: pd.DataFrame, setting: str) -> tuple[float, float]:
    """Agreement, and for a tie, such as one feature always gives, low irregularity."""
    return floors["agreement"][setting], -floors["irregularity"][setting]


def against_floors(floors: pd.DataFrame, setting: str) -> str:
    """What a setting's drift amounts to. `floors` is `by_setting` of the useful models."""
    retraining = min(("reseed", "bootstrap"), key=lambda control: _closeness(floors, control))
    own, floor, chance = floors["agreement"][[setting, retraining, "shuffled"]]
    figures = f"agreement {own:z.2f}, against {floor:z.2f} for {retraining}"
    if is_destroyed(floors, setting):
        return (
            "Its explanations are no closer to the original ones than shuffled labels give: "
            f"agreement {own:z.2f}, against {chance:z.2f}."
        )
    if _closeness(floors, setting) >= _closeness(floors, retraining):
        return f"This drift is no more than retraining causes: {figures}."
    if own > (least := floors["least_agreement"][retraining]):
        return f"This drift is within retraining's spread: {figures}, whose worst is {least:z.2f}."
    return f"This drift is more than retraining causes: {figures} and {chance:z.2f} for shuffled."


def _too_risky(safest: str, prospect: Prospect) -> str:
    if prospect.failures:
        reasons = "; ".join(failure.sentence for failure in prospect.failures)
        return (
            f"No setting is acceptable: none passes the gates. Under {safest}, the least linkable, "
            f"{reasons}. Try stronger masking: groups of k rows have a linkage of at most 1/k."
        )
    codes = " and ".join(dict.fromkeys(miss.code for miss in prospect.near_misses))
    return (
        f"No setting is acceptable: {safest} passes the gates here, but so narrowly that a "
        f"release could fail on {codes}. Try stronger masking, or one that forms groups."
    )


def _if_target_were_masked(
    whole: pd.DataFrame, judged: dict[str, Prospect], settings: dict[str, Any]
) -> Iterator[str]:
    """Name the best setting that only its kept target holds back, if it beats every safe one."""
    leaks = [judged[name].target_leaks for name in whole.index]
    held_back = whole[pd.Series(leaks, whole.index) & ~whole["target_masked"]]
    to_beat = max(whole["agreement"][whole["safe"]], default=-1)
    if not held_back.empty and held_back["agreement"].max() > to_beat:
        name = str(held_back["agreement"].idxmax())
        verb = "is above" if judged[name].failures else "varies so much that it could exceed"
        yield (
            f"All that keeps {name} out is the kept target {quoted(settings['target'])}: its "
            f"inference, {held_back['target_inference'][name]:z.2f}, {verb} the limit of "
            f"{settings['max_inference']:g}. Try --mask-target."
        )


def _risk(figures: pd.Series, settings: dict[str, Any]) -> str:
    sentence = f"It lets an attacker link up to {figures['linkage']:.1%} of rows"
    if pd.notna(figures["outlier_linkage"]):
        sentence += f", and {figures['outlier_linkage']:.1%} of the most extreme records"
    if pd.isna(figures["target_inference"]):
        return f"{sentence}. Inference was not measured; release will do that."
    return (
        f"{sentence}. Inference of the target is {figures['target_inference']:z.2f} and "
        f"membership {figures['membership']:z.2f}, with a limit of {settings['max_inference']:g}."
    )


def _spread_and_score(results: pd.DataFrame, setting: str, task: str) -> Iterator[str]:
    for model, runs in named(results).groupby("model", sort=False):
        masked, unmasked = (runs[runs["setting"] == name] for name in (setting, "none"))
        agreement, (column, name) = masked[AGREEMENT], _merit(runs, task)
        spread = (
            f"{agreement.min():z.2f} to {agreement.max():z.2f} over {len(masked)} repeats"
            if len(masked) > 1
            else "one repeat, so no spread and no margin"
        )
        yield (
            f"For {model}, agreement is {agreement.mean():z.2f} ({spread}), and {name} "
            f"is {masked[column].mean():z.2f} ({unmasked[column].mean():z.2f} unmasked)."
        )


def _of_the_target(masked: bool, settings: dict[str, Any], data: dict[str, Any]) -> Iterator[str]:
    target = quoted(settings["target"])
    if masked and not settings["mask_target"]:
        yield f"This setting masks the target {target} too."
    elif not masked:
        alone = data["unique_target_rows"]
        count = f": {alone:,} of {data['rows']:,} rows have a target that no other row has"
        yield (
            f"The target {target} is kept as it is, and taken to be unknown to an attacker. To one "
            f"who knows it, it can single rows out{count if alone else ' within their groups'}. "
            "--mask-target masks it too."
        )
