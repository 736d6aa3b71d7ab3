"""The 2022 paper's measure of risk: an attacker who takes the nearest masked row."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.fast.classes import smallest_class
from maskshap.fast.linkage import linked_share
from maskshap.formulas.zscores import z_units


@dataclass(frozen=True)
class Risk:
    """How often the rarest masked row occurs, and the share of records that can be linked."""

    smallest_class: int
    linkage: float


def disclosure_risk(X: Any, masked: Any) -> Risk:
    """The masked table's k, and the share of X's records that their nearest masked row reveals.

    >>> disclosure_risk([[0], [2], [4], [6]], [[1], [1], [5], [5]])
    Risk(smallest_class=2, linkage=0.5)
    """
    before, after = checks.pair(X, masked, ("X", "masked"))
    units = np.ones(before.shape[1]), z_units(before)
    return Risk(smallest_class(after), max(linked_share(before, after, unit) for unit in units))
