"""Private distillation: a wholly made-up table with (ε, δ)-differential privacy for each person.

`private/` has the mechanism. The registry imports this module, so it imports that only when run.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.maskings.private.domain import Domain, read_domain
from maskshap.maskings.traits import MIXED, Masking, Options, Parameter
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Kind, Role, Roles

__all__ = [
    "DELTA",
    "PRIVATE_DISTILL",
    "Domain",
    "PrivateRelease",
    "Promise",
    "private_distill",
    "private_input",
    "read_domain",
    "release_privately",
]

DELTA = 1e-6


@dataclass(frozen=True)
class Promise:
    """With one unit more or less, any outcome's chance grows by a factor e^ε at most, plus δ."""

    epsilon: float
    delta: float
    unit: str  # "person" if a column says whose each row is, and else "row"
    method: str
    cap: int  # the most rows of one person that were read


@dataclass(frozen=True)
class PrivateRelease:
    """A made-up table in random order. All of this may be given to an analyst."""

    table: CodedTable
    guarantee: Promise
    notes: tuple[str, ...]


def private_distill(
    table: Any,
    *,
    epsilon: float,
    delta: float = DELTA,
    target: Any = None,
    person: Any = None,
    domain: Any = None,
    rows: int | None = None,
) -> Any:
    """A made-up table of the same columns, less identifiers, with (ε, δ)-differential privacy.

    A model trained on it explains much as one trained on `table` does. Only the columns' names,
    kinds and roles are taken as public. It takes no seed, and each call spends ε and δ again.

    - `target`: the column to predict. Most of the budget goes to how it depends on the others.
    - `person`: the column that says whose each row is. The guarantee is then for the person.
    - `domain`: public bounds or labels, as in `{"age": (18, 90), "sex": ["F", "M"]}`. What it
      leaves out is learned with noise, which loses rare labels and extremes.
    - `rows`: how many to make; by default, a noisy count of the original's.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"age": range(20, 70), "ill": [*"n" * 25, *"y" * 25]})
    >>> table = pd.concat([table] * 100)
    >>> new = private_distill(table, epsilon=1, target="ill", domain={"age": (18, 90)})
    >>> list(new), bool(new["age"][new["ill"] == "y"].mean() > 50)
    (['age', 'ill'], True)
    """
    from maskshap.table import frames

    roles = Roles(target=checks.listed(target), person=checks.listed(person))
    is_frame = checks.is_frame(table)
    coded = private_input(table, roles, domain) if is_frame else _of_array(table, roles)
    release = release_privately(coded, epsilon=epsilon, delta=delta, domain=domain, rows=rows)
    frame = release.table.to_frame()
    if is_frame:
        return frames.from_pandas(frame, _without_schema(table))
    return frame.to_numpy(float, na_value=np.nan)


def private_input(frame: Any, roles: Roles | None = None, domain: Any = None) -> CodedTable:
    """`CodedTable.of` for a private release: with the domain's kinds and roles, and UTC dates."""
    from maskshap.maskings.private import edges

    return edges.private_input(frame, roles, domain)


def release_privately(
    table: CodedTable,
    *,
    epsilon: float,
    delta: float = DELTA,
    domain: Any = None,
    rows: int | None = None,
    refuse_small: bool = False,
) -> PrivateRelease:
    """Release a table from `private_input`, with OpenDP's noise and accounting.

    With `refuse_small`, a table whose noisy count is too small for a useful file is refused.
    """
    from maskshap.maskings.private.noise import ExactNoise
    from maskshap.maskings.private.release import synthesise

    if any(column.zone and column.dtype.kind == "O" for column in table.columns):
        raise ValueError("The records chose a time zone. Code the table with private_input.")
    made_up = synthesise(
        table,
        ExactNoise(),
        np.random.default_rng(),
        epsilon=epsilon,
        delta=delta,
        domain=domain,
        rows=rows,
        refuse_small=refuse_small,
    )
    unit = "row" if table.person is None else "person"
    guarantee = Promise(float(epsilon), float(delta), unit, PRIVATE_DISTILL.name, made_up.cap)
    return PrivateRelease(made_up.table, guarantee, made_up.notes)


def _seeded_twin(table: CodedTable, epsilon: float, options: Options) -> CodedTable:
    """The same method with numpy's noise, for a study. It carries no guarantee."""
    from maskshap.maskings.private.noise import SeededNoise
    from maskshap.maskings.private.release import synthesise

    rng = checks.generator(options.rng)
    return synthesise(
        table,
        SeededNoise(rng.spawn(1)[0]),
        rng,
        epsilon=epsilon,
        delta=DELTA if options.delta is None else options.delta,
        domain=options.domain,
        rows=options.rows,
    ).table


def _of_array(X: Any, roles: Roles) -> CodedTable:
    """An array's columns as numbers. It may have no rows: that is one person from having one."""
    is_floats = isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype == np.float64
    values = X if is_floats else checks.table(X, "table", allow_nan=True)
    values = np.clip(values, -checks.LARGEST, checks.LARGEST)
    roles = roles.found_in(range(values.shape[1]))
    columns = tuple(
        Column(j, Kind.NUMBER, roles.of(j) or Role.QUASI, values.dtype, 0)
        for j in range(values.shape[1])
    )
    person = None
    if roles.person:
        values = values[~np.isnan(values[:, roles.person]).any(axis=1)]  # as in `private_input`
        person = np.unique(values[:, roles.person], axis=0, return_inverse=True)[1].ravel()
    table = CodedTable(values, columns, person, targets=roles.target)
    return table.having(Role.QUASI, Role.TARGET)


def _without_schema(frame: Any) -> Any:
    """A frame of the same library with no columns, since a dtype may list the records' labels."""
    if checks.is_pandas(frame):
        return frame
    import narwhals as nw

    return nw.from_native(frame, eager_only=True).select([]).to_native()


EPSILON = Parameter(
    "epsilon",
    False,
    0.01,
    lambda _, __: False,
    "Use a smaller epsilon.",
    most=1000,
    step=lambda epsilon: epsilon / 2,
)
PRIVATE_DISTILL = Masking(
    "private-distill",
    _seeded_twin,
    EPSILON,
    defaults=(1, 4),
    kinds=MIXED,
    takes_gaps=True,
    private=True,
    caveat="Every row is made up, and stands for no person. The file keeps each column, the "
    "strongest pairs of columns and how the target depends on the rest; other patterns "
    "may be lost, and error bars from it are too narrow.",
)
