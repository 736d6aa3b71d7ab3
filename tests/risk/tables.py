"""Made-up patients, and maskings written with numpy and pandas alone."""

import numpy as np
import pandas as pd

MEASURES = ["age", "bmi", "pulse", "glucose", "insulin", "pressure", "skin", "waist"]
MEANS = np.array([50, 27, 70, 120, 800, 80, 2, 95])
SPREADS = np.array([18, 5, 10, 30, 150, 12, 0.4, 14])


def patients(rows=300, columns=8, seed=0):
    """Measurements in unlike units, which share one common factor."""
    rng = np.random.default_rng(seed)
    z = 0.5 * rng.normal(size=(rows, 1)) + np.sqrt(0.75) * rng.normal(size=(rows, 8))
    return pd.DataFrame(MEANS + SPREADS * z, columns=MEASURES).iloc[:, :columns]


def diagnoses(rows=300, seed=0):
    """A secret that depends on nothing."""
    return np.random.default_rng([seed, 2]).choice(["flu", "gout", "mumps"], rows)


def noisy(table, sd):
    """With noise of this many standard deviations, which may be a number for each column."""
    noise = np.random.default_rng(1).normal(size=table.shape)
    return table + noise * table.std().to_numpy() * sd


def standardised(table):
    return (table - table.mean()) / table.std()


def shuffled(table):
    return table.sample(frac=1, random_state=0).reset_index(drop=True)


def grouped(table, k):
    """Each k neighbours in the first column get their mean."""
    groups = (table.iloc[:, 0].rank(method="first") - 1) // k
    return table.groupby(groups).transform("mean")


def found_by_nearest(table, masked):
    """For each record, whether the nearest row in z-scores is its own."""
    X, Y = (np.asarray(part / table.std()) for part in (table, masked))
    return ((X[:, None] - Y) ** 2).sum(axis=2).argmin(axis=1) == np.arange(len(X))
