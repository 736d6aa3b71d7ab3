"""A trial's risk and loss as columns of the results. Every figure of risk is `assess`'s."""

import numpy as np
import pandas as pd

from maskshap.measures.loss import table_loss
from maskshap.risk.assessment import assess
from maskshap.study.collisions import chance_copies
from maskshap.study.plan import Plan
from maskshap.study.treatments import Treatment
from maskshap.table import coding
from maskshap.table.column import Kind, Role, having, names_of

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
        return dict.fromkeys(("information_loss", "expected_copies", *RISKS), np.nan)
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
    figures["expected_copies"] = None
    if treatment.may_copy and found.smallest_class == 1:
        changed = having(columns, Role.QUASI, Role.TARGET)
        records, rows = coding.encode(train, changed), coding.encode(masked, changed)
        hits = chance_copies(records, rows, [each.kind == Kind.CATEGORY for each in changed])
        # The whole file has more rows, and more records for each of them to hit.
        figures["expected_copies"] = hits * (data.all_rows / len(train)) ** 2
    return {name: np.nan if value is None else value for name, value in figures.items()}
