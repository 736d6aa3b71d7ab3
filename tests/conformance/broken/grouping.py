import numpy as np

from maskshap.formulas.extras import mixed
from maskshap.formulas.mdav import mdav_groups, mdav_steps
from maskshap.formulas.sse import aggregate
from maskshap.formulas.zscores import z_units
from tests.conformance.broken.register import broken, learnt_by_heart
from tests.conformance.literal import LITERAL_FORMULAS as RIGHT


def groups_of(data, k):
    return mdav_groups(data, k, z_units(data))


@broken("microaggregation", "microaggregation.k-anonymity")
def remainder_left_as_a_small_group(data, k):
    return aggregate(data, data[:, 0].argsort().argsort() // k)


@broken("microaggregation", "microaggregation.k-anonymity", "as it went in")
@broken("svd", "svd.rank", "as it went in")
@broken("nmf", "nmf.rank", "as it went in")
def input_returned(data, k):
    return data


@broken("microaggregation", "microaggregation.k-anonymity")
def each_column_grouped_alone(data, k):
    return np.hstack([RIGHT["mdav"](column[:, None], k) for column in data.T])


@broken("microaggregation", "microaggregation.optimum")
def k_off_by_one(data, k):
    return RIGHT["mdav"](data, max(1, k - 1))


@broken("microaggregation", "microaggregation.identical-rows")
def rows_moved_to_the_centroid(data, k):
    return data + (RIGHT["mdav"](data, k) - data)


@broken("microaggregation", "microaggregation.centroids")
def rows_come_back_sorted(data, k):
    return RIGHT["mdav"](data, k)[groups_of(data, k).argsort()]


@broken("microaggregation", "microaggregation.means")
def left_as_z_scores(data, k):
    return (RIGHT["mdav"](data, k) - data.mean(axis=0)) / z_units(data)


@broken("microaggregation", "microaggregation.decomposition")
def variance_restored(data, k):
    masked = RIGHT["mdav"](data, k)
    return data.mean(axis=0) + (masked - data.mean(axis=0)) * data.std(axis=0) / z_units(masked)


@broken("microaggregation", "microaggregation.centroids")
def whole_numbers_truncated(data, k):
    masked = RIGHT["mdav"](data, k)
    return np.trunc(masked) if (data % 1 == 0).all() else masked


@broken("microaggregation", "microaggregation.constant-column")
def plain_means(data, k):
    groups = groups_of(data, k)
    return [data[groups == group].sum(axis=0) / (groups == group).sum() for group in groups]


@broken("mdav", "microaggregation.centroids", "medians")
def medians_for_means(data, k):
    groups = groups_of(data, k)
    return [np.median(data[groups == group], axis=0) for group in groups]


@broken("mdav", "mdav.units", "Standardise")
def no_standardising(data, k):
    return aggregate(data, mdav_groups(data, k, np.ones(data.shape[1])))


@broken("mdav", "mdav.steps", "by their range")
def scaled_by_range(data, k):
    span = np.ptp(data, axis=0)
    return aggregate(data, mdav_groups(data, k, np.where(span > 0, span, 1)))


@broken("mdav", "mdav.group-sizes")
def last_two_groups_merged(data, k):
    groups = groups_of(data, k)
    return aggregate(data, np.minimum(groups, max(0, groups.max() - 1)))


@broken("mdav", "mdav.row-order")
def starts_from_the_first_row(data, k):
    if len(data) < 2 * k:
        return RIGHT["mdav"](data, k)
    near = np.argsort((((data - data[0]) / z_units(data)) ** 2).sum(axis=1))
    groups = np.full(len(data), -1)
    groups[near[k:]] = groups_of(data[near[k:]], k)
    return aggregate(data, groups)


@broken("mdav", "mdav.answers")
def divides_by_a_zero_deviation(data, k):
    sd = data.std(axis=0)
    return aggregate(data / sd, groups_of(data, k)) * sd


@broken("mdav", "mdav.offset", "Digits cancel")
@broken("mdav", "mdav.vectors", "Digits cancel")
def variance_from_raw_squares(data, k):
    variance = np.abs((data**2).mean(axis=0) - data.mean(axis=0) ** 2)
    return aggregate(data, mdav_groups(data, k, np.where(variance > 1e-12, variance, 1) ** 0.5))


@broken("mdav", "mdav.ties")
def ties_go_to_the_last_row(data, k):
    return RIGHT["mdav"](data[::-1], k)[::-1]


@broken("mdav", "mdav.refusals")
def k_truncated(data, k):
    return aggregate(data, np.zeros(len(data)) if np.isnan(data).any() else groups_of(data, int(k)))


@broken("mdav", "mdav.steps")
def remainder_joins_the_first_group(data, k):
    steps, groups = list(mdav_steps(data, k, z_units(data))), groups_of(data, k)
    groups[steps[-1][k:]] = 0
    return aggregate(data, groups)


broken("mdav", "mdav.steps")(learnt_by_heart("mdav"))


def halving(data, k, pick, rows=None, stop=2):
    rows = np.arange(len(data)) if rows is None else rows
    if len(rows) < stop * k:
        data[rows] = aggregate(data[rows], np.zeros(len(rows)))
        return data
    ordered = rows[np.argsort(data[rows, pick(data[rows])], kind="stable")]
    for half in np.split(ordered, [len(rows) // 2]):
        halving(data, k, pick, half, stop)
    return data


@broken("mondrian", "mondrian.cuts")
@broken("mondrian", "mondrian.units")
def widest_in_raw_units(data, k):
    return halving(data, k, lambda part: np.ptp(part, axis=0).argmax())


@broken("mondrian", "mondrian.group-sizes")
def stops_halving_early(data, k):
    return halving(data, k, lambda part: 0, stop=3)


@broken("mondrian", "mondrian.row-order")
def halves_without_sorting(data, k):
    return aggregate(data, np.minimum(np.arange(len(data)) // k, len(data) // k - 1))


@broken("mondrian", "mondrian.ties")
def last_column_first(data, k):
    return RIGHT["mondrian"](data[:, ::-1], k)[:, ::-1]


@broken("mdav", "microaggregation.k-anonymity")
@broken("mdav", "mdav.steps")
def takes_every_tied_row(data, k):
    Z, groups = (data - data[0]) / z_units(data), np.full(len(data), -1)

    def group_around_farthest_from(point):
        left = np.flatnonzero(groups < 0)
        leader = Z[left[((Z[left] - point) ** 2).sum(axis=1).argmax()]]
        distances = ((Z[left] - leader) ** 2).sum(axis=1)
        groups[left[distances <= np.sort(distances)[k - 1]]] = groups.max() + 1
        return leader

    while (groups < 0).sum() >= 2 * k:
        leader = group_around_farthest_from(Z[groups < 0].mean(axis=0))
        if (groups < 0).sum() >= 2 * k:
            group_around_farthest_from(leader)
    return aggregate(data, groups)


@broken("mdav", "microaggregation.k-anonymity")
def in_chunks_of_1000(data, k):
    chunks = np.split(data, range(1000, len(data), 1000))
    return np.vstack([RIGHT["mdav"](chunk, min(k, len(chunk))) for chunk in chunks])


@broken("mondrian", "mondrian.any-ties")
def mdav_for_mondrian(data, k):
    return RIGHT["mdav"](data, k)


@broken("mondrian", "mondrian.any-ties")
def never_cuts(data, k):
    return aggregate(data, np.zeros(len(data)))


@broken("mixed_mdav", "mixed-mdav.centres")
def labels_averaged(data, scales, k):
    return RIGHT["mdav"](data, k)


@broken("mixed_mdav", "mixed-mdav.centres")
def upper_median(data, scales, k):
    sign = np.where(scales == 1, -1, 1)
    return sign * RIGHT["mixed_mdav"](sign * data, scales, k)


@broken("mixed_mdav", "mixed-mdav.k-anonymity")
def labels_left_as_they_were(data, scales, k):
    return np.where(scales == 0, RIGHT["mixed_mdav"](data, scales, k), data)


@broken("mixed_mdav", "mixed-mdav.steps")
def grouped_as_if_all_were_numbers(data, scales, k):
    return mixed.aggregate(data, groups_of(data, k), scales)
