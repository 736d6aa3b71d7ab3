"""CatBoost's models as plain arrays, read from its JSON.

CatBoost splits on hashes of categories, and on statistics that it looks up by them. We repeat
neither. The leaf that a row reaches in a symmetric tree spells out how each split went, so each
split on a category becomes a feature of 0s and 1s, which the model itself fills in.
"""

import json
import tempfile
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from maskshap.checks import Floats
from maskshap.models.forms import Extracted, Forest, floats
from maskshap.models.library import RAW, Library, is_exactly
from maskshap.models.tree import Tree
from maskshap.table import frames

_OWN_CLASSES = "CatBoost CatBoostRegressor CatBoostClassifier CatBoostRanker"
_WITH_LINK = ("Poisson", "Tweedie", "RMSEWithUncertainty")  # in a regressor's `predict`
_HELD_LEAVES = 2**22  # of rows × trees


class CatBoost(Library):
    tip = "CatBoost combines categories at a split, unless it is fitted with max_ctr_complexity=1."

    def is_fitted(self, model: Any) -> bool:
        return bool(model.is_fitted())

    def gives_labels(self, model: Any) -> bool:
        return hasattr(model, "predict_proba")

    def width(self, model: Any) -> int | None:
        return len(model.feature_names_)

    def names(self, model: Any) -> list[str] | None:
        names = list(model.feature_names_)
        return None if names == [str(j) for j in range(len(names))] else names

    def categories(self, model: Any) -> list[int]:
        return list(model.get_cat_feature_indices())

    def call(self, model: Any, method: str, rows: Any) -> Any:
        rows = _with_whole_codes(model, rows)
        if method != RAW:
            return getattr(model, method)(rows)
        if is_exactly(model, "CatBoostRanker", "catboost"):
            return model.predict(rows)
        return model.predict(rows, prediction_type="RawFormulaVal")

    def read(self, model: Any, method: str) -> Extracted | None:
        if method not in (RAW, "predict") or not is_exactly(model, _OWN_CLASSES, "catboost"):
            return None
        if method == "predict" and (_has_link(model) or self.gives_labels(model)):
            return None
        if model.get_text_feature_indices() or model.get_embedding_feature_indices():
            return None
        with tempfile.TemporaryDirectory() as folder:  # it dumps to a file only
            path = Path(folder, "model.json")
            model.save_model(str(path), format="json")
            document = json.loads(path.read_text(encoding="utf-8"))
        try:
            return _read(model, document)
        except _NoForm:
            return None


def _with_whole_codes(model: Any, rows: Any) -> Any:
    """CatBoost takes no float as a category. An array has them as soon as one column has a mean."""
    codes = model.get_cat_feature_indices()
    if not codes or not isinstance(rows, np.ndarray) or rows.dtype.kind != "f":
        return rows
    if (rows[:, codes] % 1).any():
        return rows  # for CatBoost to refuse
    cells = rows.astype(object)
    cells[:, codes] = rows[:, codes].astype(np.int64)
    return cells


def _has_link(model: Any) -> bool:
    if not is_exactly(model, "CatBoostRegressor", "catboost"):
        return False
    return str(model.get_all_params().get("loss_function")).startswith(_WITH_LINK)


class _NoForm(Exception):
    """A split depends on several columns, or the model cannot show how it went."""


@dataclass
class _Splits:
    """The features of the form: the model's numbers, and then its splits on categories."""

    info: dict[str, Any]
    sources: list[int]
    shown_at: list[tuple[int, int]] = field(default_factory=list)  # a tree, and a bit of its leaf
    known: dict[int, int] = field(default_factory=dict)

    def read(self, split: dict[str, Any], at: tuple[int, int] | None) -> tuple[int, float, bool]:
        """A split's feature, its threshold, and whether NaN goes left."""
        if split["split_type"] == "FloatFeature":
            feature = split["float_feature_index"]
            treatment = self.info["float_features"][feature]["nan_value_treatment"]
            return feature, float(np.float32(split["border"])), treatment != "AsTrue"
        if at is None:
            raise _NoForm
        if split["split_index"] not in self.known:
            self.known[split["split_index"]] = len(self.sources)
            category = self.info["categorical_features"][self._category(split)]
            self.sources.append(category["flat_feature_index"])
            self.shown_at.append(at)
        return self.known[split["split_index"]], 0.5, True

    def _category(self, split: dict[str, Any]) -> int:
        if split["split_type"] == "OneHotFeature":
            return int(split["cat_feature_index"])
        # Splits are numbered through the borders of numbers, one-hot values, and statistics.
        first = sum(len(f.get("borders") or ()) for f in self.info.get("float_features", ()))
        first += sum(len(f.get("values", ())) for f in self.info["categorical_features"])
        for statistic in self.info["ctrs"]:
            first += len(statistic["borders"])
            if split["split_index"] < first:
                break
        if len(statistic["elements"]) > 1:
            raise _NoForm
        return int(statistic["elements"][0]["cat_feature_index"])


