"""LightGBM's models as plain arrays, read from its text format."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap.models.forms import Extracted, Forest, Indices, floats
from maskshap.models.library import RAW, Library, is_exactly
from maskshap.models.tree import Tree
from maskshap.table.typed import category_places

_OWN_CLASSES = "Booster LGBMModel LGBMRegressor LGBMClassifier LGBMRanker"
# Under these objectives, the prediction is the raw score.
_WITHOUT_LINK = "regression regression_l1 huber fair quantile mape lambdarank rank_xendcg custom"
_ZERO = float(np.float32(1e-35))  # LightGBM takes anything smaller for 0

# The parts of a split's `decision_type`.
_BY_CATEGORY, _DEFAULT_LEFT, _ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 2, 4, 8


class LightGBM(Library):
    def width(self, model: Any) -> int | None:
        return int(_booster(model).num_feature())

    def names(self, model: Any) -> list[str] | None:
        return list(_booster(model).feature_name())

    def categories(self, model: Any) -> list[int]:
        header = _fields(_booster(model).model_to_string(num_iteration=1).partition("\n\n")[0])
        # A quantity has its range there, as [low:high], and a column that was left out has "none".
        described = header["feature_infos"].split()
        return [j for j, info in enumerate(described) if info != "none" and info[0] != "["]

    def call(self, model: Any, method: str, rows: Any) -> Any:
        if method == RAW:
            return model.predict(rows, raw_score=True)
        return getattr(model, method)(rows)

    def read(self, model: Any, method: str) -> Extracted | None:
        is_raw = method in (RAW, "decision_function")
        if not is_exactly(model, _OWN_CLASSES, "lightgbm"):
            return None
        booster = _booster(model)
        text = booster.model_to_string()  # like `predict`, it stops at the best round
        header = _fields(text.partition("\n\n")[0])
        has_link = header.get("objective", "custom") not in _WITHOUT_LINK.split()
        if not is_raw and (method != "predict" or has_link or self.gives_labels(model)):
            return None
        forest = read_text(text)
        if forest is None:
            return None
        if "average_output" in header and not is_raw:  # a random forest's raw score is the sum
            rounds = len(forest.trees) / len(forest.offset)
            trees = [replace(tree, value=tree.value / rounds) for tree in forest.trees]
            forest = replace(forest, trees=trees)
        return Extracted(forest, partial(_features, booster.pandas_categorical or []))


def _booster(model: Any) -> Any:
    return getattr(model, "booster_", model)


def _features(labels: Sequence[Sequence[Any]], rows: Any) -> Any:
    """The rows as LightGBM converts them. It lists labels for the columns of categories alone."""
    if isinstance(rows, np.ndarray) and rows.dtype.kind in "iu":
        rows = rows.astype(np.float32)
    X = floats(rows, dict(zip(category_places(rows), labels, strict=False)))
    return np.where(np.abs(X) <= _ZERO, 0, X) if isinstance(X, np.ndarray) else X


def read_text(text: str) -> Forest | None:
    """The raw scores of a model file. None if its leaves are linear.

    So too if a feature's zeros are missing at some splits only, as after training in two stages.
    """
    header, *blocks = map(_fields, text.partition("end of trees")[0].split("\nTree="))
    if any(block.get("is_linear") == "1" for block in blocks):
        return None
    outputs, width = int(header["num_tree_per_iteration"]), int(header["max_feature_idx"]) + 1
    trees, zero_is_missing, zero_is_a_value = [], np.zeros(width, bool), np.zeros(width, bool)
    for number, block in enumerate(blocks):
        kind = _numbers(block, "decision_type", np.intp)
        trees.append(_tree(block, kind, number % outputs))
        feature, by_threshold = trees[-1].feature[: len(kind)], kind & _BY_CATEGORY == 0
        drops_zero = by_threshold & (kind & _ZERO_IS_MISSING != 0)
        zero_is_missing[feature[drops_zero]] = zero_is_a_value[feature[~drops_zero]] = True
    if (zero_is_missing & zero_is_a_value).any():
        return None
    return Forest(trees, np.zeros(outputs), np.float64, np.where(zero_is_missing, 0, np.nan))


def _fields(block: str) -> dict[str, str]:
    return dict(line.partition("=")[::2] for line in block.splitlines())


def _numbers(block: dict[str, str], name: str, dtype: type = np.float64) -> NDArray[Any]:
    return np.array(block.get(name, "").split(), dtype)


def _tree(block: dict[str, str], kind: Indices, output: int) -> Tree:
    """The splits come first, and then the leaves."""
    threshold, value = _numbers(block, "threshold"), _numbers(block, "leaf_value")
    splits, leaves = len(kind), np.zeros(len(value), np.intp)

    def children(name: str) -> Indices:
        child = _numbers(block, name, np.intp)  # leaf i is written as −i − 1
        return np.concatenate([np.where(child < 0, splits - child - 1, child), leaves - 1])

    by_category = kind & _BY_CATEGORY != 0
    has_default = kind & (_ZERO_IS_MISSING | _NAN_IS_MISSING) != 0
    # Without a default way, NaN is taken for 0. Among categories, it goes right.
    missing_left = np.where(has_default, kind & _DEFAULT_LEFT != 0, threshold >= 0) & ~by_category
    counts = [_numbers(block, "internal_count"), _numbers(block, "leaf_count")]
    return Tree(
        left=children("left_child"),
        right=children("right_child"),
        feature=np.concatenate([_numbers(block, "split_feature", np.intp), leaves]),
        threshold=np.concatenate([threshold, leaves]),
        missing_left=np.concatenate([missing_left, leaves != 0]),
        weight=np.concatenate(counts) if splits else np.ones(1),
        value=np.concatenate([np.zeros(splits), value])[:, None],
        categories={
            int(node): _categories(block, int(threshold[node]))
            for node in np.flatnonzero(by_category)
        },
        output=output,
    )


def _categories(block: dict[str, str], number: int) -> Indices:
    """The tree's set with this number, which is stored as bits in words of 32."""
    start, end = map(int, block["cat_boundaries"].split()[number : number + 2])
    words = np.array(block["cat_threshold"].split()[start:end], "<u4")
    return np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little"))
