"""A study's example in words: which columns changed most, and who loses their explanation."""

import numpy as np

from maskshap.checks import quoted
from maskshap.study.changes import ColumnChange, Profile
from maskshap.study.example import Example
from maskshap.table.column import Kind

MOST_NAMED = 5
NOTICEABLE = 0.05  # of the rows; a column whose distribution moves less has kept its shape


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
