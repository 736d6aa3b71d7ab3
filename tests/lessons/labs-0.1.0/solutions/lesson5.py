import numpy as np


def pca(data, k):
    mean = data.mean(axis=0)
    U, sigma, Vt = np.linalg.svd(data - mean, full_matrices=False)
    return mean + (U[:, :k] * sigma[:k]) @ Vt[:k]
