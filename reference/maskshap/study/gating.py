"""Whether a release under a setting can be expected to pass its gates.

A release draws new noise and new splits, so a setting that only just passes here would often
fail there. It must also pass with every noisy figure raised by a margin.
"""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from maskshap.maskings.registry import masking_of
from maskshap.risk.estimate import Estimate
from maskshap.risk.gates import Gates, judge
from maskshap.risk.results import Assessment, Finding

GATES = tuple(field.name for field in fields(Gates))
MARGIN = 2.5  # deviations; with five repeats, one more draw stays below that 19 times in 20
MOST_COPIES = 0.01  # expected; one release in twenty may fail, but the forecast errs low
NO_LOSS = 1e-12  # full rank still loses its rounding


@dataclass(frozen=True)
class Prospect:
    failures: tuple[Finding, ...]  # on the figures as they were measured
    near_misses: tuple[Finding, ...]  # on the figures with their margin
    target_leaks: bool  # whether inference of the target is all that stands in the way

    @property
    def safe(self) -> bool:
        return not self.failures and not self.near_misses

    @property
    def word(self) -> str:
        """For a table: "pass", "close", or the first gate that fails."""
        if self.failures:
            return self.failures[0].code
        return "close" if self.near_misses else "pass"


def gates_of(settings: dict[str, Any]) -> Gates:
    return Gates(**{name: settings[name] for name in GATES})


def prospect(runs: pd.DataFrame, gates: Gates) -> Prospect:
    """`runs` are the results of one setting."""
    repeats = runs.drop_duplicates("repeat")  # risk is the same for every model
    measured = _measured(repeats)
    cautious = _with_margin(measured, repeats)
    failures = judge(measured, gates, shuffled=True).failures
    if repeats["information_loss"].mean() <= NO_LOSS:
        failures += (Finding("unmasked", "it changes nothing"),)
    near_misses = judge(cautious, gates, shuffled=True).failures
    # Where the worst secret is not the target, masking the target would not be enough.
    is_worst = repeats["target_inference"].equals(repeats["inference"])
    codes = {failure.code for failure in failures + near_misses}
    return Prospect(failures, near_misses, is_worst and codes == {"inference"})


def _measured(repeats: pd.DataFrame) -> Assessment:
    """Advantages are averaged over the repeats. All else is the worst of them."""
    diversity, closeness = repeats["diversity"].min(), repeats["closeness"].max()
    inference = _estimate(repeats["inference"])
    return Assessment(
        smallest_class=int(repeats["smallest_class"].min()),
        linkage=repeats["linkage"].max(),
        copies=int(repeats["copies"].fillna(0).max()),
        diversity=None if np.isnan(diversity) else int(diversity),
        closeness=None if np.isnan(closeness) else closeness,
        inferences={} if inference is None else {"secret": inference},
        membership_estimate=_estimate(repeats["membership"]),
    )


def _estimate(advantages: pd.Series) -> Estimate | None:
    known = advantages.dropna()
    if known.empty:
        return None
    return Estimate(1 - known.mean(), baseline=1, variance=_deviation(known) ** 2 / len(known))


def _with_margin(measured: Assessment, repeats: pd.DataFrame) -> Assessment:
    def raised(estimate: Estimate) -> Estimate:
        return Estimate(estimate.error - MARGIN * estimate.variance**0.5, baseline=1, variance=0)

    told = measured.membership_estimate
    cautious = replace(
        measured,
        inferences={name: raised(estimate) for name, estimate in measured.inferences.items()},
        copies=max(measured.copies, int(repeats["expected_copies"].mean() > MOST_COPIES)),
        membership_estimate=None if told is None else raised(told),
    )
    masking, k = masking_of(repeats["masking"].iloc[0]), repeats["parameter"].iloc[0]
    if masking and masking.k_anonymous and not np.isnan(k):
        # Its classes may be larger than k by luck, which another number of rows does not repeat.
        return replace(cautious, smallest_class=int(k), linkage=1 / k)
    linkage = repeats["linkage"]
    return replace(cautious, linkage=min(1, linkage.mean() + MARGIN * _deviation(linkage)))


def _deviation(values: pd.Series) -> float:
    return float(values.std()) if len(values) > 1 else 0.0
