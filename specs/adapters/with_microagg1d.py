"""maskshap verify microaggregation --python with_microagg1d:optimal --covers columns=1"""

from microagg1d import univariate_microaggregation


def optimal(data, k):
    groups = univariate_microaggregation(data[:, 0], k)
    for group in set(groups):
        data[groups == group] = data[groups == group].mean()
    return data
