"""Masking a whole frame by its columns' roles: the one way in for a study, `mask` and `release`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from maskshap import checks
from maskshap.checks import InputError, Seed
from maskshap.fast.classes import Indices
from maskshap.formulas.extras.gaps import filled
from maskshap.maskings.coded import run_coded
from maskshap.maskings.following import made_to_agree
from maskshap.maskings.plausible import made_plausible
from maskshap.maskings.registry import Setting
from maskshap.maskings.traits import Demands, Options, Secret
from maskshap.table import coding
from maskshap.table.column import Column, Kind, Role, having, names_of

RELEASED = (Role.QUASI, Role.TARGET, Role.SENSITIVE, Role.KEPT)


def mask_table(
    frame: pd.DataFrame,
    columns: Sequence[Column],
    setting: Setting,
    *,
    rng: Seed = None,
    plausible: bool = True,
    l: int | None = None,  # noqa: E741
    t: float | None = None,
    block_size: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """The frame as it may be released: row i is record i, with the frame's index.

    Quasi-identifiers and targets are masked, sensitive and kept columns are untouched, and the
    rest are left out. `columns` may describe a larger table, of which `frame` holds some rows.

    - `plausible`: keep each column's dtype, range, steps and gaps. If false, a gap in numbers
      is first filled with the mean, and numbers and truth values come back as unrounded floats.
    - `l`, `t`: a masking that forms groups merges them until each sensitive column is l-diverse
      and t-close. With a person column, its groups hold k different people.
    """
    setting.check(columns)
    shares = setting.shares(columns)
    if not shares:
        raise InputError(
            "No column is left to mask.", "Keep or drop fewer.", code="nothing-to-mask"
        )
    demands = _demands(frame, columns, l, t)
    options = Options(checks.generator(rng), block_size, progress, demands=demands)
    new = [_masked(frame, share, half, options, plausible) for half, share in shares]
    untouched = frame[names_of(having(columns, Role.SENSITIVE, Role.KEPT))]
    whole = pd.concat([*new, untouched.reset_index(drop=True)], axis=1)
    return whole[names_of(having(columns, *RELEASED))].set_axis(frame.index)


def _masked(
    frame: pd.DataFrame, columns: list[Column], setting: Setting, options: Options, plausible: bool
) -> pd.DataFrame:
    """These columns, masked by one half of a setting."""
    if Kind.NUMBER in setting.masking.kinds and (setting.numbers_only or not plausible):
        columns = [_as_number(column, keep_dtype=plausible) for column in columns]
    X = coding.encode(frame, columns)
    quantities = np.array([column.kind != Kind.CATEGORY for column in columns])
    if not plausible:
        X = np.where(quantities, filled(X, like=X), X)
    masked = run_coded(setting.masking, X, setting.value, replace(options, columns=tuple(columns)))
    if plausible:
        for j in np.flatnonzero(quantities):
            masked[:, j] = made_plausible(masked[:, j], X[:, j], columns[j])
    if plausible and setting.k:
        people = np.arange(len(X)) if options.demands.people is None else options.demands.people
        masked = made_to_agree(masked, X, columns, people, setting.k)
    return coding.decode(masked, columns)


def _as_number(column: Column, *, keep_dtype: bool) -> Column:
    """Numbers and truth values alike as plain numbers, in which false and true are 0 and 1."""
    if not column.is_numeric:
        return column
    kind = column.kind if column.is_quantity else Kind.WHOLE
    return replace(column, kind=kind, dtype=column.dtype if keep_dtype else np.dtype(float))


def _demands(
    frame: pd.DataFrame,
    columns: Sequence[Column],
    l: int | None,  # noqa: E741
    t: float | None,
) -> Demands:
    people = _people(frame, having(columns, Role.PERSON))
    if l is None and t is None:
        return Demands(people)
    sensitive = having(columns, Role.SENSITIVE)
    secrets = map(Secret, sensitive, coding.encode(frame, sensitive).T)
    return Demands(
        people,
        tuple(secrets),
        None if l is None else checks.whole(l, "l"),
        None if t is None else checks.amount(t, "t"),
    )


def _people(frame: pd.DataFrame, columns: list[Column]) -> Indices | None:
    """A number for each row's person. Rows that name nobody might all be one person's."""
    if not columns:
        return None
    people = frame.groupby(names_of(columns), dropna=False, observed=True).ngroup()
    return np.asarray(people, np.intp)
