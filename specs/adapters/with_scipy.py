"""maskshap verify spearman --python with_scipy:spearman"""

from scipy import linalg, stats


def spearman(a, b):
    return stats.spearmanr(a, b).statistic


def svd(data, k):
    U, sigma, Vt = linalg.svd(data, full_matrices=False)
    return U[:, :k] * sigma[:k] @ Vt[:k]


def laplace_noise(data, scale):
    return stats.laplace.rvs(loc=data, scale=scale)


def gaussian_noise(data, variance_ratio):
    return stats.norm.rvs(loc=data, scale=(variance_ratio * data.var(axis=0, ddof=1)) ** 0.5)
