"""maskshap verify laplace_noise --python with_opendp:laplace_noise --covers rows=..5001"""

import numpy as np
import opendp.prelude as dp

dp.enable_features("contrib")
NUMBERS = dp.vector_domain(dp.atom_domain(T=float, nan=False))


def laplace_noise(data, scale):
    add_noise = dp.m.make_laplace(NUMBERS, dp.l1_distance(T=float), scale)
    return np.reshape(add_noise(data.ravel().tolist()), data.shape)
