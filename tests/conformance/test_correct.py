"""The verifier is verified: right code conforms, however it differs from ours."""

import math
import random
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import NMF, PCA, TruncatedSVD
from sklearn.preprocessing import MinMaxScaler

from maskshap import verify
from maskshap.conformance.law import Broken, Case
from maskshap.conformance.shared import chance, noise
from maskshap.formulas.games import interventional_game
from maskshap.formulas.kernel_shap import kernel_shap
from tests.conformance.literal import DRAWS, OPERATIONS, explained_by
from tests.conformance.literal import LITERAL_FORMULAS as OURS
from tests.conformance.public import PUBLIC_FUNCTIONS


def textbook_mdav(data, k):
    """Sample deviations, plain means, s chosen before r's group goes, ties to the higher row."""
    sd = data.std(axis=0, ddof=1)
    Z = (data - data.mean(axis=0)) / np.where(np.ptp(data, axis=0) > 0, sd, 1)
    left = list(range(len(data)))

    def by_distance(point):
        return sorted(left, key=lambda row: (np.linalg.norm(Z[row] - point), -row))

    def take(rows):
        data[rows] = data[rows].mean(axis=0)
        left[:] = [row for row in left if row not in rows]

    while len(left) >= 2 * k:
        both = len(left) >= 3 * k
        r = by_distance(Z[left].mean(axis=0))[-1]
        s = by_distance(Z[r])[-1]
        for leader in (r, s) if both else (r,):
            take(by_distance(Z[leader])[:k])
    take(list(left))
    return data.tolist()


def mirrored_mondrian(data, k):
    """The last column wins a tie, and the odd row goes to the lower half."""
    return -OURS["mondrian"](-data[::-1, ::-1], k)[::-1, ::-1]


def sorted_slices(data, k):
    order = data.sum(axis=1).argsort()
    for rows in np.array_split(order, len(data) // k):
        data[rows] = data[rows].mean(axis=0)
    return data


MERSENNE = random.Random(5)


def mersenne_laplace(data, scale):
    draw = MERSENNE.expovariate
    return [[cell + scale * (draw(1) - draw(1)) for cell in row] for row in data.tolist()]


def sample_variance_noise(data, variance_ratio):
    sd = np.sqrt(variance_ratio * data.var(axis=0, ddof=1))
    return stats.norm.rvs(data, sd, random_state=DRAWS)


def through(transformer, data):
    return transformer.inverse_transform(transformer.fit_transform(data))


def sklearn_nmf(**settings):
    def nmf(data, k):
        scaler = MinMaxScaler(clip=True).fit(data)
        return scaler.inverse_transform(through(NMF(k, **settings), scaler.transform(data)))

    return nmf


def all_orders(worth):
    n = len(worth).bit_length() - 1
    if n > 8:
        raise ValueError("Too many orders.")
    phi = [Fraction(0)] * n
    for order in permutations(range(n)):
        S = 0
        for i in order:
            phi[i] += Fraction(worth[S | 1 << i] - worth[S]) / math.factorial(n)
            S |= 1 << i
    return phi


def as_r_writes_it(operation):
    fifteen_digits = np.vectorize(lambda cell: float(f"{cell:.15g}"))
    return lambda **inputs: fifteen_digits(OURS[operation](**inputs))


def average_places(original, masked):
    return np.mean(stats.rankdata(original) != stats.rankdata(masked))


RIGHT = {
    "textbook": ("mdav", textbook_mdav),
    "mirrored": ("mondrian", mirrored_mondrian),
    "sorted-slices": ("microaggregation", sorted_slices),
    "mersenne-twister": ("laplace_noise", mersenne_laplace),
    "sample-variance": ("gaussian_noise", sample_variance_noise),
    "sklearn-svd": ("svd", lambda data, k: through(TruncatedSVD(k, random_state=0), data)),
    "sklearn-pca": ("pca", lambda data, k: through(PCA(k, svd_solver="full"), data)),
    "sklearn-nmf": ("nmf", sklearn_nmf(random_state=0)),
    "sklearn-nmf-random-start": ("nmf", sklearn_nmf(init="random", random_state=0)),
    "sklearn-nmf-multiplicative": ("nmf", sklearn_nmf(solver="mu", random_state=0)),
    "all-orders": ("shapley_values", all_orders),
    "least-squares": ("interventional_shap", explained_by(interventional_game, kernel_shap)),
    "scipy": ("spearman", lambda a, b: stats.spearmanr(a, b).statistic),
    "tied-places": ("distortion_rate", average_places),
    **{f"15-digits-{op}": (op, as_r_writes_it(op)) for op in ("mdav", "pca", "sse", "nmf")},
}


TOO_SLOW_FOR_HARD_CASES = (textbook_mdav, all_orders, RIGHT["least-squares"][1])


@pytest.mark.slow
@pytest.mark.parametrize(("operation", "function"), RIGHT.values(), ids=RIGHT)
def test_a_right_implementation_conforms(operation, function):
    verdict = verify(operation, function, quick=function in TOO_SLOW_FOR_HARD_CASES)
    assert verdict.conforms, verdict


@pytest.mark.parametrize("operation", OPERATIONS)
def test_the_literal_formulas_conform_and_set_the_conventions(operation):
    verdict = verify(operation, OURS[operation], require=["convention"], seed=1, quick=True)
    assert verdict.conforms, verdict


@pytest.mark.slow
@pytest.mark.parametrize("operation", PUBLIC_FUNCTIONS)
def test_the_public_functions_conform_at_every_level(operation):
    options = {"require": ["convention", "refusal"], "timeout": 600}
    if "model" in OPERATIONS[operation].inputs:
        options["covers"] = ["classes", "features"]
    verdict = verify(operation, PUBLIC_FUNCTIONS[operation], **options)
    assert verdict.conforms, verdict
    assert not any(outcome.skips for outcome in verdict.outcomes)


NOISES = [("laplace_noise", "scale"), ("gaussian_noise", "variance_ratio")]


def long_case(strength, seed):
    """One table as the suite draws them, and right noise for it from another generator."""
    rng = np.random.Generator(np.random.Philox(seed))
    case = Case({"data": rng.normal(size=(chance.LONG, 3)) * [1, 30, 5], strength: 2.0})
    if strength == "scale":
        return case, rng.laplace(0, 2, case.data.shape)
    return case, rng.normal(0, (2 * case.data.var(axis=0)) ** 0.5, case.data.shape)


@pytest.mark.slow
@pytest.mark.parametrize(("operation", "strength"), NOISES)
def test_right_noise_passes_under_200_seeds(operation, strength):
    statistical = [law for law in OPERATIONS[operation].laws if law.where is noise.is_long]
    assert len(statistical) == 7
    for seed in range(200):
        case, draws = long_case(strength, seed)
        for law in statistical:
            law.check(case, case.data + draws)


@pytest.mark.parametrize("strength", ["scale", "variance_ratio"])
@pytest.mark.parametrize("factor", [2**-0.5, 0.9, 1.1, 2**0.5])
def test_a_scale_that_is_off_is_caught_under_50_seeds(strength, factor):
    for seed in range(50):
        case, draws = long_case(strength, seed)
        with pytest.raises(Broken):
            noise.right_scale(case, case.data + factor * draws)
