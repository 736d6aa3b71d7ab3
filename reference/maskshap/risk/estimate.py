"""An attacker's advantage over a baseline, with its interval."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from maskshap.checks import amount

Z = 1.96  # standard errors on each side of a 95% interval
FEW_SPLITS = 8  # more than these show their own variance well enough


@dataclass(frozen=True)
class Estimate:
    """The share of an attacker's error that goes away for a record that was in the table.

    >>> print(Estimate(error=0.2, baseline=0.5, variance=0.05**2))
    0.60 (0.40 to 0.80)
    """

    error: float  # on members
    baseline: float  # on outsiders, or of a blind guess
    variance: float  # of their difference
    splits: int = 1
    floor: float = 1e-9  # a smaller baseline counts as this, as there is little left to learn

    @property
    def value(self) -> float:
        return self._share(0)

    @property
    def low(self) -> float:
        return self._share(-Z)

    @property
    def high(self) -> float:
        return self._share(Z)

    def _share(self, standard_errors: float) -> float:
        gain = self.baseline - self.error + standard_errors * math.sqrt(self.variance)
        return float(np.clip(gain / max(self.baseline, self.floor), -1, 1))

    def __str__(self) -> str:
        return f"{self.value:z.2f} ({self.low:z.2f} to {self.high:z.2f})"

    def as_dict(self) -> dict[str, Any]:
        return {"value": self.value, "low": self.low, "high": self.high, **asdict(self)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Estimate":
        error, baseline, variance = (
            amount(stored[n], n) for n in ("error", "baseline", "variance")
        )
        return cls(
            error,
            baseline,
            variance,
            int(stored["splits"]),
            amount(stored.get("floor", cls.floor), "floor", zero=False),
        )


def pooled(estimates: Iterable[Estimate]) -> Estimate:
    """One estimate from several random splits of one table.

    The variance of a split is what the splits claim or what they show, whichever is larger. The
    claim is cautious, and guards against a few splits that agree by luck, so it fades with many.
    """
    each = list(estimates)
    gains = [one.baseline - one.error for one in each]
    claimed = np.mean([one.variance for one in each]) * min(1, FEW_SPLITS / len(each))
    shown = np.var(gains, ddof=1) if len(each) > 1 else 0.0
    return Estimate(
        error=float(np.mean([one.error for one in each])),
        baseline=float(np.mean([one.baseline for one in each])),
        variance=float(max(claimed, shown) / len(each)),
        splits=sum(one.splits for one in each),
        floor=each[0].floor,
    )
