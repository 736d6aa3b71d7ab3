"""The order of the rows: whether it is the original's, and what it gives away."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum

import numpy as np

from maskshap.checks import Floats
from maskshap.formulas.extras.attackers import quantiles
from maskshap.formulas.extras.row_order import rolling_error
from maskshap.formulas.zscores import z_units
from maskshap.risk.compared import Compared, Comparison
from maskshap.risk.results import Finding
from maskshap.table.column import Role
from maskshap.table.released import VALUE

IN_ORDER = 0.8  # the least share of the expected correlation that rows in order show
CLEAR = 4.0  # standard errors; chance goes past them once in 16,000 columns
GIVEN_AWAY = 0.5  # of the error that the masked value leaves
WINDOWS = (5, 15, 45, 135, 405)  # rows in a rolling mean


class Order(Enum):
    CONFIRMED = "confirmed"
    UNCONFIRMED = "unconfirmed"  # too few rows, or too much noise, to tell
    OTHER = "other"


def with_order_tested(tables: Comparison) -> Comparison:
    """The comparison, with `paired` set by whether the rows look like the records in order."""
    # A target with the original's values was released as it is, or else it was swapped.
    masked = [
        column
        for column in tables.counted
        if not (column.name in tables.roles.target and column.has_original_values)
    ]
    names = [column.name for column in masked]
    found = _order_of(masked, [column for column in tables.columns if column.name not in names])
    return replace(tables, paired=found != Order.OTHER, order_in_doubt=found == Order.UNCONFIRMED)


def _order_of(counted: Sequence[Compared], others: Sequence[Compared]) -> Order:
    """Whether row i is record i. `others` are the kept and sensitive columns."""
    columns = [column for column in (*counted, *others) if column.is_comparable]
    if any(len(column.before) != len(column.after) for column in (*counted, *others)):
        return Order.OTHER
    unmasked = [*others, *(column for column in counted if column.nominal)]
    if any(c.is_comparable and c.is_changed and c.has_original_values for c in unmasked):
        return Order.OTHER
    if not all(map(_covers_its_records, columns)):
        return Order.OTHER
    changed = [c for c in counted if c.is_comparable and c.is_changed and c.varies]
    numbers = [column for column in changed if not column.nominal]
    if numbers and _seems_shuffled(*_tables(numbers)):
        return Order.OTHER
    scores = [_agreement(column) for column in columns]
    together = sum(scores) / np.sqrt(max(len(scores), 1))
    if max([together, *map(abs, scores)]) > CLEAR:
        return Order.CONFIRMED
    # Loud noise leaves no trace of the order, but it does keep the means. A rescaling does not.
    if len(numbers) < len(changed) or any(map(_mean_has_moved, numbers)):
        return Order.OTHER
    return Order.UNCONFIRMED


def _covers_its_records(column: Compared) -> bool:
    if column.spans is None:
        return True
    low, high = column.spans[column.marks != VALUE].T
    x = column.before[column.marks != VALUE]
    slack = 1.0 + 0.005 * np.abs(x)  # 39.5 is in "30-39", and R's cut prints three digits
    return not ((x < low - slack) | (x > high + slack)).any()


def _tables(columns: Sequence[Compared]) -> tuple[Floats, Floats]:
    X = np.column_stack([column.filled(column.before) for column in columns])
    return X, np.column_stack([column.filled(column.after) for column in columns])


def _agreement(column: Compared) -> float:
    """By how many standard errors the rows are more like their records than in a random order."""
    x, y = column.filled(column.before), column.filled(column.after)
    if not column.nominal:
        return float(_rank_correlations(x[:, None], y[:, None])[0] * np.sqrt(len(x)))
    count = int(max(x.max(), y.max())) + 2
    a, b = (np.bincount(codes.astype(np.intp) + 1, minlength=count) / len(x) for codes in (x, y))
    chance = a @ b
    variance = chance + chance**2 - (a * b * (a + b)).sum()  # Cohen's kappa, with no agreement
    return float(((x == y).mean() - chance) / np.sqrt(max(variance, 1 / len(x)) / len(x)))


def _mean_has_moved(column: Compared) -> bool:
    x, y = column.filled(column.before), column.filled(column.after)
    return bool(abs(y.mean() - x.mean()) > CLEAR * y.std() / np.sqrt(len(y)))


def _z_scores(X: Floats) -> Floats:
    return np.asarray((X - X.mean(axis=0)) / z_units(X))


def _correlations(X: Floats, Y: Floats) -> Floats:
    """Of each column with its counterpart; 0 if either is constant."""
    return np.asarray((_z_scores(X) * _z_scores(Y)).mean(axis=0))


def _rank_correlations(X: Floats, Y: Floats) -> Floats:
    A, B = (np.column_stack([quantiles(x, x) for x in table.T]) for table in (X, Y))
    return _correlations(A, B)


def _seems_shuffled(X: Floats, Y: Floats) -> bool:
    """Whether the columns are clearly less correlated than rows in order would make them.

    Noise adds variance and averaging removes it. Either way a column's correlation with its
    original is the smaller standard deviation over the larger. Shuffling leaves none. SVD and
    NMF break that rule, but their rows follow from the original's almost linearly.
    """
    varies = (np.ptp(X, axis=0) > 0) & (np.ptp(Y, axis=0) > 0)
    if not varies.any() or _share_explained(X, Y[:, varies]) >= IN_ORDER**2:
        return False
    X, Y = X[:, varies], Y[:, varies]
    expected = np.minimum(z_units(X), z_units(Y)) / np.maximum(z_units(X), z_units(Y))
    # Rank swapping keeps the order of a skewed column far better than its values.
    found = np.maximum(np.abs(_correlations(X, Y)), np.abs(_rank_correlations(X, Y)))
    error = np.sqrt((expected**2 * (1 - expected**2)).sum() / len(X))
    return bool(found @ expected < IN_ORDER * expected @ expected - 3 * error)


def _share_explained(X: Floats, Y: Floats) -> float:
    """The adjusted R² of Y's z-scores on X's, or 0 with too few rows to tell."""
    rows, columns = X.shape
    if rows < 2 * (columns + 1):
        return 0.0
    A, B = _z_scores(X), _z_scores(Y)
    residuals = B - A @ np.linalg.lstsq(A, B)[0]
    return float(1 - (residuals**2).mean() * (rows - 1) / (rows - columns - 1))


def leaks(tables: Comparison) -> Iterator[Finding]:
    """The columns that a row's place gives away, where rows are in the original's order."""
    for column in tables.counted:
        if not (column.is_changed or column.is_recoded):
            continue
        errors = _smoothing(column)
        if errors or _is_sorted(column.before, nominal=column.nominal):
            sentence = f'the order of the rows gives "{column.name}" away'
            if errors:
                smoothed, plain = errors
                sentence += f" (a rolling mean is off by {smoothed:.3g}, the row by {plain:.3g})"
            yield Finding("order", sentence)
    released = [column.name for column in tables.columns]
    for source, x in zip(tables.original.columns, tables.original.values.T, strict=True):
        is_withheld = source.name not in released and source.role not in (
            Role.IDENTIFIER,
            Role.PERSON,
        )
        if is_withheld and _is_sorted(x, nominal=source.is_nominal):
            yield Finding(
                "order-withheld", f'the rows are sorted by "{source.name}", which is left out'
            )


def _is_sorted(values: Floats, *, nominal: bool) -> bool:
    """Whether the original's values are in order, or its labels in runs, beyond chance."""
    x = values[~np.isnan(values)]
    steps = np.diff(x)
    if not steps.any():
        return False
    if nominal:
        labels = len(np.unique(x))
        if labels > len(x) / 2 or np.count_nonzero(steps) >= labels:  # a label has several runs
            return False
        x = np.append(0, np.cumsum(steps != 0)).astype(float)
    elif (steps < 0).any() and (steps > 0).any():
        return False
    places = np.arange(len(x), dtype=float)
    return bool(abs(_rank_correlations(x[:, None], places[:, None])[0]) * np.sqrt(len(x)) > CLEAR)


