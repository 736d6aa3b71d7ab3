"""Distillation: made-up rows, labelled by a model of the original.

`specs/formulas/distill.md` gives the steps. The registry imports this module, so pandas and sklearn
are imported only when a table is distilled.
"""

from dataclasses import replace
from functools import partial
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import Floats, InputError, Seed, quoted
from maskshap.fast.classes import Indices
from maskshap.fast.mdav import mdav_steps
from maskshap.formulas.extras.made_up_rows import made_up_rows, without_copies
from maskshap.formulas.extras.shared_values import common_labels, neighbour_means
from maskshap.maskings.plausible import made_plausible
from maskshap.maskings.traits import GROUP_SIZE, MIXED, Masking, Options
from maskshap.table import frames
from maskshap.table.column import Column, Kind, Role
from maskshap.table.progress import tracked

BLOCK = 4096  # rows that are made up together
GROUP = 2  # times k rows. Groups of k agree no better, and give members away twice as well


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
    flattering to any score that is measured on them. Row i is made near record i, and keeps its
    index: `release` measures the risk, and shuffles.

    - `k`: each feature's released value stands for k rows or more. A larger k is safer.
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

    from maskshap.table import coding

    if frames.is_frame(table):
        frame = frames.to_pandas(table, "table")
    else:
        frame = pd.DataFrame(checks.table(table, "table", allow_nan=True))
    columns = _described(frame, target, categorical)
    X = coding.encode(frame, columns)
    options = Options(checks.generator(rng), progress=progress, columns=columns)
    new = _distilled(X, k, options, teacher)
    released = coding.decode(new, columns).set_axis(frame.index)
    return frames.from_pandas(released, table) if frames.is_frame(table) else released.to_numpy()


def _described(frame: Any, target: Any, categorical: Any) -> tuple[Column, ...]:
    from maskshap.table.column import Roles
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
    return tuple(columns)


def _distilled(X: Floats, k: int, options: Options, teacher: Any = None) -> Floats:
    """The coded table distilled. With several targets, each is taught from the features alone."""
    from maskshap.maskings.teacher import Lesson

    k, rng = checks.whole(k, "k", least=2), checks.generator(options.rng)
    features = [j for j in range(len(options.columns)) if j not in options.targets]
    _refuse_too_small(len(X), k, options, features)
    blocks = np.array_split(rng.permutation(len(X)), ceil(len(X) / max(BLOCK, 4 * k)))
    bar = partial(tracked, unit=" blocks", shown=options.progress)

    new = np.isnan(X).astype(float)  # of a target, only where it has gaps is made up
    for j in features:
        new[:, j] = _shared(X[:, j], k, options.columns[j])
    lesson = Lesson(X[:, features], tuple(options.columns[j] for j in features), k, teacher)
    labellers = {j: lesson.labeller(X[:, j], options.columns[j], rng) for j in options.targets}

    nominal = [column.is_nominal for column in options.columns]
    for rows in bar(blocks, "Distilling"):
        block = made_up_rows(new[rows], nominal, partial(_groups, k=GROUP * k), rng)
        for j, label in labellers.items():
            has_label = block[:, j] == 0
            block[:, j] = np.nan
            if has_label.any():
                block[has_label, j] = label(block[has_label][:, features], rows)
        new[rows] = block
    for j in options.targets:
        new[:, j] = made_plausible(new[:, j], X[:, j], options.columns[j])

    is_copy = _lone_copies(new, X)
    for rows in bar([rows for rows in blocks if is_copy[rows].any()], "Replacing copies"):
        new[rows] = without_copies(new[rows], nominal, np.flatnonzero(is_copy[rows]))
    return new


def _refuse_too_small(rows: int, k: int, options: Options, features: list[int]) -> None:
    if not options.targets:
        raise InputError("distill needs a target.", "Name one with --target.", code="needs-target")
    if not features:
        raise InputError(
            "distill predicts the target from the other masked columns, but there is none.",
            "Keep or drop fewer, or choose another masking.",
        )
    if rows < 2 * k:
        raise InputError(
            f"k = {k} needs at least {2 * k} rows, but the table has {rows}.", "Use a smaller k."
        )


def _shared(x: Floats, k: int, column: Column) -> Floats:
    """Values that stand for k rows each. Rounded now, so the teacher labels what is released."""
    if column.is_nominal:
        return common_labels(x, k)
    return made_plausible(neighbour_means(x, k), x, column)


def _groups(Z: Floats, k: int) -> Indices:
    groups = np.empty(len(Z), np.intp)
    for number, rows in enumerate(mdav_steps(Z, k, np.ones(Z.shape[1]))):
        groups[rows] = number
    return groups


def _lone_copies(new: Floats, X: Floats) -> NDArray[np.bool_]:
    """Which new rows happen to equal a record, and no other new row."""
    import pandas as pd

    made_up, records = (
        # −0 equals 0, and one NaN another, but their bytes differ.
        pd.util.hash_pandas_object(pd.DataFrame(table + 0.0).fillna(np.inf), index=False)
        for table in (new, X)
    )
    return (made_up.isin(records) & ~made_up.duplicated(keep=False)).to_numpy()


DISTILL = Masking(
    "distill",
    _distilled,
    replace(GROUP_SIZE, least=2),
    defaults=(5, 10, 20),
    kinds=MIXED,
    takes_gaps=True,
    needs_target=True,
    replaces_copies=True,
    caveat="A distilled file is partly synthetic: its rows are made up, and a model of the "
    "original gives their target. A row may combine values that no real person has. The file is "
    "not k-anonymous and not differentially private: whoever knows an outlier's record may tell "
    "that it was in the table. It is good for that one target, and it flatters any score that is "
    "measured on it. With --k 5, a study advises a k-anonymous masking instead.",
)
