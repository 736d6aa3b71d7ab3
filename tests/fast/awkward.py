"""Tables that break a careless fast method, large enough for its screen to matter."""

import numpy as np
from hypothesis import strategies as st


def with_outliers(X, rng, size, count=1):
    X[rng.integers(len(X), size=count)] = size * rng.normal(size=(count, X.shape[1]))
    return X


KINDS = {
    "normal": lambda X, rng: X,
    "ties": lambda X, rng: X.round(),
    "tenths": lambda X, rng: (2 * X).round() / 10,
    "near ties": lambda X, rng: X.round() + 10.0 ** rng.integers(-16, -5) * X,
    "binary": lambda X, rng: (X > 0) * 1.0,
    "mirrored": lambda X, rng: np.vstack([X[: len(X) // 2], -X[: (len(X) + 1) // 2]]),
    "duplicates": lambda X, rng: X[rng.integers(len(X) // 20 + 1, size=len(X))],
    "half zeros": lambda X, rng: X * (rng.random((len(X), 1)) < 0.5),
    "outlier": lambda X, rng: with_outliers(X, rng, 1e9),
    "huge outliers": lambda X, rng: with_outliers(X, rng, 1e100, count=3),
    "offset": lambda X, rng: X + 1e9,
    "two clusters": lambda X, rng: X + 10.0 ** rng.integers(2, 10) * (X[:, :1] > 0),
    "wide scales": lambda X, rng: X * np.logspace(-8, 8, X.shape[1]),
    "heavy tails": lambda X, rng: np.exp(8 * X),
    "tiny": lambda X, rng: X * 10.0 ** rng.integers(-170, -150),
    "constant columns": lambda X, rng: np.where(rng.random(X.shape[1]) < 0.5, 0.1, X),
}


@st.composite
def tables(draw, kind, most=400):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = rng.integers(1, draw(st.sampled_from([most, most, 12])) + 1)
    return KINDS[kind](rng.normal(size=(rows, rng.choice([1, 2, 3, 5, 13]))), rng)
