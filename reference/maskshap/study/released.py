"""The form in which `audit` asks for `audited.audit_drift`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from maskshap import checks
from maskshap.study import audited
from maskshap.study.results import Study
from maskshap.study.settings import StudySettings


@dataclass(frozen=True)
class DriftOptions:
    model: Any = None
    game: str = "baseline"
    repeats: int = 5
    seed: int = 0


def audit_drift(
    original: pd.DataFrame,
    masked: pd.DataFrame,
    targets: Sequence[str],
    options: DriftOptions,
    *,
    progress: bool = False,
) -> Study:
    named: dict[str, Any] = vars(options) | {
        "target": list(targets),
        "model": list(checks.listed(options.model)),
    }
    return audited.audit_drift(original, masked, StudySettings(**named), progress=progress)
