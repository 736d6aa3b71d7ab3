"""A trial's risk and loss as columns of the results. Every figure of risk is `assess`'s."""

import numpy as np
import pandas as pd

from maskshap.columns import having, names_of
from maskshap.kinds import Role
from maskshap.measures.loss import table_loss
from maskshap.risk.assessment import assess
from maskshap.study.plan import Plan
from maskshap.study.treatments import Treatment

RISKS = (
    *("linkage", "smallest_class", "outlier_linkage", "copies", "diversity", "closeness"),
    *("inference", "target_inference", "membership"),
)


def risk_and_loss(
    plan: Plan,
    treatment: Treatment,
    train: pd.DataFrame,
    masked: pd.DataFrame,
    test: pd.DataFrame,
    rng: np.random.Generator,
) -> dict[str, float]:
    """The test rows are the control: records like the others that were never masked."""
    if not plan.assessed:
        return dict.fromkeys(("information_loss", *RISKS), np.nan)
    data = plan.data
    columns = data.released(mask_target=treatment.masks_target)
    found = assess(
        train,
        masked.drop(columns=list(data.roles.person), errors="ignore"),
        control=test,
        columns=columns,
        target=data.target_names,
        sensitive=names_of(having(columns, Role.SENSITIVE)),
        person=data.roles.person,
        paired=True if treatment.keeps_order else None,
        k=plan.gates.k,
        rng=rng,
        quick=True,
    )
    of_targets = [found.inferences[name] for name in data.target_names if name in found.inferences]
    figures = {name: getattr(found, name) for name in RISKS if name != "target_inference"}
    figures["target_inference"] = max((each.value for each in of_targets), default=None)
    figures["information_loss"] = table_loss(train, masked, columns)
    return {name: np.nan if value is None else value for name, value in figures.items()}
