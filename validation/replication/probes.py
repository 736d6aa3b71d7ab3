"""Small experiments that test why a claim fails. No verdict rests on them."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score

import maskshap
from validation.datasets import Dataset
from validation.replication import paper_2022, paper_2024
from validation.replication.runs import SEEDS
from validation.replication.treatments import Grid, Setting

MODERATE: Grid = {"mdav": [5], "mondrian": [5], "gaussian": [0.5]}


def collinearity(found: dict[str, Dataset]) -> pd.DataFrame:
    """Linear regression's rank correlation, on the features as they are and once decorrelated."""
    rows = []
    for data in (found[name] for name in ("Tarragona", "Diabetes", "Iris")):
        z, correlation = (data.X - data.X.mean()) / data.X.std(), data.X.corr().to_numpy()
        variances, axes = np.linalg.eigh(correlation)
        # Of all uncorrelated versions of the features, this one lies nearest to them.
        white = Dataset(data.name, z @ (axes / np.sqrt(variances)) @ axes.T, data.Y)
        rows.append(
            {
                "data": data.name,
                "largest variance inflation": np.linalg.inv(correlation).diagonal().max(),
                "ρ": _moderately_masked(data),
                "ρ, decorrelated": _moderately_masked(white),
            }
        )
    return pd.DataFrame(rows)


def _moderately_masked(data: Dataset) -> float:
    runs = pd.DataFrame(
        run
        for seed in range(SEEDS["full"])
        for run in paper_2022.run(data, "sound", seed, MODERATE)
    )
    return float(runs.query("model == 'linear' and parameter > 0")["mean_spearman"].mean())


def fit_after_pca(data: Dataset, k: int) -> float:
    """The R² of least squares on its own rows, after PCA of features and target together."""
    masked = maskshap.pca(np.hstack([data.X, data.Y]), k)
    X, y = masked[:, :-1], masked[:, -1]
    return float(LinearRegression().fit(X, y).score(X, y))


def unmasked_auc(data: Dataset) -> float:
    """The area under the unmasked forest's ROC curve, over targets and seeds. Chance is 0.5."""
    areas = []
    for seed in range(SEEDS["full"]):
        released = paper_2024.release(data, "sound", Setting("none"), seed)
        forest, _ = paper_2024.explained(data, released)
        areas.append(roc_auc_score(released.Y_test, forest.predict(released.X_test)))
    return float(np.mean(areas))


def leaked_share(data: Dataset, k: int) -> float:
    """The share of test rows with a copy among the training rows, if MDAV precedes the split."""
    released = paper_2024.release(data, "printed", Setting("mdav", k), 0)
    seen = set(map(tuple, released.training.X))
    return float(np.mean([tuple(row) in seen for row in released.X_test]))
