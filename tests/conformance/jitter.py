"""Right answers, moved by so many millionths of the size that the laws measure them by."""

import zlib
from itertools import product

import numpy as np

from maskshap.conformance import wire
from tests.conformance.literal import LITERAL_FORMULAS as RIGHT


def narrow_spans(data, k):
    """Only the narrow columns move, so that a law must judge each column by its own range."""
    span = np.ptp(data, axis=0)
    return np.where(span < span.max() / 4, span, 0)


def model_range(model, data, background=None):
    rows = data if background is None else np.vstack([data, background])
    ends = np.column_stack([rows.min(axis=0), rows.max(axis=0)])
    leaves = [tree.value[tree.left == -1] for tree in model.trees]
    corners = [
        [t.coefficient * np.prod(c) for c in product(*ends[t.features])] for t in model.terms
    ]
    return sum(np.ptp(values) for values in leaves + corners)


SIZES = {
    "mdav": narrow_spans,
    "mondrian": narrow_spans,
    "svd": lambda data, k: np.abs(data).max(),
    "pca": lambda data, k: np.ptp(data, axis=0).max(),
    "nmf": lambda data, k: 2 * np.ptp(data, axis=0),
    "shapley_values": lambda worth: np.ptp(worth),
    "baseline_shap": model_range,
    "interventional_shap": model_range,
    "tree_path_shap": model_range,
    "sse": lambda data, groups: 4 * len(data) * (data - data[0]).var(axis=0).sum(),
    "information_loss": lambda data, masked: 1 + RIGHT["information_loss"](data, masked),
    "linkage": lambda data, masked: 1,
    "t_closeness": lambda masked, sensitive, ordered: 1,
    "comparisons": lambda original, masked: np.repeat([np.ptp([original, masked]), 1], 2),
    "sampled_kernel_shap": lambda worth, samples, seed: np.ptp(worth),
    "distortion_rate": lambda original, masked: 1,
    "irregularity": lambda original, masked: RIGHT["irregularity"](original, masked),
    "spearman": lambda a, b: 1,
}


def jittered(operation, millionths, each_cell=False):
    """The whole answer, or each cell, moves up or down as the inputs' checksum decides."""

    def nearly_right(**inputs):
        answer, size = RIGHT[operation](**inputs), SIZES[operation](**inputs)
        rng = np.random.default_rng(zlib.crc32(wire.dumps(inputs).encode()))
        signs = rng.choice([-1, 1], np.shape(answer) if each_cell else ())
        return answer + signs * millionths * 1e-6 * np.nan_to_num(size, posinf=0)

    return nearly_right
