import numpy as np

from tests.conformance.broken.register import broken
from tests.conformance.literal import DRAWS


def rng():
    return np.random.default_rng(2022)


@broken("laplace_noise", "laplace.scale", "is a standard deviation")
def scale_as_a_deviation(data, scale):
    return data + rng().laplace(0, scale / 2**0.5, data.shape)


@broken("laplace_noise", "laplace.scale", "no noise")
def no_noise_added(data, scale):
    return data


@broken("laplace_noise", "laplace.shape", "looks like normal")
def gaussian_for_laplace(data, scale):
    return data + rng().normal(0, scale * (np.pi / 2) ** 0.5, data.shape)


@broken("laplace_noise", "laplace.zero-mean")
def sign_forgotten(data, scale):
    return data + rng().exponential(scale, data.shape)


@broken("laplace_noise", "laplace.independence")
def noise_shared_between_rows(data, scale):
    return data + rng().laplace(0, scale, data.shape[1])


@broken("laplace_noise", "laplace.independence")
def noise_shared_between_columns(data, scale):
    return data + rng().laplace(0, scale, (len(data), 1))


@broken("laplace_noise", "laplace.independence")
def reseeded_for_each_block(data, scale):
    return data + np.resize(rng().laplace(0, scale, (2048, data.shape[1])), data.shape)


@broken("laplace_noise", "laplace.independence")
def one_size_for_a_row(data, scale):
    draws = rng()
    return data + draws.exponential(scale, (len(data), 1)) * draws.choice([-1, 1], data.shape)


@broken("laplace_noise", "laplace.independence")
def noise_sorted_like_the_data(data, scale):
    noise = np.sort(rng().laplace(0, scale, data.shape), axis=0)
    return data + np.take_along_axis(noise, data.argsort(axis=0).argsort(axis=0), axis=0)


@broken("laplace_noise", "laplace.no-noise")
def zero_means_the_default(data, scale):
    return data + rng().laplace(0, scale or 1, data.shape)


@broken("gaussian_noise", "gaussian.scale", "multiplies the deviation")
def ratio_of_deviations(data, variance_ratio):
    return data + rng().normal(0, data.std(axis=0) * variance_ratio, data.shape)


@broken("gaussian_noise", "gaussian.scale", "wants a deviation")
def variance_as_a_deviation(data, variance_ratio):
    return data + rng().normal(0, data.var(axis=0) * variance_ratio, data.shape)


@broken("gaussian_noise", "gaussian.constant-column")
def variance_of_the_whole_table(data, variance_ratio):
    return data + rng().normal(0, data.std() * variance_ratio**0.5, data.shape)


@broken("gaussian_noise", "gaussian.shape")
def uniform_for_gaussian(data, variance_ratio):
    return data + rng().uniform(-1, 1, data.shape) * data.std(axis=0) * (3 * variance_ratio) ** 0.5


@broken("gaussian_noise", "gaussian.independence")
def correlated_like_the_data(data, variance_ratio):
    covariance = np.atleast_2d(np.cov(data.T)) * variance_ratio
    return data + rng().multivariate_normal(np.zeros(data.shape[1]), covariance, len(data))


@broken("laplace_noise", "laplace.tails")
def clipped_at_5_scales(data, scale):
    return data + scale * rng().laplace(size=data.shape).clip(-5, 5)


@broken("gaussian_noise", "gaussian.tails")
def one_draw_in_1000_far_out(data, variance_ratio):
    draws = rng().normal(size=data.shape)
    draws[::1000] = 12
    return data + draws * data.std(axis=0) * variance_ratio**0.5


@broken("laplace_noise", "laplace.distinct")
def a_quarter_of_the_draws_reused(data, scale):
    pool = rng().laplace(0, scale, 1 + data.size * 3 // 4)
    return data + np.resize(pool, data.shape)


@broken("laplace_noise", "laplace.fresh", "fixed seed inside the call")
def seeded_inside_each_call(data, scale):
    return data + rng().laplace(0, scale, data.shape)


@broken("laplace_noise", "laplace.every-cell")
def last_batch_left_bare(data, scale):
    noise = rng().laplace(0, scale, data.shape)
    noise[len(data) // 2**16 * 2**16 or len(data) :] = 0
    return data + noise


@broken("laplace_noise", "laplace.every-cell")
def zeros_taken_for_missing(data, scale):
    return np.where(data == 0, 0, data + rng().laplace(0, scale, data.shape))


@broken("laplace_noise", "laplace.independence")
def centred_to_keep_the_means(data, scale):
    noise = rng().laplace(0, scale, data.shape)
    return data + noise - noise.mean(axis=0)


@broken("laplace_noise", "laplace.distinct")
def second_half_mirrors_the_first(data, scale):
    half = rng().laplace(0, scale, (len(data) // 2 + 1, data.shape[1]))
    return data + np.vstack([half, -half[::-1]])[: len(data)]


@broken("laplace_noise", "laplace.across-calls")
def seeded_from_one_of_16(data, scale):
    return data + np.random.default_rng(DRAWS.integers(16)).laplace(0, scale, data.shape)


@broken("laplace_noise", "laplace.across-calls")
def gentler_on_short_tables(data, scale):
    return data + DRAWS.laplace(0, scale / 3 if len(data) < 30 else scale, data.shape)


@broken("gaussian_noise", "gaussian.scale")
def variance_of_each_10000_rows(data, variance_ratio):
    blocks = np.split(data, range(10_000, len(data), 10_000))
    return np.vstack([DRAWS.normal(b, b.std(axis=0) * variance_ratio**0.5) for b in blocks])
