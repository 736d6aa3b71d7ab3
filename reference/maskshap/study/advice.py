"""From results to a decision. specs/reference/study.md states the rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from maskshap.checks import quoted
from maskshap.maskings.registry import MASKINGS
from maskshap.study.commands import mask_command
from maskshap.study.summary import AGREEMENT, by_setting, named, ranked
from maskshap.study.treatments import CONTROLS

LEAST_GAIN = 0.05  # of the error that a model trained on shuffled labels makes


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

    limit, floors = settings["max_linkage"], by_setting(useful)
    whole = ranked(useful, limit).loc[lambda each: each["runs"] == floors["runs"]["none"]]
    if whole.empty or not whole["safe"].iloc[0]:
        return Advice(None, [f"No setting is acceptable: {_too_risky(whole, limit)}", *set_aside])
    best = str(whole.index[0])
    if is_destroyed(floors, best):
        verdict = f"No setting is acceptable: the best within a linkage of {limit:g} is {best}."
        return Advice(None, [verdict, against_floors(floors, best), *set_aside])

    sentences = [
        f"Use {best}. Of the settings with a linkage of at most {limit:g}, it best keeps the "
        f"explanations, and lets an attacker link up to {whole['linkage'].iloc[0]:.1%} of rows.",
        *_spread_and_score(useful, best, settings["task"]),
        against_floors(floors, best),
        *set_aside,
        *_warnings(best, settings, data),
    ]
    return Advice(best, sentences, mask_command(best, settings))


def models_that_learn(results: pd.DataFrame, task: str) -> tuple[pd.DataFrame, list[str]]:
    """The results of the models that learn something, and a sentence for each other model."""
    useful, sentences = [], []
    for model, runs in results.groupby("model", sort=False):
        scores = runs.set_index("repeat")
        real, shuffled = (scores["score"][scores["masking"] == c] for c in ("none", "shuffled"))
        if not set(CONTROLS) <= set(runs["masking"]):
            sentences.append(f"{model} cannot be judged: not all four controls have results.")
        elif _beats_chance(real, shuffled):
            useful.append(model)
        else:
            sentences.append(
                f"This model explains nothing: {model} has {score_name(task)} {real.mean():z.2f} "
                f"unmasked, which is no clear gain on shuffled labels ({shuffled.mean():z.2f})."
            )
    return results[results["model"].isin(useful)], sentences


def judged_results(results: pd.DataFrame, task: str) -> pd.DataFrame:
    """The results that the advice rests on; all of them, if no model learns."""
    useful, _ = models_that_learn(results, task)
    return results if useful.empty else useful


def score_name(task: str) -> str:
    return "accuracy" if task == "classification" else "R²"


def _beats_chance(real: pd.Series, shuffled: pd.Series) -> bool:
    chance = max(shuffled.mean(), 0)  # an R² below 0 is worse than predicting the mean
    gain = (real - shuffled).dropna()
    noise = 2 * gain.std() / len(gain) ** 0.5 if len(gain) > 1 else 0
    return bool(real.mean() - chance > LEAST_GAIN * (1 - chance) and gain.mean() > noise)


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
    return f"This drift is more than retraining causes: {figures} and {chance:z.2f} for shuffled."


def _too_risky(settings: pd.DataFrame, limit: float) -> str:
    if settings.empty:
        return "none has results for every repeat. The notes say why."
    return (
        f"none masks the table to a linkage of {limit:g} or less. The safest, "
        f"{settings.index[0]}, has {settings['linkage'].iloc[0]:z.2f}. Try stronger masking: "
        "groups of k rows have a linkage of at most 1/k."
    )


def _spread_and_score(results: pd.DataFrame, setting: str, task: str) -> Iterator[str]:
    for model, runs in named(results).groupby("model", sort=False):
        masked, unmasked = (runs[runs["setting"] == name] for name in (setting, "none"))
        agreement = masked[AGREEMENT]
        spread = (
            f"{agreement.min():z.2f} to {agreement.max():z.2f} over {len(masked)} repeats"
            if len(masked) > 1
            else "one repeat, so no spread"
        )
        yield (
            f"For {model}, agreement is {agreement.mean():z.2f} ({spread}), and {score_name(task)} "
            f"is {masked['score'].mean():z.2f} ({unmasked['score'].mean():z.2f} unmasked)."
        )


def _warnings(setting: str, settings: dict[str, Any], data: dict[str, Any]) -> Iterator[str]:
    masking = MASKINGS.get(setting.partition(":")[0]) if ":" in setting else None
    if masking and masking.caveat:
        yield masking.caveat
    if not settings["mask_target"]:
        alone = data["unique_target_rows"]
        count = f": {alone:,} of {data['rows']:,} rows have a target that no other row has"
        yield (
            f"The target {quoted(settings['target'])} is kept as it is, and linkage does not count "
            f"it. A kept column can single rows out{count if alone else ' within their groups'}. "
            "And a group that shares one value gives it away. --mask-target masks it too."
        )
    elif settings["task"] == "classification":
        yield (
            "maskshap mask treats classes as numbers and leaves text out. Number any text labels "
            "first, and round the masked ones to the nearest class."
        )
