import numpy as np


def mdav(data, k):
    varies = np.ptp(data, axis=0) > 0
    Z = (data - data.mean(axis=0))[:, varies] / data.std(axis=0)[varies]
    masked, left = np.empty(data.shape), list(range(len(data)))

    def by_distance(point):
        return sorted(left, key=lambda row: ((Z[row] - point) ** 2).sum())

    def release(rows):
        masked[rows] = data[rows].mean(axis=0)
        left[:] = [row for row in left if row not in rows]

    while left:  # TODO: stop in time, and add the step around s
        r = by_distance(Z[left].mean(axis=0))[-1]
        release(by_distance(Z[r])[:k])
    return masked
