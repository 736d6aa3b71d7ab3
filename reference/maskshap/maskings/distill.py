"""Distillation: made-up rows, labelled by a model of the original.

`specs/formulas/distill.md` gives the steps. The registry imports this module, so pandas and sklearn
are imported only when a table is distilled.
"""

from dataclasses import replace
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import Floats, InputError, Seed, quoted
from maskshap.fast.classes import Indices
from maskshap.fast.mdav import mdav_steps
from maskshap.formulas.extras.made_up_rows import made_up_rows
from maskshap.formulas.extras.shared_values import neighbour_means
from maskshap.maskings import copies
from maskshap.maskings.direct import frame_like, mask_exactly
from maskshap.maskings.merging import Shortfall, merged
from maskshap.maskings.plausible import ValidValues, made_plausible
from maskshap.maskings.rare_labels import poolings
from maskshap.maskings.rules import TableRules
from maskshap.maskings.space import RowSpace
from maskshap.maskings.traits import GROUP_SIZE, MIXED, Masking, Options
from maskshap.table import frames
from maskshap.table.coded import CodedTable
from maskshap.table.column import Kind, Role, Roles
from maskshap.table.progress import tracked

BLOCK = 4096  # rows that are made up together
GROUP = 2  # times k people. Groups of k agree no better, and give members away twice as well


def distill(
    table: Any,
    k: int,
    *,
    target: Any,
    rng: Seed = None,
    teacher: Any = None,
    categorical: Any = (),
    progress: bool = False,
) -> Any:
    """As many made-up rows as `table` has, with `target` given by a model of the original.

    A model trained on them explains much as one trained on the original does. They are partly
    synthetic, not k-anonymous, not differentially private, good for this one target, and
    can flatter a score that is measured on them. Row i is made near record i, and keeps its
    index: `release` measures the risk, and shuffles.

    - `k`: each feature's released value stands for k rows or more, so rarer labels are pooled as
      "other". A larger k is safer.
    - `target`: a column's name, or its number in an array.
    - `teacher`: an unfitted sklearn estimator in place of ours, with `predict_proba` if the target
      holds classes. It gets a DataFrame of the other columns, and classes as numbers.
    - `categorical`: columns whose numbers are labels.
    - `progress`: show a bar on stderr if the work takes more than two seconds.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"age": [20, 22, 30, 34, 60, 62, 70, 78], "ill": [*"nnnnyyyy"]})
    >>> new = distill(table, 2, target="ill", rng=0).sort_values("age")
    >>> new["age"].tolist(), "".join(new["ill"])
    ([21, 21, 32, 32, 61, 61, 74, 74], 'nnnnyyyy')
    """
    import pandas as pd

    is_frame = frames.is_frame(table)
    frame = table if is_frame else pd.DataFrame(checks.table(table, "table", allow_nan=True))
    coded = _coded(frames.to_pandas(frame, "table"), target, categorical)
    k = checks.whole(k, "k", least=2)
    for relabelling in poolings(coded, k):  # here, so that no dtype lists a rare label
        coded = relabelling.unlisted().of(coded)
    entry = replace(DISTILL, run=partial(_distilled, teacher=teacher))
    new = frame_like(frame, mask_exactly(coded, entry, k, rng=rng, progress=progress))
    return new if is_frame else new.to_numpy()


def _coded(frame: Any, target: Any, categorical: Any) -> CodedTable:
    """The frame with every column a feature or the target. Identifiers and text are refused."""
    from maskshap.table.describe import describe

    targets = checks.listed(target)
    if len(targets) != 1:
        raise InputError(f"target = {target!r} is not one column.", "Name the one to predict.")
    columns = describe(frame, Roles(target=targets, categorical=checks.listed(categorical)))
    if personal := [
        column.name
        for column in columns
        if column.kind == Kind.TEXT or (column.role == Role.IDENTIFIER and not column.is_quantity)
    ]:
        raise InputError(
            f"Identifiers and free text cannot be distilled: {quoted(personal)}.",
            "Drop them, or name them in categorical= if they hold labels.",
            code="free-text",
        )
    masked = [c if c.role == Role.TARGET else replace(c, role=Role.QUASI) for c in columns]
    return CodedTable.of_columns(frame, masked)


