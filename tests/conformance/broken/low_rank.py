import numpy as np

from tests.conformance.broken.register import broken
from tests.conformance.literal import LITERAL_FORMULAS as RIGHT


@broken("svd", "svd.rank", "This is PCA")
def centred_svd(data, k):
    return RIGHT["pca"](data, k)


@broken("svd", "svd.eckart-young")
def smallest_components(data, k):
    V = np.linalg.eigh(data.T @ data)[1][:, :k]
    return data @ V @ V.T


@broken("svd", "svd.full-rank")
@broken("pca", "pca.full-rank")
def one_component_short(data, k):
    return RIGHT["svd"](data, k - 1)


@broken("pca", "pca.eckart-young", "This is SVD")
def uncentred_pca(data, k):
    return RIGHT["svd"](data, k)


@broken("pca", "pca.means", "not added back")
def means_not_restored(data, k):
    return RIGHT["pca"](data, k) - data.mean(axis=0)


@broken("pca", "pca.eckart-young")
def standardised_pca(data, k):
    unit = np.where(np.ptp(data, axis=0) > 0, data.std(axis=0), 1)
    return RIGHT["pca"](data / unit, k) * unit


@broken("pca", "pca.rank")
def one_component_too_many(data, k):
    return RIGHT["pca"](data, k + 1)


@broken("pca", "pca.offset", "Digits cancel")
@broken("pca", "pca.vectors", "Digits cancel")
def covariance_from_raw_squares(data, k):
    mean = data.mean(axis=0)
    V = np.linalg.eigh(data.T @ data / len(data) - np.outer(mean, mean))[1][:, -k:]
    return mean + (data - mean) @ V @ V.T


def scaled_by(factorise):
    def nmf(data, k):
        low, span = data.min(axis=0), np.ptp(data, axis=0)
        return low + span * factorise((data - low) / np.where(span > 0, span, 1), k)

    return nmf


@broken("nmf", "nmf.non-negative")
def svd_for_nmf(data, k):
    return scaled_by(RIGHT["svd"])(data, k)


@broken("nmf", "nmf.lower-bound")
def one_part_too_many(data, k):
    return RIGHT["nmf"](data, min(k + 1, *data.shape))


@broken("nmf", "nmf.fit")
def k_ignored(data, k):
    return RIGHT["nmf"](data, 1)


@broken("nmf", "nmf.one-part")
def not_scaled_back(data, k):
    return (RIGHT["nmf"](data, k) - data.min(axis=0)) / np.maximum(np.ptp(data, axis=0), 1e-9)
