import numpy as np


def pca(data, k):
    U, sigma, Vt = np.linalg.svd(data, full_matrices=False)
    return (U[:, :k] * sigma[:k]) @ Vt[:k]  # TODO: this line passes through 0, not the mean
