"""Seeds, and the two other ways to set Laplace's scale."""

import numpy as np
from hypothesis import strategies as st
from numpy.random import default_rng

import maskshap
from maskshap.conformance.law import Case, require, require_close
from maskshap.conformance.shared import chance, noise
from maskshap.conformance.shared.columns import centred
from maskshap.formulas import gaussian, laplace
from tests.laws.strategies import seeds, tables
from tests.laws.subject import Subject


def cases(data, **strategies):
    return st.fixed_dictionaries({"X": data, "seed": seeds, **strategies})


strengths = st.sampled_from([0.5, 0.01, 3.0, 400.0])

normal = Subject(
    cases(tables(), ratio=strengths),
    {
        "literal": lambda X, ratio, seed: gaussian.gaussian_noise(X, ratio, default_rng(seed)),
        "public": lambda X, ratio, seed: maskshap.gaussian_noise(X, variance_ratio=ratio, rng=seed),
    },
)


def literal_by_ratio(X, ratio, seed):
    return laplace.laplace_noise(X, laplace.scale_for_variance_ratio(X, ratio), default_rng(seed))


by_ratio = Subject(
    cases(tables(chance.LONG), ratio=strengths),
    {
        "literal": literal_by_ratio,
        "public": lambda X, ratio, seed: maskshap.laplace_noise(X, variance_ratio=ratio, rng=seed),
    },
    examples=15,
)


def varies(case):
    return np.ptp(case.X, axis=0).any()


def reseeded(case):
    return [case.but(), case.but(seed=case.seed + 1)]


@normal.law("gaussian.seed", where=varies, also=reseeded)
@by_ratio.law("laplace.seed", where=varies, also=reseeded)
def reproducible(case, masked, again, other):
    """The same seed gives the same noise, and another seed gives other noise."""
    require_close("A cell", again, masked, 0)
    require((other != masked).any(), "The seed is ignored.")


def require_laplace(X, masked, b):
    """The four statistical laws of the operation, on the noise over each column's scale."""
    require_close("A cell without noise", masked[:, b == 0], X[:, b == 0], 0)
    X, z = X[:, b > 0], (masked - X)[:, b > 0] / b[b > 0]
    X = centred(X) / np.maximum(np.ptp(X, axis=0), 1e-300)  # so that it does not round z
    for check in (noise.zero_mean, noise.right_scale, noise.right_shape, noise.independence):
        check(Case({"data": X, "scale": 1.0}), X + z)


@by_ratio.law("laplace.variance-ratio", where=varies)
def ratio_sets_the_variance(case, masked):
    """By variance ratio, each column gets Laplace noise whose 2b² is that ratio of its variance."""
    require_laplace(case.X, masked, np.sqrt(case.ratio * centred(case.X).var(axis=0) / 2))


@st.composite
def bounded(draw):
    """Bounds that cut off a part of each column."""
    inputs = draw(cases(tables(chance.LONG), epsilon=strengths))
    low, high = np.quantile(inputs["X"], [0.2, 0.9], axis=0)
    return inputs | {"low": low, "high": high}


def literal_private(X, epsilon, low, high, seed):
    return laplace.private_noise(X, epsilon, low, high, default_rng(seed))


def public_private(X, epsilon, low, high, seed):
    return maskshap.laplace_noise(X, epsilon=epsilon, bounds=(low, high), rng=seed)


private = Subject(bounded(), {"literal": literal_private, "public": public_private}, examples=15)


def clipped(case):
    return np.minimum(np.maximum(case.X, case.low), case.high)


@private.law("laplace.epsilon", where=lambda case: (case.low < case.high).any())
def epsilon_is_shared(case, masked):
    """By ε, each of d clipped columns gets Laplace noise of scale d · (high − low) / ε."""
    require_laplace(clipped(case), masked, case.X.shape[1] * (case.high - case.low) / case.epsilon)


@private.law("laplace.clipping", also=lambda case: [case.but(X=clipped(case))])
def clipping_hides(case, masked, from_clipped):
    """By ε, how far a cell lay beyond its bounds leaves no trace."""
    require_close("A cell", masked, from_clipped, 0)
