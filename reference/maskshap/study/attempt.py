"""Mask a table as a release does, and judge the result. `release` and the advice both run this."""

from dataclasses import dataclass, replace

import numpy as np

from maskshap.maskings.apply import apply_masking
from maskshap.maskings.protect import Protected, protect
from maskshap.maskings.registry import Setting
from maskshap.risk.assessment import assess_release
from maskshap.risk.effort import FULL, Effort
from maskshap.risk.gates import Gates, Judgement, judge
from maskshap.table.coded import CodedTable


@dataclass(frozen=True)
class Attempt:
    """A masked table that has been judged, but not yet shuffled: row i is still record i."""

    protected: Protected
    masked: CodedTable
    judgement: Judgement


def attempt_release(
    table: CodedTable,
    setting: Setting,
    gates: Gates,
    *,
    rng: np.random.Generator,
    block_size: int | None = None,
    effort: Effort = FULL,
    progress: bool = False,
) -> Attempt:
    """Protect the table's rare values, mask it, attack the result, and hold that to the gates."""
    if gates.k is None:  # a masking that promises groups of k is held to that
        gates = replace(gates, k=setting.k)

    def mask(protected: Protected, *, progress: bool = False) -> CodedTable:
        return apply_masking(
            protected.table,
            setting,
            rng=rng,
            safe=True,
            l=gates.l,
            t=gates.t,
            block_size=block_size,
            progress=progress,
        )

    protected = protect(table)
    masked = mask(protected, progress=progress)
    assessment = assess_release(
        table,
        masked,
        remask=lambda part: mask(protect(part)),
        gates=gates,
        effort=effort,
        rng=rng,
        progress=progress,
    )
    return Attempt(protected, masked, judge(assessment, gates, shuffled=True))
