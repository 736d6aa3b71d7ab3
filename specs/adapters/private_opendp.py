"""maskshap verify private_query -- python private_opendp.py total"""

from functools import cache

import opendp.prelude as dp
from serving import serve

dp.enable_features("contrib")
COLUMN = dp.vector_domain(dp.atom_domain(T=float)), dp.symmetric_distance()


@cache
def measurement(query, epsilon):
    clean = COLUMN >> dp.t.then_impute_constant(0.0) >> dp.t.then_clamp((0.0, 1.0))
    exact = clean >> query()
    return dp.binary_search_chain(
        lambda scale: exact >> dp.m.then_laplace(scale), 1, float(epsilon)
    )


def count(data, epsilon, delta):
    return measurement(dp.t.then_count, epsilon)(data[:, 0].tolist())


def total(data, epsilon, delta):
    return measurement(dp.t.then_sum, epsilon)(data[:, 0].tolist())


serve(count, total)
