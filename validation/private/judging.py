"""How well a released table stands in for the training rows: explanations, scores and counts."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import log_loss, r2_score, roc_auc_score

import maskshap
from maskshap.checks import Floats

MODELS = ("LightGBM", "forest")
EXPLAINED = 400  # test rows
BINS = 10  # of a number, in a two-way table


@dataclass(frozen=True)
class Fit:
    values: Floats  # Shapley values: test rows × columns
    score: float  # AUC, or R²
    log_loss: float  # NaN for a numeric target


@dataclass(frozen=True, eq=False)
class Judge:
    """One split. The target is the last column, and holds two classes or a number."""

    training: pd.DataFrame
    test: pd.DataFrame

    @property
    def has_classes(self) -> bool:
        return bool(self.training.iloc[:, -1].dtype.kind == "O")

    def inputs(self, frame: pd.DataFrame) -> tuple[Floats, Floats]:
        """Numbers as they are and an indicator for each label; and which column each is of."""
        parts = [
            np.column_stack(
                [frame[name].isin([label]) for label in sorted(cells.dropna().unique())]
            )
            if cells.dtype.kind == "O"
            else frame[[name]].to_numpy(float, na_value=np.nan)
            for name, cells in self.training.iloc[:, :-1].items()
        ]
        owners = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
        return np.hstack(parts).astype(float), np.eye(len(parts))[owners]

    def outcomes(self, frame: pd.DataFrame) -> Floats:
        cells = frame[self.training.columns[-1]]
        if self.has_classes:
            cells = cells.isin([self.training.iloc[:, -1].value_counts().idxmin()])
        return np.asarray(cells.to_numpy(float))

    def fit(self, model: str, frame: pd.DataFrame) -> Fit:
        """Train on `frame`, and explain and score real test rows."""
        frame = frame.dropna(subset=[self.training.columns[-1]])
        fitted = self._learner(model).fit(self.inputs(frame)[0], self.outcomes(frame))
        X, owners = self.inputs(self.test)
        raw = self.has_classes and model == "LightGBM"
        values = maskshap.explain(fitted, X[:EXPLAINED], game="tree_path", raw=raw).values
        values = values.reshape(EXPLAINED, X.shape[1], -1)[:, :, -1]
        return Fit(values @ owners, *self.scores(fitted, X))

    def scores(self, fitted: Any, X: Any) -> tuple[float, float]:
        y = self.outcomes(self.test)
        if not self.has_classes:
            return r2_score(y, fitted.predict(X)), np.nan
        chances = fitted.predict_proba(X)[:, -1]
        return roc_auc_score(y, chances), log_loss(y, chances)

    def two_way_error(self, frame: pd.DataFrame) -> float:
        """The mean total variation distance over all pairs of columns, the target included."""
        both = pd.concat([self.training, frame[self.training.columns]], ignore_index=True)
        codes = [self._codes(both[name], cells) for name, cells in self.training.items()]
        n = len(self.training)
        weights = np.repeat([1 / n, -1 / len(frame)], [n, len(frame)])
        distances = [
            np.abs(np.bincount(a * (b.max() + 1) + b, weights)).sum() / 2
            for a, b in combinations(codes, 2)
        ]
        return float(np.mean(distances))

    def _codes(self, cells: "pd.Series[Any]", original: "pd.Series[Any]") -> Any:
        if original.dtype.kind == "O":
            return cells.astype(object).factorize()[0] + 1
        x = cells.to_numpy(float, na_value=np.nan)
        cuts = np.unique(np.nanquantile(original, np.arange(1, BINS) / BINS))
        return np.where(np.isnan(x), BINS, np.searchsorted(cuts, x))

    def _learner(self, model: str) -> Any:
        if model == "LightGBM":
            booster = LGBMClassifier if self.has_classes else LGBMRegressor
            return booster(random_state=0, n_jobs=1, verbose=-1)
        forest = RandomForestClassifier if self.has_classes else RandomForestRegressor
        return forest(n_estimators=30, max_depth=6, random_state=0)


def agreement(original: Floats, other: Floats) -> float:
    """The mean over test rows of the rank correlation between two explanations."""
    return maskshap.compare(original, other).mean_spearman
