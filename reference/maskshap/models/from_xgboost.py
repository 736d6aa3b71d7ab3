"""XGBoost's models as plain arrays, read from its binary JSON."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from maskshap.checks import Floats
from maskshap.models import binary_json
from maskshap.models.forms import Extracted, Forest, floats
from maskshap.models.library import RAW, Library, is_exactly
from maskshap.models.tree import Tree

_OWN_CLASSES = "Booster XGBRegressor XGBClassifier XGBRanker XGBRFRegressor XGBRFClassifier"
# Under these objectives, the prediction is the raw score.
_WITHOUT_LINK = (
    "reg:squarederror reg:squaredlogerror reg:pseudohubererror reg:absoluteerror "
    "reg:quantileerror binary:logitraw rank:pairwise rank:ndcg rank:map"
)
# Under these, the base score is stored as a prediction, and the link makes it a raw score.
_LINKS: dict[str, Callable[[Floats], Floats]] = {
    "binary:logistic reg:logistic": lambda p: np.log(p / (1 - p)),
    "count:poisson reg:gamma reg:tweedie survival:cox survival:aft": np.log,
}


class XGBoost(Library):
    def width(self, model: Any) -> int | None:
        return int(_booster(model).num_features())

    def names(self, model: Any) -> list[str] | None:
        return _booster(model).feature_names or None

    def categories(self, model: Any) -> list[int]:
        return [j for j, kind in enumerate(_booster(model).feature_types or ()) if kind == "c"]

    def call(self, model: Any, method: str, rows: Any) -> Any:
        import xgboost

        if isinstance(model, xgboost.Booster):
            rows = xgboost.DMatrix(rows, enable_categorical=True)
        if method == RAW:
            return model.predict(rows, output_margin=True)
        return getattr(model, method)(rows)

    def read(self, model: Any, method: str) -> Extracted | None:
        if method not in (RAW, "predict") or not is_exactly(model, _OWN_CLASSES, "xgboost"):
            return None
        booster = _booster(model)
        document = binary_json.loads(bytes(booster.save_raw("ubj")))
        has_link = document["learner"]["objective"]["name"] not in _WITHOUT_LINK.split()
        if method == "predict" and (has_link or self.gives_labels(model)):
            return None
        # After early stopping, a wrapper predicts with the best round, and a Booster with all.
        best = None if model is booster else booster.attr("best_iteration")
        forest = read_json(document, rounds=None if best is None else int(best) + 1)
        if forest is None:
            return None
        missing = getattr(model, "missing", None)
        forest = replace(forest, missing=np.nan if missing is None else missing)
        return Extracted(forest, partial(floats, labels=_labels(document)), blank=np.nan)


def _booster(model: Any) -> Any:
    return model.get_booster() if hasattr(model, "get_booster") else model


def read_json(document: dict[str, Any], rounds: int | None = None) -> Forest | None:
    """The raw scores of a parsed model file. None for `gblinear` and for vectors in leaves."""
    learner = document["learner"]
    booster, shape = learner["gradient_booster"], learner["learner_model_param"]
    model = booster.get("gbtree", booster)["model"]  # DART holds a plain booster
    if "trees" not in model:
        return None
    count = len(model["trees"]) if rounds is None else model["iteration_indptr"][rounds]
    found = model["trees"][:count]
    if any(int(tree["tree_param"]["size_leaf_vector"]) > 1 for tree in found):
        return None
    # DART's weights moved into the model in later versions.
    scales = model.get("weight_drop", booster.get("weight_drop", np.ones(count)))
    outputs = max(int(shape["num_class"]), int(shape.get("num_target", 1)))
    offset = np.broadcast_to(_float32(json.loads(shape["base_score"])), outputs).copy()
    for objectives, link in _LINKS.items():
        if learner["objective"]["name"] in objectives.split():
            offset = link(offset)
    return Forest(list(map(_tree, found, scales, model["tree_info"])), offset, np.float32)


def _float32(numbers: Any) -> Floats:
    """Text gives only as many digits as a float32 needs."""
    return np.array(numbers, np.float32).astype(np.float64)


def _tree(tree: dict[str, Any], scale: float, output: int) -> Tree:
    left, right = (np.array(tree[f"{side}_children"], np.intp) for side in ("left", "right"))
    missing_left = np.array(tree["default_left"], bool)
    conditions = np.array(tree["split_conditions"], np.float32)  # at a leaf, its value
    places = (tree.get(f"categories_{part}", ()) for part in ("nodes", "segments", "sizes"))
    categories = {
        int(node): np.array(tree["categories"][start : start + size], np.intp)
        for node, start, size in zip(*places, strict=True)
    }
    if nodes := list(categories):  # XGBoost sends the listed categories to the right
        left[nodes], right[nodes] = right[nodes], left[nodes]
        missing_left[nodes] = ~missing_left[nodes]
    return Tree(
        left=left,
        right=right,
        feature=np.array(tree["split_indices"], np.intp),
        # XGBoost asks x < condition, in float32. That is x ≤ the float32 just below it.
        threshold=np.nextafter(conditions, np.float32(-np.inf)).astype(np.float64),
        missing_left=missing_left,
        weight=_float32(tree["sum_hessian"]),
        value=scale * conditions.astype(np.float64)[:, None],
        categories=categories,
        output=int(output),
    )


def _labels(document: dict[str, Any]) -> dict[int, list[Any]]:
    """The labels of each column of categories. XGBoost stores them from version 3.1 on."""
    booster = document["learner"]["gradient_booster"]
    stored = booster.get("gbtree", booster)["model"].get("cats", {}).get("enc", [])
    labels = {}
    for column, entry in enumerate(stored):
        if len(entry.get("offsets", ())):
            text = np.array(entry.get("utf8_bytes", entry.get("values"))).astype(np.uint8).tobytes()
            # Older versions cut other text in the wrong places. Its columns go by their own order.
            if "utf8_bytes" in entry or text.isascii():
                labels[column] = [text[a:b].decode() for a, b in pairwise(entry["offsets"])]
        elif len(entry.get("values", ())):
            labels[column] = np.asarray(entry["values"]).tolist()
    return labels
