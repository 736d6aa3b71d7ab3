"""Drawing a share of a table's rows: the sample that is studied, or a repeat's test rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maskshap.study.targets import Target


def drawn(
    table: pd.DataFrame,
    share: float,
    target: Target,
    person: Sequence[str],
    rng: np.random.Generator,
) -> NDArray[np.intp]:
    """The places of the drawn rows, in random order.

    A person's rows are drawn together, or else a test row would be no outsider. Without persons,
    each class keeps its share.
    """
    order = rng.permutation(len(table))
    if person:
        people = table.groupby(list(person), dropna=False, observed=True).ngroup().to_numpy()
        everyone = rng.permutation(people.max() + 1)
        return order[np.isin(people[order], everyone[: max(1, round(share * len(everyone)))])]
    strata = target.values(table)[order] if target.classes else np.zeros(len(order))
    chosen = np.zeros(len(order), dtype=bool)
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        chosen[members[: round(share * len(members))]] = True
    return order[chosen]
