import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import wasserstein_distance

from maskshap.formulas.linkage import linked_share
from maskshap.formulas.zscores import z_units
from tests.conformance.broken.register import broken
from tests.conformance.literal import LITERAL_FORMULAS as RIGHT
from tests.conformance.literal import class_of


@broken("information_loss", "information-loss.columns")
@broken("information_loss", "information-loss.units")
def loss_in_raw_units(data, masked):
    return 100 * ((data - masked) ** 2).sum() / ((data - data.mean(axis=0)) ** 2).sum()


@broken("information_loss", "information-loss.only-means")
def loss_as_a_share(data, masked):
    return RIGHT["information_loss"](data, masked) / 100


@broken("information_loss", "information-loss.identity")
def what_is_kept(data, masked):
    return 100 - RIGHT["information_loss"](data, masked)


@broken("linkage", "linkage.nearest")
def only_raw_distances(data, masked):
    return linked_share(data, masked, np.ones(data.shape[1]))


@broken("linkage", "linkage.nearest")
def only_z_scores(data, masked):
    return linked_share(data, masked, z_units(data))


@broken("linkage", "linkage.bounds")
def a_tie_counts_in_full(data, masked):
    distances = cdist(data, masked)
    return np.mean(distances.diagonal() == distances.min(axis=1))


@broken("linkage", "linkage.identity")
def argmax_as_printed(data, masked):
    return np.mean(cdist(data, masked).argmax(axis=1) == np.arange(len(data)))


@broken("linkage", "linkage.offset")
def distances_from_raw_squares(data, masked):
    squares = (masked**2).sum(axis=1) - 2 * data @ masked.T
    return np.mean(squares.argmin(axis=1) == np.arange(len(data)))


@broken("smallest_class", "smallest-class.count")
def rarest_cell(masked):
    return min(RIGHT["smallest_class"](column[:, None]) for column in masked.T)


@broken("smallest_class", "smallest-class.doubling")
def other_rows_alone(masked):
    return RIGHT["smallest_class"](masked) - 1


@broken("smallest_class", "smallest-class.last-bit")
def rows_rounded_first(masked):
    return RIGHT["smallest_class"](masked.round(12))


@broken("l_diversity", "l-diversity.count")
def classes_by_the_first_column(masked, sensitive):
    return RIGHT["l_diversity"](masked[:, :1], sensitive)


@broken("l_diversity", "l-diversity.bounds")
def values_of_the_whole_table(masked, sensitive):
    return len(set(sensitive))


@broken("l_diversity", "l-diversity.one-class")
def rows_for_values(masked, sensitive):
    return RIGHT["smallest_class"](masked)


@broken("t_closeness", "t-closeness.distance")
def order_ignored(masked, sensitive, ordered):
    return RIGHT["t_closeness"](masked, sensitive, False)


@broken("t_closeness", "t-closeness.distance")
def values_for_ranks(masked, sensitive, ordered):
    if not ordered or not np.ptp(sensitive):
        return RIGHT["t_closeness"](masked, sensitive, ordered)
    labels = class_of(masked)
    moved = [wasserstein_distance(sensitive[labels == own], sensitive) for own in set(labels)]
    return max(moved) / np.ptp(sensitive)


@broken("t_closeness", "t-closeness.bounds")
def half_forgotten(masked, sensitive, ordered):
    return 2 * RIGHT["t_closeness"](masked, sensitive, ordered)


@broken("t_closeness", "t-closeness.one-class")
def closeness_for_distance(masked, sensitive, ordered):
    return 1 - RIGHT["t_closeness"](masked, sensitive, ordered)


@broken("comparisons", "comparisons.scipy")
def sizes_compared(original, masked):
    return RIGHT["comparisons"](np.abs(original), np.abs(masked))


@broken("comparisons", "comparisons.scipy")
def no_order_counts_as_0(original, masked):
    rho = [np.nan_to_num(RIGHT["spearman"](a, b)) for a, b in zip(original, masked, strict=True)]
    return [*RIGHT["comparisons"](original, masked)[:3], np.mean(rho)]


@broken("comparisons", "comparisons.bounds")
def distances_in_the_other_order(original, masked):
    return RIGHT["comparisons"](original, masked)[[1, 0, 2, 3]]


@broken("comparisons", "comparisons.bounds")
@broken("comparisons", "comparisons.identity")
def rho_summed_over_rows(original, masked):
    return RIGHT["comparisons"](original, masked) * [1, 1, 1, len(original)]


@broken("comparisons", "comparisons.symmetry")
def relative_distances(original, masked):
    return RIGHT["comparisons"](original / np.ptp(original), masked / np.ptp(original))