def _smoothing(column: Compared) -> tuple[float, float] | None:
    """The error of the best rolling mean and that of the masked value, if the first is far less."""
    if column.nominal or not column.is_comparable:
        return None
    x, y = column.filled(column.before), column.filled(column.after)
    # No rolling mean can halve the error unless neighbouring records are much alike.
    if len(x) < 4 * WINDOWS[0] or np.diff(x).var() >= x.var():
        return None
    smoothed = min(rolling_error(x, y, width) for width in WINDOWS if width <= len(x) / 4)
    if smoothed >= GIVEN_AWAY * rolling_error(x, y, 1):
        return None
    return smoothed, float(np.sqrt(((y - x) ** 2).mean()))


def trends(columns: Sequence[Compared]) -> list[Compared]:
    """Masked numbers that rise or fall with the row, in a file sorted by none of its columns."""
    numbers = [c for c in columns if not c.nominal and c.is_comparable and c.varies]
    runs = [np.count_nonzero(np.diff(column.cells)) for column in columns if column.nominal]
    labels = [column.cells.max() for column in columns if column.nominal]
    if any(0 < a == b < len(columns[0].cells) / 2 for a, b in zip(runs, labels, strict=True)):
        return []
    found = []
    for column in numbers:
        y = column.filled(column.after)
        if (np.diff(y) >= 0).all() or (np.diff(y) <= 0).all():
            return []
        places = np.arange(len(y), dtype=float)
        strength = abs(_rank_correlations(y[:, None], places[:, None])[0])
        if strength > max(GIVEN_AWAY, CLEAR / np.sqrt(len(y))):
            found.append(column)
    return found
