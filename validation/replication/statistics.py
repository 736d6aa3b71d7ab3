"""The parts from which the claims' statistics are built. `where` picks runs, as `pick` does."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from validation.replication.rules import Check, NotRun, Statistic
from validation.replication.treatments import Floats

# "Larger" must mean more than rounding: a difference passes from here on.
SLIGHT = 0.001
# A range that a paper gives must hold this share of the runs. Its curves are single runs.
MOST = 0.9


def pick(runs: pd.DataFrame, **where: Any) -> pd.DataFrame:
    """The runs in which each named column has the value given, or one of the values given."""
    keep = np.ones(len(runs), dtype=bool)
    for column, wanted in where.items():
        values = [wanted] if np.isscalar(wanted) else list(wanted)
        if column == "data" and not set(values) <= set(runs["data"].unique()):
            raise NotRun
        keep &= runs[column].isin(values).to_numpy()
    return runs[keep]


def mean(measure: str, times: float = 1, **where: Any) -> Statistic:
    return lambda runs: times * float(pick(runs, **where)[measure].mean())


def median(measure: str, **where: Any) -> Statistic:
    return lambda runs: float(pick(runs, **where)[measure].dropna().median())


def mean_of(score: Callable[[Any], float], column: str, **where: Any) -> Statistic:
    """The mean of a function of a column's cells."""
    return lambda runs: float(pick(runs, **where)[column].dropna().map(score).astype(float).mean())


def in_range(
    text: str, measure: str, low: float, high: float, times: float = 1, **where: Any
) -> Check:
    """The one rule for every range that a paper gives: most runs lie inside it, ends included."""
    inside = mean_of(lambda value: low <= round(times * value, 9) <= high, measure, **where)
    ends = f"{low:g} to {high:g}".replace("-", "−")
    return Check(f"{text}: share of runs from {ends}", inside, low=MOST)


def minus(first: Statistic, *others: Statistic) -> Statistic:
    """The first statistic's lead over the largest of the others."""
    return lambda runs: first(runs) - float(np.max([other(runs) for other in others]))


def ratio(first: Statistic, second: Statistic) -> Statistic:
    return lambda runs: first(runs) / (second(runs) or np.nan)


def over_curves(shape: Callable[[Floats], float], measure: str, **where: Any) -> Statistic:
    """The mean shape of the curves of a measure against the parameter, one a masking and model."""

    def statistic(runs: pd.DataFrame) -> float:
        points = pick(runs, **where).dropna(subset=measure).sort_values("parameter")
        curves = points.groupby(["masking", "model"])[measure]
        return float(pd.Series([shape(c.to_numpy()) for _, c in curves], dtype=float).mean())

    return statistic


def trend(curve: Floats) -> float:
    """Rank correlation with the parameter: 1 if the curve only rises, and 0 if it is flat."""
    if len(curve) < 2:
        return np.nan
    ranks = pd.Series(curve).rank()
    return float(np.corrcoef(ranks, range(len(curve)))[0, 1]) if ranks.nunique() > 1 else 0


def zigzag(curve: Floats) -> float:
    """The mean size of the second differences: 0 for a straight line."""
    return float(np.abs(np.diff(curve, 2)).mean()) if len(curve) > 2 else np.nan


def relative_zigzag(curve: Floats) -> float:
    """The zigzag as a share of the curve's range, so that any two measures compare."""
    return zigzag(curve) / (float(np.ptp(curve)) or 1)


def at_linkage(curve: pd.DataFrame, measure: str, linkage: float) -> float:
    """One masking's measure at a linkage, interpolated on a log scale; NaN outside its curve."""
    points = curve[curve["linkage"] > 0].dropna(subset=measure).sort_values("linkage")
    if points.empty:
        return np.nan
    x, y = np.log(points["linkage"]), points[measure]
    return float(np.interp(np.log(linkage), x, y, left=np.nan, right=np.nan))
