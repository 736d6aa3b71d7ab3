"""Information loss: the share of the variance that a masking changes, in percent."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Book, Case, Inputs, require_close
from maskshap.conformance.operation import Operation, a_number
from maskshap.conformance.shared.columns import (
    centred,
    factors,
    some_column_varies,
    spread,
    units,
    varies,
)
from maskshap.conformance.special import (
    InputsFrom,
    drawn,
    small_counts,
    special_kinds,
    table,
    untied,
)
from maskshap.formulas.arrays import Table

LAWS = Book()
law = LAWS.law


def unmasked(case: Case) -> list[Case]:
    return [case.but(masked=case.data)]


def loss_tolerance(case: Case, loss: float) -> float:
    """Far from 0, the rounding of a z-score counts too."""
    blur = case.precision.rounding * (np.abs(case.data) / units(case.data)).max()
    return float((case.precision.accuracy + blur) * (abs(loss) + 1))


def only_means(case: Case) -> list[Case]:
    return [case.but(data=centred(case.data), masked=np.zeros_like(case.data))]


def in_other_units(case: Case) -> list[Case]:
    return [case.but(data=case.data * factors(case), masked=case.masked * factors(case))]


@law("information-loss.identity", also=unmasked)
def loss_identity(case: Case, _: float, same: float) -> None:
    """A table that comes back unchanged loses 0."""
    require_close("The second answer", same, 0, case.precision.accuracy)


@law("information-loss.only-means", where=some_column_varies, also=only_means)
def loss_of_all(case: Case, _: float, everything: float) -> None:
    """A table of which only the column means are left loses 100."""
    require_close("The second answer", everything, 100, 100 * case.precision.accuracy)


@law("information-loss.columns", where=some_column_varies)
def loss_by_column(case: Case, loss: float) -> None:
    """The loss is 100 times the mean, over the columns that vary, of SSE/SST."""
    X, masked = (table[:, varies(case.data)] for table in (case.data, case.masked))
    expected = 100 * np.mean(((X - masked) ** 2).sum(axis=0) / (centred(X) ** 2).sum(axis=0))
    require_close("The loss", loss, expected, loss_tolerance(case, expected))


@law("information-loss.units", also=in_other_units)
def loss_units(case: Case, loss: float, rescaled: float) -> None:
    """The unit of a column does not matter."""
    require_close("The second answer", rescaled, loss, 2 * loss_tolerance(case, loss))


def noisy(rng: Generator, X: Table, strength: float) -> Table:
    return np.asarray(X + strength * spread(X) * rng.normal(size=X.shape))


def in_runs(X: Table, k: int) -> Table:
    """Runs of k rows along the first column, each replaced by its mean."""
    masked = np.empty(X.shape)
    for rows in np.array_split(X[:, 0].argsort(), len(X) // k):
        masked[rows] = X[rows].mean(axis=0)
    return masked


def seeded_maskings(rng: Generator) -> Iterator[Inputs]:
    """Light noise, heavy noise and groups, and then a table with a constant column."""
    for rows, columns in [(2, 1), (6, 1), (9, 2), (14, 3), (40, 4)]:
        X = table(rng, rows, columns)
        for masked in (noisy(rng, X, 0.3), noisy(rng, X, 1), in_runs(X, min(rows, 3))):
            yield {"data": X, "masked": masked.round(3)}
    X = np.column_stack([table(rng, 12, 2), np.full(12, 0.1)])
    yield {"data": X, "masked": in_runs(X, 2).round(3)}


def with_noise(strength: float) -> InputsFrom:
    return lambda rng, X: {"data": X, "masked": noisy(rng, X, strength)}


def with_noise_in_the_same_kind(rng: Generator, X: Table) -> Inputs:
    """Whole numbers stay whole, as code may look at both tables to choose its branch."""
    masked = noisy(rng, X, 0.4)
    whole = (X % 1 == 0).all(axis=0)
    masked[:, whole] = np.clip(masked, X.min(axis=0), X.max(axis=0))[:, whole].round() + 0.0
    return {"data": X, "masked": masked}


# The strengths are such that some of an attacker's guesses are right, but not all.
HARD_MASKINGS = {
    **special_kinds(with_noise_in_the_same_kind, rows=40, columns=3),
    "ties-257": drawn(lambda rng, X: {"data": X, "masked": in_runs(X, 4)}, small_counts, 257, 3),
    "columns-65": drawn(with_noise(2), table, 40, 65),
    "rows-2049": drawn(with_noise(0.02), untied, 2049, 2),
}

OPERATION = Operation(
    name="information_loss",
    inputs=("data", "masked"),
    output=a_number(loss_tolerance),
    page="information-loss",
    formula="information_loss",
    own_laws=LAWS,
    seeded=seeded_maskings,
    hard=HARD_MASKINGS,
)
