"""Private mechanisms, right and wrong. Each is right but for the one fault in its name."""

import numpy as np

rng = np.random.default_rng(0)  # each test replaces it, so that its runs repeat
GRID = 64  # steps from 0 to 1


def noise(scale, size=None):
    """Discrete Laplace noise: whole numbers, with chances in proportion to exp(−|k| / scale)."""
    stop = -np.expm1(-1 / scale)
    return rng.geometric(stop, size) - rng.geometric(stop, size)


def clean(data):
    return np.fmin(np.fmax(data, 0), 1)  # fmax turns NaN into 0


def steps(values):
    return np.round(values * GRID).sum(axis=0)


def bins(values, count=4):
    return np.bincount(np.minimum(values * count, count - 1).astype(int), minlength=count)


def rows_from(counts):
    """A column with as many rows in each bin as its noisy count says, and 30 in all."""
    shares = np.cumsum(np.maximum(counts, 0) + 1e-9)
    chosen = np.searchsorted(shares / shares[-1], (np.arange(30) + 0.5) / 30)
    return (chosen + 0.5) / len(counts)


# Right.


def count(data, epsilon, delta):
    return len(data) + noise(1 / epsilon)


def rounded_laplace_count(data, epsilon, delta):
    return round(len(data) + rng.laplace(scale=1 / epsilon))


def total(data, epsilon, delta):
    return (steps(clean(data[:, 0])) + noise(GRID / epsilon)) / GRID


def mean(data, epsilon, delta):
    return total(data, epsilon / 2, 0) / max(count(data, epsilon / 2, 0), 1)


def totals(data, epsilon, delta):
    d = data.shape[1]
    return (steps(clean(data)) + noise(d * GRID / epsilon, d)) / GRID


def histogram(data, epsilon, delta):
    return bins(clean(data[:, 0])) + noise(1 / epsilon, 4)


def gaussian_count(data, epsilon, delta):
    return round(len(data) + rng.normal(scale=np.sqrt(2 * np.log(1.25 / delta)) / epsilon))


def common_labels(data, epsilon, delta):
    """The labels whose noisy count passes a threshold: private only thanks to δ."""
    labels, counts = np.unique(clean(data[:, 0]), return_counts=True)
    return labels[counts + noise(1 / epsilon, len(labels)) > 1 + np.log(1 / delta) / epsilon]


def refusal_by_noisy_count(data, epsilon, delta):
    if (rows := count(data, epsilon, delta)) < 10:
        raise ValueError("too few rows")
    return rows


def mean_of_known_count(data, epsilon, delta):
    """Right where neighbours differ by a replaced row."""
    return total(data, epsilon, delta) / len(data)


def synthetic(data, epsilon, delta):
    scale = data.shape[1] / epsilon
    return np.column_stack([rows_from(bins(c) + noise(scale, 4)) for c in clean(data).T])


def noisy_cells(data, epsilon, delta):
    """Right where neighbours differ by a replaced row."""
    return np.round(clean(data)) + noise(data.shape[1] / epsilon, data.shape)


# Wrong.


def half_sensitivity(data, epsilon, delta):
    return total(data, 2 * epsilon, delta)


def bounds_from_data(data, epsilon, delta):
    column = clean(data[:, 0])
    width = max(np.ptp(column), 1 / GRID)
    return (steps(column - column.min()) + noise(width * GRID / epsilon)) / GRID


def bins_from_data(data, epsilon, delta):
    return np.histogram(clean(data[:, 0]), 4)[0] + noise(1 / epsilon, 4)


def labels_from_data(data, epsilon, delta):
    counts = np.unique(clean(data[:, 0]), return_counts=True)[1]
    return counts + noise(1 / epsilon, len(counts))


def exact_count(data, epsilon, delta):
    return [total(data, epsilon, delta), len(data)]


def budget_per_column(data, epsilon, delta):
    return totals(data, epsilon * data.shape[1], delta)


def fixed_seed(data, epsilon, delta):
    return len(data) + np.random.default_rng(1).integers(1, 9)


def textbook_laplace(data, epsilon, delta):
    return len(data) + rng.laplace(scale=1 / epsilon)


def whole_noise_on_fractions(data, epsilon, delta):
    return clean(data[:, 0]).sum() + noise(2 / epsilon)


def unclipped(data, epsilon, delta):
    return (steps(np.nan_to_num(data[:, 0])) + noise(GRID / epsilon)) / GRID


def gap_shows(data, epsilon, delta):
    return (steps(np.clip(data[:, 0], 0, 1)) + noise(GRID / epsilon)) / GRID


def gap_raises(data, epsilon, delta):
    if np.isnan(data).any():
        raise ValueError("no NaN, please")
    return count(data, epsilon, delta)


def refusal_by_exact_count(data, epsilon, delta):
    if len(data) < 10:
        raise ValueError("too few rows")
    return count(data, epsilon, delta)


def one_entry_exact(data, epsilon, delta):
    return [count(data, epsilon, delta), np.median(clean(data[:, 0]))]


def constant_as_it_is(data, epsilon, delta):
    column = clean(data[:, 0])
    return column[0] if np.ptp(column) == 0 else 0.5 + count(data, epsilon, delta)


def shared_noise(data, epsilon, delta):
    return (steps(clean(data)) + noise(data.shape[1] * GRID / epsilon)) / GRID


def table_of_exact_length(data, epsilon, delta):
    return np.resize(synthetic(data, epsilon, delta), data.shape)


def table_within_own_bounds(data, epsilon, delta):
    low, high = clean(data).min(axis=0), clean(data).max(axis=0)
    return low + (high - low) * synthetic(data, epsilon, delta)


def table_of_own_labels(data, epsilon, delta):
    columns = []
    for column in clean(data).T:
        labels, counts = np.unique(column, return_counts=True)
        places = rows_from(counts + noise(data.shape[1] / epsilon, len(labels))) * len(labels)
        columns.append(labels[places.astype(int)])
    return np.column_stack(columns)


def table_per_column(data, epsilon, delta):
    return synthetic(data, epsilon * data.shape[1], delta)


def table_with_fixed_seed(data, epsilon, delta):
    draws = np.random.default_rng(1).laplace(scale=3 / epsilon, size=4)
    return np.column_stack([rows_from(bins(c, 4) + draws) for c in clean(data).T])


def cells_per_column(data, epsilon, delta):
    return noisy_cells(data, epsilon * data.shape[1], delta)


def cells_with_float_noise(data, epsilon, delta):
    return clean(data) + rng.laplace(scale=data.shape[1] / epsilon, size=data.shape)