def _distilled(table: CodedTable, k: int, options: Options, teacher: Any = None) -> CodedTable:
    """Distil the table. With several targets, each is taught from the features alone."""
    from maskshap.maskings.teacher import TargetModel

    k, rng = checks.whole(k, "k", least=2), checks.generator(options.rng)
    _refuse_too_small(table, k)
    if not options.safe:  # or else `protect` has pooled the rare labels
        for relabelling in poolings(table, k):
            table = relabelling.of(table)
    rules = TableRules.of(table) if options.safe else TableRules([], table.scales)
    targets = [j for j, column in enumerate(table.columns) if column.role == Role.TARGET]
    features = [j for j, column in enumerate(table.columns) if column.role != Role.TARGET]
    model = TargetModel(table.having(Role.QUASI), k, teacher)
    labellers = {j: model.labeller(table.values[:, j], table.columns[j], rng) for j in targets}

    new = _with_shared_values(table, k)
    new[:, targets] = table.missing[:, targets]  # only where a target is missing is made up
    nominal = [column.is_nominal for column in table.columns]
    blocks = np.array_split(rng.permutation(len(table)), ceil(len(table) / max(BLOCK, 4 * k)))
    for rows in tracked(blocks, "Distilling", " blocks", shown=options.progress):
        group = partial(_groups, k=GROUP * k, people=table.people[rows])
        block = made_up_rows(new[rows], nominal, group, rng)
        has_label = {j: block[:, j] == 0 for j in targets}
        block[:, targets] = np.nan
        block = rules.mended(block)  # now, so that the teacher labels what is released
        for j, label in labellers.items():
            if has_label[j].any():
                block[has_label[j], j] = label(block[has_label[j]][:, features], rows)
        new[rows] = block

    made_up = table.with_values(new)
    labels = made_plausible(made_up.having(Role.TARGET), table.having(Role.TARGET))
    made_up = table.with_values(rules.mended(made_up.with_columns(labels).values))
    return copies.replaced(made_up, copies.lone_copies(made_up.values, table.values))


def _refuse_too_small(table: CodedTable, k: int) -> None:
    if not table.having(Role.TARGET).columns:
        raise InputError("distill needs a target.", "Name one with --target.", code="needs-target")
    if not table.having(Role.QUASI).columns:
        raise InputError(
            "distill predicts the target from the other masked columns, but there is none.",
            "Keep or drop fewer, or choose another masking.",
        )
    if (count := len(np.unique(table.people))) < GROUP * k:
        what = "rows" if table.person is None else "people"
        raise InputError(
            f"k = {k} needs at least {GROUP * k} {what}, but the table has {count}.",
            "Use a smaller k.",
        )


def _with_shared_values(table: CodedTable, k: int) -> Floats:
    """The table with each number and date replaced by a mean of k people's, and then rounded."""
    shared = table.values.copy()
    for x, column in zip(shared.T, table.columns, strict=True):
        if column.kind != Kind.CATEGORY:
            means = neighbour_means(x, k, table.person)
            x[:] = ValidValues.of(x, column, table.person).nearest(means)
    return shared


def _groups(Z: Floats, k: int, people: Indices) -> Indices:
    """MDAV's groups of these scores, merged until each holds k people."""
    space, groups = RowSpace.of_numbers(Z, np.ones(Z.shape[1])), np.empty(len(Z), np.intp)
    for number, rows in enumerate(mdav_steps(Z, k, space.unit)):
        groups[rows] = number
    k = min(k, len(np.unique(people)))  # a block may have fewer people than the table
    return merged(space, groups, Shortfall(k, people, Options()), progress=False)


DISTILL = Masking(
    "distill",
    _distilled,
    replace(GROUP_SIZE, least=2),
    defaults=(5, 10, 20),
    kinds=MIXED,
    takes_gaps=True,
    needs_target=True,
    mends_itself=True,
    caveat="A distilled file is partly synthetic: its rows are made up, and a model of the "
    "original gives their target. It is not k-anonymous and not differentially private. It is good "
    "for that one target, and it can flatter a score that is measured on it.",
)