def _read(model: Any, document: dict[str, Any]) -> Extracted:
    info, (scale, bias) = document["features_info"], document["scale_and_bias"]
    numbers = [feature["flat_feature_index"] for feature in info.get("float_features", ())]
    splits = _Splits(info, list(numbers))
    if "oblivious_trees" in document:
        found = enumerate(document["oblivious_trees"])
        trees = [_symmetric(tree, number, splits, scale) for number, tree in found]
    else:
        trees = [_nested(tree, splits, scale) for tree in document["trees"]]
    forest = Forest(trees, np.zeros(trees[0].value.shape[1]) + (bias or 0), np.float32)
    features = partial(_features, model, numbers, splits.shown_at)
    return Extracted(forest, features, np.array(splits.sources, np.intp))


def _features(model: Any, numbers: list[int], shown_at: list[tuple[int, int]], rows: Any) -> Floats:
    if frames.is_frame(rows):
        rows = frames.to_pandas(rows)
        X = floats(rows.iloc[:, numbers])
    else:
        rows = rows.tocsr() if hasattr(rows, "toarray") else rows
        X = floats(rows[:, numbers].toarray() if hasattr(rows, "toarray") else rows[:, numbers])
    if not shown_at:
        return np.asarray(X)
    tree, bit = np.array(shown_at, np.uint32).T
    rows, step = _with_whole_codes(model, rows), max(_HELD_LEAVES // model.tree_count_, 1)
    parts = (rows[start : start + step] for start in range(0, len(X), step))
    went_right = [model.calc_leaf_indexes(part)[:, tree] >> bit & 1 for part in parts]
    return np.hstack([X, np.vstack(went_right)])


def _symmetric(tree: dict[str, Any], number: int, splits: _Splits, scale: float) -> Tree:
    """A tree with one split for each level. Its last split is the root, as in CatBoost's SHAP."""
    found = [splits.read(split, (number, bit)) for bit, split in enumerate(tree["splits"] or ())]
    levels = [*reversed(found), (0, 0.0, False)]  # the last level holds the leaves
    sizes = 2 ** np.arange(len(levels))
    feature, threshold, missing_left = (np.repeat(x, sizes) for x in zip(*levels, strict=True))
    node, leaves = np.arange(sizes.sum()), sizes[-1]
    weights = np.array(tree["leaf_weights"], np.float64)
    values = scale * np.reshape(tree["leaf_values"], (leaves, -1))
    return Tree(
        left=np.where(node < leaves - 1, 2 * node + 1, -1),
        right=2 * node + 2,
        feature=feature,
        threshold=threshold,
        missing_left=missing_left,
        weight=np.concatenate([weights.reshape(size, -1).sum(axis=1) for size in sizes]),
        value=np.vstack([np.zeros((leaves - 1, values.shape[1])), values]),
    )


def _nested(root: dict[str, Any], splits: _Splits, scale: float) -> Tree:
    """A tree grown depthwise or by loss, whose nodes hold their children."""
    nodes, rules, children = [root], [], []
    for node in nodes:  # grows as it goes
        if "split" in node:
            rules.append(splits.read(node["split"], None))
            children.append(len(nodes))
            nodes += [node["left"], node["right"]]
        else:
            rules.append((0, 0.0, False))
            children.append(-1)
    weight = np.array([node.get("weight", 0) for node in nodes], np.float64)
    value = np.zeros((len(nodes), np.size(nodes[-1]["value"])))
    for place, left in reversed(list(enumerate(children))):
        if left < 0:
            value[place] = np.multiply(scale, nodes[place]["value"])
        else:
            weight[place] = weight[left] + weight[left + 1]
    feature, threshold, missing_left = map(np.array, zip(*rules, strict=True))
    lefts = np.array(children)
    return Tree(lefts, lefts + 1, feature, threshold, missing_left, weight, value)
