"""Inference and membership against a control: records like the original's, never masked."""

from collections.abc import Sequence

import numpy as np

from maskshap.checks import InputError
from maskshap.risk.classes import among
from maskshap.risk.compared import (
    Compared,
    Comparison,
    Flags,
    classes_of,
    compare,
)
from maskshap.risk.effort import Work
from maskshap.risk.secrets import Learnt, Pool, least_error, tell_apart
from maskshap.risk.unusual import how_many, unusual_rows
from maskshap.table.coded import CodedTable


def against_control(tables: Comparison, everyone: CodedTable, work: Work) -> tuple[Learnt, Learnt]:
    """What is learnt of all members, and of the unusual ones. `everyone` ends with the control."""
    is_member = np.arange(len(everyone)) < tables.records
    _refuse_members(compare(everyone, tables.released), is_member)
    people = len(np.unique(tables.original.people))
    # Members and outsiders are chosen by one rule, or the rule itself would tell them apart.
    known = everyone.select(c.name for c in tables.counted if c.name in everyone.names)
    unusual = unusual_rows(known, round(how_many(people) / people * len(everyone)))

    sides = np.flatnonzero(is_member), np.flatnonzero(~is_member)
    rows = np.concatenate([side[work.sample(len(side), work.effort.guessed)] for side in sides])
    all_views = work.effort.extras or not tables.paired
    pool = Pool(tables, everyone.take(rows), has_shadows=False, all_views=all_views)
    rows_each = tables.records / people
    pool.weights /= rows_each  # one person's rows are no independent evidence
    is_member = is_member[rows]
    answered = pool.attack(pool.columns, is_member)

    def learnt(group: Flags) -> Learnt:
        inferences = {}
        for secret in pool.secrets:
            tried = []
            for guesses in answered.guesses[secret.name].values():
                errors = pool.errors(secret, guesses)
                inside, outside = (
                    np.where(side, errors, np.nan) for side in (is_member, ~is_member)
                )
                tried.append(pool.inference(secret, inside, outside, group))
            if best := least_error(tried):
                inferences[secret.name] = best
        members, outsiders = group & is_member, group & ~is_member
        if not members.any() or not outsiders.any():
            return Learnt(inferences, None)
        clues = answered.clues.values()
        return Learnt(
            inferences,
            least_error([tell_apart(x[members], x[outsiders], rows_each) for x in clues]),
        )

    return learnt(np.ones(len(rows), bool)), learnt(unusual[rows])


def _refuse_members(columns: Sequence[Compared], is_member: Flags) -> None:
    """A control that is a part of the original would hide every leak."""
    values = [column.filled(column.before) for column in columns if column.is_comparable]
    if not values:
        return
    of_record = classes_of((x[is_member] for x in values), int(is_member.sum()))
    by_chance = (np.bincount(of_record)[of_record] > 1).mean()
    shared = among([(x[is_member], x[~is_member]) for x in values])
    if shared.mean() > by_chance + max(0.25, 2 / np.sqrt(len(shared))):
        raise InputError(
            f"{shared.sum():,} of the control's {len(shared):,} rows are records of the original.",
            "Use records that were set aside before masking.",
            code="control-overlaps",
        )
