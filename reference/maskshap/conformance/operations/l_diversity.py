"""Distinct l-diversity: the fewest sensitive values in a class."""

import numpy as np

from maskshap.conformance.law import Book, Case, require_between, require_close
from maskshap.conformance.operation import Operation, a_number
from maskshap.conformance.shared.columns import classes
from maskshap.conformance.shared.releases import (
    hard_sensitive_releases,
    one_class,
    sensitive_releases,
    values_by_class,
)

LAWS = Book()
law = LAWS.law


@law("l-diversity.count")
def fewest_values(case: Case, count: float) -> None:
    """It is the fewest different sensitive values among the rows of any one class."""
    fewest = min(len(np.unique(values)) for values in values_by_class(case))
    require_close("The count", count, fewest, 0)


@law("l-diversity.bounds")
def diversity_bounds(case: Case, count: float) -> None:
    """It lies between 1 and the size of the smallest class."""
    require_between("The count", count, 1, np.bincount(classes(case.masked)).min(), 0)


@law("l-diversity.one-class", also=one_class)
def diversity_of_all(case: Case, _: float, count: float) -> None:
    """If all rows are alike, it is the number of different sensitive values."""
    require_close("The second answer", count, len(np.unique(case.sensitive)), 0)


OPERATION = Operation(
    name="l_diversity",
    inputs=("masked", "sensitive"),
    output=a_number(lambda case, _: 0),
    page="l-diversity",
    formula="extras.diversity",
    own_laws=LAWS,
    seeded=sensitive_releases,
    hard=hard_sensitive_releases(),
    labelled=(("masked",), ("sensitive",)),
)
