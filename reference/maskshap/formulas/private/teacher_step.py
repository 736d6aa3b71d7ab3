"""One step of a model that is fitted from noisy gradients."""

import numpy as np

from maskshap.formulas.arrays import Table, Vector


def class_weights(chances: Table) -> Vector:
    """For each row, 1 over the longest that its residual, class − chances, could be.

    The weighted residual is at most 1 long whatever the row's class, so no clipping biases it.
    Of two classes, one residual is enough, and its length is the plain difference.

    >>> class_weights(np.array([[0.5, 0.5], [0.8, 0.2]])).tolist()
    [2.0, 1.25]
    """
    if chances.shape[1] == 2:
        return np.asarray(1 / chances.max(axis=1))
    return np.asarray(1 / np.sqrt(1 - 2 * chances.min(axis=1) + (chances**2).sum(axis=1)))


def posterior(z: Vector, H: Table, prior: Table, noise: Table) -> tuple[Vector, Table]:
    """What z = Hθ + error says of θ, when θ and the error are normal with these covariances.

        C = H · prior · H + noise,   u = H C⁻¹ z,   Q = H C⁻¹ H

    The best estimate of θ is prior · u, and Q says how much the answer could tell about it. With
    no noise the estimate is H⁻¹z, which is a Newton step.

    >>> u, Q = posterior(np.array([6.0]), np.array([[2.0]]), np.eye(1), np.array([[4.0]]))
    >>> u.tolist(), Q.tolist()
    ([1.5], [[0.5]])
    """
    solved = np.linalg.solve(H @ prior @ H + noise, H)
    return z @ solved, H @ solved
