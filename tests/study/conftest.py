import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression


class Spy(RegressorMixin, BaseEstimator):
    """Least squares that records what it is shown."""

    fits, asked = [], []

    def fit(self, X, y):
        self.fits.append((X.copy(), y.copy()))
        self.inner_ = LinearRegression().fit(X, y)
        self.n_features_in_ = X.shape[1]
        return self

    def predict(self, X):
        self.asked.append(X.copy())
        return self.inner_.predict(X)


@pytest.fixture
def spy():
    Spy.fits.clear()
    Spy.asked.clear()
    return Spy()
