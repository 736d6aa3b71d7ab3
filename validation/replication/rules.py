"""A claim is data: what the paper says, and checks that each hold one statistic to a range."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import stats

Statistic: TypeAlias = Callable[[pd.DataFrame], float]  # of one seed's runs in one protocol

FLOORS = ("reseed", "bootstrap", "shuffled")
PASS, FAIL, UNTESTABLE, NOT_RUN = "pass", "fail", "cannot be tested", "not run"


class NotRun(Exception):
    """A statistic asked for a data set that has no results."""


@dataclass(frozen=True)
class Check:
    """It passes if the statistic's mean over seeds lies from `low` to `high`.

    A statistic that compares settings with each other has no floor: a control has no settings.
    One that is only a lower bound can show that `high` is exceeded, and never that it is not.
    """

    text: str
    statistic: Statistic
    low: float = -np.inf
    high: float = np.inf
    has_floor: bool = True
    is_lower_bound: bool = False

    @property
    def rule(self) -> str:
        low, high = (f"{end:g}".replace("-", "−") for end in (self.low, self.high))
        if self.high == np.inf:
            return f"≥ {low}"
        return f"≤ {high}" if self.low == -np.inf else f"{low} to {high}"

    def outcome(self, value: float) -> str:
        if np.isnan(value) or (self.is_lower_bound and value <= self.high):
            return UNTESTABLE
        return PASS if self.low <= value <= self.high else FAIL


@dataclass(frozen=True)
class Claim:
    id: int
    paper: int
    section: str
    says: str
    checks: list[Check]


def verdict(outcomes: Iterable[str]) -> str:
    """A claim's verdict, from the outcomes of its checks that could be tested."""
    seen = set(outcomes)
    if PASS in seen:
        return "holds in part" if FAIL in seen else "holds"
    if FAIL in seen:
        return "does not hold"
    return NOT_RUN if NOT_RUN in seen else UNTESTABLE


def interval(values: Any) -> tuple[float, float, float]:
    """The mean of the defined values, and the ends of its 95% t interval."""
    defined = pd.Series(values, dtype=float).dropna()
    mean = float(defined.mean())
    if len(defined) < 2 or not np.isfinite(mean):
        return mean, np.nan, np.nan
    margin = float(stats.t.ppf(0.975, len(defined) - 1) * stats.sem(defined))
    return mean, mean - margin, mean + margin


def standing(gains: Any) -> str:
    """Paired differences are a "win" or a "loss" if their whole interval is, and else a "tie"."""
    _, low, high = interval(gains)
    return "win" if low > 0 else "loss" if high < 0 else "tie"


def judge(
    claims: Iterable[Claim], results: pd.DataFrame, protocol: str
) -> Iterator[dict[str, Any]]:
    """A row for each check, from one paper's results: its statistic, outcome and floors."""
    runs = results[results["protocol"] == protocol]
    seeds = _by_seed(runs)
    floors = {control: _by_seed(_as_if(runs, control)) for control in FLOORS}
    for claim in claims:
        for check in claim.checks:
            row = {"claim": claim.id, "check": check.text, "rule": check.rule, "protocol": protocol}
            try:
                values = [check.statistic(seed) for seed in seeds]
            except NotRun:
                yield row | {"outcome": NOT_RUN}
                continue
            mean, low, high = interval(values)
            levels = {
                control: interval([check.statistic(seed) for seed in its_seeds])[0]
                for control, its_seeds in (floors.items() if check.has_floor else ())
            }
            outcomes = {check.outcome(value) for value in (mean, low, high)}
            by_chance = check.outcome(mean) == check.outcome(levels.get("shuffled", np.nan)) == PASS
            yield row | {
                "outcome": check.outcome(mean),
                "mean": mean,
                "low": low,
                "high": high,
                "seeds": np.sum(~np.isnan(values)),
                **levels,
                "borderline": {PASS, FAIL} <= outcomes,
                "shuffled_too": by_chance,
            }


def _by_seed(runs: pd.DataFrame) -> list[pd.DataFrame]:
    return [seed for _, seed in runs.groupby("repeat")] or [runs]


def _as_if(runs: pd.DataFrame, control: str) -> pd.DataFrame:
    """The runs, as if every setting had given what the control gave."""
    keys, setting = ["data", "model", "repeat"], ["masking", "parameter"]
    given = runs[runs["masking"] == control].drop(columns=setting)
    return runs[keys + setting].merge(given, on=keys)
