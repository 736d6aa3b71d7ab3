"""Tables of numbers and categories, coded as the formulas take them, and as frames."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from maskshap.formulas.extras.mixed import Scale
from tests.laws.strategies import generators, vectors

MOST_LABELS = 40


@st.composite
def mixed_tables(draw, rows, kinds=("smooth", "tied", "skewed", "constant")):
    """At least one column is a category. Labels are few or many, and some are rare."""
    rng = draw(generators)
    first = draw(st.sampled_from([Scale.NOMINAL, Scale.ORDINAL]))
    scales = rng.permutation([first, *draw(st.lists(st.sampled_from(Scale), max_size=4))])

    def column(scale):
        if scale == Scale.NUMERIC:
            return draw(vectors(rows, kinds))
        m = draw(st.sampled_from([3, 2, 6, MOST_LABELS, 1]))
        return rng.choice(m, rows, p=rng.dirichlet(np.ones(m))).astype(float)

    return {"data": np.column_stack([column(scale) for scale in scales]), "scales": scales}


@st.composite
def mixed_groupings(draw):
    k = draw(st.integers(1, 5))
    return draw(mixed_tables(draw(st.integers(1, 6)) * k + draw(st.integers(0, k - 1)))) | {"k": k}


def as_frame(data, scales):
    def column(x, scale):
        if scale == Scale.NUMERIC:
            return x
        labels = [f"label {number}" for number in range(max(MOST_LABELS, int(x.max()) + 1))]
        return pd.Categorical.from_codes(x.astype(int), labels, ordered=scale == Scale.ORDINAL)

    return pd.DataFrame({f"c{j}": column(data[:, j], scale) for j, scale in enumerate(scales)})


def as_table(frame):
    columns = [
        cells.cat.codes if cells.dtype == "category" else cells for _, cells in frame.items()
    ]
    return np.column_stack(columns).astype(float)


def through_frames(masking):
    """A public masking by groups, as a function of the coded table."""
    return lambda data, scales, k: as_table(masking(as_frame(data, scales), k))
