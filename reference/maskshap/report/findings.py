"""A study's findings in plain words, for its report."""

from collections.abc import Iterable

import numpy as np

from maskshap.checks import quoted
from maskshap.maskings.registry import masking_of, one_setting
from maskshap.study.advice import ModelCost
from maskshap.study.changes import ColumnChange, Profile
from maskshap.study.example import Example
from maskshap.table.column import Kind

MOST_NAMED = 5
GUESSING = {"R²": 0.0, "AUC": 0.5}  # the scores of a model that has learnt nothing
NOTICEABLE = 0.05  # of the rows; a column whose distribution moves less has kept its shape
# What each gate limits, for someone who does not know its name.
GATES = {
    "k": "Fewest people who look the same in the file",
    "l": "Fewest different secrets among people who look the same",
    "t": "How far the secrets of such a group differ from everyone's",
    "max_linkage": "Share of people whose row an attacker finds",
    "max_inference": "How much the file helps to guess a person's secret",
    "max_membership": "How well an attacker tells who is in the file",
}


def what_it_does(name: str) -> str:
    """A setting in one sentence, from its masking's traits."""
    if masking_of(name) is None:
        return "It is a function of your own."
    setting = one_setting(name)
    if setting.private:
        return "It makes up a new table, in which no row stands for a person."
    if setting.k:
        return f"It puts similar people in groups of at least {setting.k}, who share their values."
    if setting.masks_target:
        return "It makes up new rows that resemble the real ones."
    return "It changes each person's values."


def predict_poorly(models: Iterable[ModelCost]) -> bool:
    """Whether every model loses over half of its lead on guessing."""
    return all(
        each.score_name in GUESSING
        and each.score < (each.unmasked_score + GUESSING[each.score_name]) / 2
        for each in models
    )


def described(change: ColumnChange, profile: Profile) -> str:
    """A column before or after, in a few figures."""
    parts = []
    if change.column.kind == Kind.DATE and not np.isnan(profile.mean):
        day = np.datetime64(round(profile.mean), "D")
        parts.append(f"mean {day}, sd {profile.deviation:,.0f} days")
    elif not np.isnan(profile.mean):
        parts.append(f"mean {_short(profile.mean)}, sd {_short(profile.deviation)}")
    if change.usual is not None:
        parts.append(f"{change.usual} in {profile.usual:.0%}")
    if change.before.gaps or change.after.gaps:
        parts.append(f"missing in {profile.gaps:.0%}")
    return "; ".join(parts)


def changed_most(example: Example) -> str:
    moved = [change for change in example.changes if change.distance >= NOTICEABLE]
    if not moved:
        return f"No column's distribution moved by {NOTICEABLE:.0%} of the rows."
    return f"Changed most: {quoted((change.column.name for change in moved), MOST_NAMED)}."


def features_lost(example: Example) -> str:
    lost = [feature.name for feature in example.features if feature.is_lost]
    if not lost:
        return "No feature's Shapley values move much more than retraining moves them."
    return f"These features lose their explanations: {quoted(lost, MOST_NAMED)}."


def groups_lost(example: Example) -> str:
    if not example.groups:
        return "There are too few test rows to tell kinds of row apart."
    lost = [group.name for group in example.groups if group.is_lost]
    if not lost:
        return "No kind of row clearly loses more than retraining takes from it."
    return f"These kinds of row lose their explanations: {quoted(lost, MOST_NAMED)}."


def _short(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"
