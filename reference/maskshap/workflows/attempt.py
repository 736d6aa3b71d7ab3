"""One attempt at a release: mask the table, measure it, and judge it by the gates."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from maskshap.checks import InputError
from maskshap.maskings.plausible import CROWD
from maskshap.maskings.registry import Setting
from maskshap.maskings.table import mask_table
from maskshap.risk.assessment import assess
from maskshap.risk.gates import Gates, Judgement, judge
from maskshap.risk.results import Assessment
from maskshap.table.column import Column, Roles
from maskshap.table.describe import describe

MANY_ROWS = 100_000


@dataclass(frozen=True)
class Order:
    """What a steward asks for."""

    setting: Setting
    roles: Roles
    gates: Gates
    block_size: int | None = None


@dataclass(frozen=True)
class Attempt:
    columns: list[Column]
    masked: pd.DataFrame  # row i is still record i
    assessment: Assessment
    judgement: Judgement


def attempt(
    frame: pd.DataFrame, order: Order, rng: np.random.Generator, *, progress: bool
) -> Attempt:
    setting, roles, gates = order.setting, order.roles, order.gates
    columns = describe(frame, roles)
    gates.check_roles(roles.sensitive)
    refuse_idle(setting, columns, order.block_size)

    def mask(rows: pd.DataFrame, progress: bool = False) -> pd.DataFrame:
        return mask_table(
            rows,
            columns,
            setting,
            rng=rng,
            l=gates.l,
            t=gates.t,
            block_size=order.block_size,
            progress=progress,
        )

    if gates.k is None:  # a masking that promises groups of k is held to that
        gates = replace(gates, k=setting.k)
    masked = mask(frame, progress)
    assessment = assess(
        frame,
        masked,
        sensitive=roles.sensitive,
        person=roles.person or None,
        target=roles.target,
        categorical=roles.categorical,
        paired=True,
        remask=mask,
        k=gates.k,
        rng=rng,
        progress=progress,
    )
    assessment = replace(assessment, order_leaks=())  # the rows will be shuffled
    masked = _without_hidden_labels(masked, frame)
    return Attempt(columns, masked, assessment, judge(assessment, gates, shuffled=True))


def _without_hidden_labels(masked: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    """A category's dtype lists its labels, and would publish the rare ones that no row shows."""
    for name, cells in masked.items():
        if isinstance(cells.dtype, pd.CategoricalDtype):
            holders = frame[name].value_counts()
            rare = holders.index[holders.between(1, CROWD - 1)]
            masked[name] = cells.cat.remove_categories(rare[~rare.isin(cells)].tolist())
    return masked


def advise_blocks(
    setting: Setting, block_size: int | None, rows: int, note: Callable[[str], object]
) -> None:
    if setting.masking.in_blocks and block_size is None and rows > MANY_ROWS:
        note("Time grows with the square of the rows. --block-size 16384 is far faster.")


def refuse_idle(setting: Setting, columns: list[Column], block_size: int | None) -> None:
    """Refuse a setting that cannot mask these columns, or an option that it would ignore."""
    if block_size is not None and not setting.masking.in_blocks:
        raise InputError(f"--block-size has no effect on {setting.masking.name}. Leave it out.")
    setting.check(columns)
    if idle := setting.idle_half(columns):
        raise InputError(f"{idle} masks nothing in these columns.", idle.masking.parameter.stronger)
