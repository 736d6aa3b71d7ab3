import numpy as np

rng = np.random.default_rng(4)  # a seed is for class only: whoever knows it can undo the noise


def laplace_noise(data, scale):
    size = rng.exponential(size=data.shape)
    return data + scale * size  # TODO: this noise only ever pushes up
