"""What decides a tie in MDAV, on tables long enough to upset a sort that is not stable."""

import numpy as np
from hypothesis import strategies as st

from maskshap.conformance.law import Level, require
from maskshap.fast import mdav as fast
from maskshap.formulas import mdav as literal
from maskshap.formulas.zscores import z_units
from tests.laws.strategies import generators
from tests.laws.subject import Subject


def by_steps(steps):
    return lambda data, k: [sorted(group.tolist()) for group in steps(data, k, z_units(data))]


whole_numbers = generators.map(lambda rng: rng.integers(0, 4, (60, 3)).astype(float))
tied = Subject(
    st.fixed_dictionaries({"data": whole_numbers, "k": st.integers(2, 4)}),
    {"literal": by_steps(literal.mdav_steps), "fast": by_steps(fast.mdav_steps)},
    examples=15,
)


@tied.law("mdav.equal-rows", Level.CONVENTION)
def equal_rows_go_in_order(case, groups):
    """Of two equal rows, the first never joins a later group than the second."""
    order = np.concatenate(groups)
    equal = (case.data[order, None] == case.data[order]).all(axis=2)
    require(not np.triu(equal & (order[:, None] > order)).any(), "Out of order.", got=groups)


def shifted(case):
    return [case.but(data=case.data + np.array([2.0**51, -(2.0**51), 0]))]


@tied.law("mdav.exact-offset", Level.CONVENTION, also=shifted)
def exact_offset(case, groups, far):
    """Adding ±2⁵¹ to a column of small whole numbers changes no group, ties or not."""
    require(far == groups, "Other groups.", groups, far)
