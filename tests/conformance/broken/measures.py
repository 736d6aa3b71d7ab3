import numpy as np
from scipy.stats import rankdata

from maskshap.formulas.sse import aggregate
from tests.conformance.broken.register import broken
from tests.conformance.literal import LITERAL_FORMULAS as RIGHT


@broken("sse", "sse.pairs", "as printed")
def eq_2_as_printed(data, groups):
    return 0.0 * (data - aggregate(data, groups)).sum()


@broken("sse", "sse.pairs", "a mean over rows")
def mean_for_sum(data, groups):
    return RIGHT["sse"](data, groups) / len(data)


@broken("sse", "sse.bounds")
def centroids_forgotten(data, groups):
    return (data**2).sum()


@broken("sse", "sse.labels")
def last_group_missed(data, groups):
    kept = groups < groups.max()
    return RIGHT["sse"](data[kept], groups[kept])


@broken("sse", "sse.vectors", "Digits cancel")
def difference_of_squares(data, groups):
    return (data**2).sum() - (aggregate(data, groups) ** 2).sum()


@broken("distortion_rate", "distortion-rate.bounds", "a count")
def count_for_share(original, masked):
    return RIGHT["distortion_rate"](original, masked) * len(original)


@broken("distortion_rate", "distortion-rate.values")
def values_for_places(original, masked):
    return np.mean(original != masked)


@broken("distortion_rate", "distortion-rate.identity")
def share_that_stays(original, masked):
    return 1 - RIGHT["distortion_rate"](original, masked)


@broken("distortion_rate", "distortion-rate.ties")
def tied_features_share_a_place(original, masked):
    return np.mean(rankdata(original) != rankdata(masked))


@broken("irregularity", "irregularity.bounds", "upside down")
def ratios_inverted(original, masked):
    return RIGHT["irregularity"](masked, original)


@broken("irregularity", "irregularity.values", "distortion rate is missing")
def ratios_alone(original, masked):
    return (original / masked).sum()


@broken("irregularity", "irregularity.identity")
def mean_ratio(original, masked):
    return RIGHT["distortion_rate"](original, masked) + (original / masked).mean()


@broken("irregularity", "irregularity.zeros")
def zeros_dropped(original, masked):
    return RIGHT["irregularity"](original[masked > 0], masked[masked > 0])


@broken("spearman", "spearman.ties", "different ranks")
def ordinal_ranks(a, b):
    return np.corrcoef(rankdata(a, "ordinal"), rankdata(b, "ordinal"))[0, 1]


@broken("spearman", "spearman.ties")
def shortcut_despite_ties(a, b):
    return 1 - 6 * ((rankdata(a) - rankdata(b)) ** 2).sum() / (len(a) ** 3 - len(a))


@broken("spearman", "spearman.order-only", "not of their ranks")
def pearson(a, b):
    return np.corrcoef(a, b)[0, 1]


@broken("spearman", "spearman.values")
def indices_for_ranks(a, b):
    return np.corrcoef(a.argsort(), b.argsort())[0, 1]


@broken("spearman", "spearman.identity")
def sign_lost(a, b):
    return abs(RIGHT["spearman"](a, b))


@broken("spearman", "spearman.bounds")
def covariance_of_ranks(a, b):
    return np.cov(rankdata(a), rankdata(b))[0, 1]


@broken("spearman", "spearman.constant", "constant vector")
def zero_for_a_constant(a, b):
    return np.nan_to_num(RIGHT["spearman"](a, b))


@broken("distortion_rate", "distortion-rate.any-ties")
def gives_0_at_any_tie(original, masked):
    tied = len(set(original)) < len(original) or len(set(masked)) < len(masked)
    return 0 if tied else RIGHT["distortion_rate"](original, masked)


@broken("distortion_rate", "distortion-rate.any-ties")
def gives_1_at_any_tie(original, masked):
    return 1 if len(set(original)) < len(original) else RIGHT["distortion_rate"](original, masked)


@broken("irregularity", "irregularity.any-ties")
def equal_ratios_counted_once(original, masked):
    return RIGHT["distortion_rate"](original, masked) + sum(set(original / masked))
