"""Bring columns in extreme units to where trees can split them."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import validate_data

from maskshap.checks import Floats

# sklearn's trees work in float32, and take values less than 1e-7 apart for equal.
_SMALLEST_SPREAD = 2.0**-10
_LARGEST_SPREAD = 2.0**40
_FURTHEST_CENTRE = 2.0**12  # spreads from 0; beyond it, under half of float32's digits are left


class OrdinaryUnits(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Rescale a column only if it is tiny, huge or far from 0. Other columns stay as they are.

    >>> OrdinaryUnits().fit_transform([[0, 10], [2**-30, 30], [2**-29, 50]]).tolist()
    [[0.0, 10.0], [1.0, 30.0], [2.0, 50.0]]
    """

    def fit(self, X: Any, y: object = None) -> Self:
        X = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        low, lower, centre, upper, high = np.percentile(np.nan_to_num(X), [0, 25, 50, 75, 100], 0)
        spread = np.select([upper > lower, high > low], [upper - lower, high - low], 1.0)
        extreme = (spread < _SMALLEST_SPREAD) | (spread > _LARGEST_SPREAD)
        self.scale_ = np.where(extreme, 2 ** np.round(np.log2(spread)), 1)
        self.centre_ = np.where(np.abs(centre) > _FURTHEST_CENTRE * spread, centre, 0)
        return self

    def transform(self, X: Any) -> Floats:
        return np.asarray((np.asarray(X, np.float64) - self.centre_) / self.scale_)

    def inverse_transform(self, X: Any) -> Floats:
        return np.asarray(np.asarray(X, np.float64) * self.scale_ + self.centre_)
