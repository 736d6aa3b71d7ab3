"""A study of one masked table that already exists, whichever tool made it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from maskshap.checks import InputError
from maskshap.study.plan import make_plan
from maskshap.study.results import Study
from maskshap.study.run import run_plan
from maskshap.study.sample import Sample
from maskshap.study.settings import StudySettings
from maskshap.study.treatments import Treatment
from maskshap.study.workers import Machines
from maskshap.table.coded import CodedTable
from maskshap.table.column import Kind

AUDITED = "masked file"


def audit_drift(
    original: pd.DataFrame, masked: pd.DataFrame, settings: StudySettings, *, progress: bool = False
) -> Study:
    """Train on the masked table's training rows, and explain the original's test rows.

    Both tables hold the same records in the same order. Only released columns are features,
    and a target that was not released is taken from the original.
    """
    withheld = [name for name in original if name not in masked and name not in settings.target]
    plan = make_plan(original, replace(settings, drop=withheld), safe=False)
    treatment = Treatment(AUDITED, rows_from=_as_studied(plan.sample, masked.rename(columns=str)))
    settings = replace(plan.settings, mask=[AUDITED], default_masks=False, custom=True)
    plan = replace(plan, settings=settings, maskings=[treatment], assessed=False)
    study, stop = run_plan(plan, Machines(progress=progress))
    if stop:
        raise stop
    return study


def _as_studied(sample: Sample, masked: pd.DataFrame) -> CodedTable:
    """The masked table's version of the rows and columns that are studied."""
    columns = [
        # True and false may have been masked into shares.
        replace(column, kind=Kind.NUMBER) if column.is_numeric else column
        for column in sample.table.columns
        if column.name in masked
    ]
    try:
        table = CodedTable.of_columns(masked.iloc[sample.rows], columns)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The masked table has cells unlike the original's ({error}).",
            "Leave such columns out of the masked file.",
        ) from None
    for column in table.select(name for name in sample.table.targets if name in masked).columns:
        known = len(column.labels) if column.kind == Kind.CATEGORY else np.inf
        if unusable := np.count_nonzero(~(table.values_of(column.name) < known)):
            raise InputError(
                f'The masked "{column.name}" has {unusable} cells that are missing or unlike '
                "the original's.",
                "Choose another --target, or leave it out of the masked file.",
            )
    return sample.table.with_columns(table)
