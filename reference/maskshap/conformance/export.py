"""A case's trees in the formats of XGBoost, LightGBM and scikit-learn."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from unittest import SkipTest

import numpy as np

from maskshap.conformance.model import CaseTree, from_the_root


def one_class_each(trees: Sequence[CaseTree]) -> tuple[list[CaseTree], int]:
    """A booster has a tree for each class in turn. Returns those, and the number of classes."""
    if trees[0].value.ndim == 1:
        return list(trees), 1
    apart = [replace(tree, value=column) for tree in trees for column in tree.value.T]
    return apart, trees[0].value.shape[1]


def categorical(trees: Sequence[CaseTree]) -> set[int]:
    return {int(t.feature[node]) for t in trees for node, codes in enumerate(t.categories) if codes}


def xgboost_json(trees: Sequence[CaseTree], columns: int) -> str:
    members, classes = one_class_each(trees)
    coded = categorical(trees)
    booster = {
        "gbtree_model_param": {"num_parallel_tree": "1", "num_trees": str(len(members))},
        "iteration_indptr": list(range(0, len(members) + 1, classes)),
        "tree_info": [number % classes for number in range(len(members))],
        "trees": [xgboost_tree(tree, columns) | {"id": id} for id, tree in enumerate(members)],
    }
    learner = {
        "attributes": {},
        "feature_names": [],
        "feature_types": ["c" if j in coded else "float" for j in range(columns)] if coded else [],
        "gradient_booster": {"name": "gbtree", "model": booster},
        "learner_model_param": {
            "base_score": "0",
            "boost_from_average": "0",
            "num_class": "0",
            "num_feature": str(columns),
            "num_target": str(classes),
        },
        "objective": {"name": "reg:squarederror", "reg_loss_param": {"scale_pos_weight": "1"}},
    }
    return json.dumps({"learner": learner, "version": [2, 1, 0]})


def xgboost_tree(tree: CaseTree, columns: int) -> dict[str, Any]:
    # XGBoost sends the listed categories right, so the children of such a split trade places.
    listed = np.array([bool(tree.codes(node)) for node in range(len(tree.left))])
    tree = replace(
        tree,
        left=np.where(listed, tree.right, tree.left),
        right=np.where(listed, tree.left, tree.right),
        missing_left=np.where(listed, 1 - tree.missing_left, tree.missing_left),
    )
    order = np.array(list(from_the_root(tree)))  # it finds a right child just after the left one
    inner = tree.left[order] != -1
    left = np.where(inner, 2 * np.cumsum(inner) - 1, -1)
    codes = [tree.codes(node) for node in order if tree.codes(node)]
    sizes = [len(some) for some in codes]
    conditions = np.where(inner, just_above(tree.threshold[order]), tree.value[order])
    no_parent = 2**31 - 1
    return {
        "tree_param": {
            "num_deleted": "0",
            "num_feature": str(columns),
            "num_nodes": str(len(order)),
            "size_leaf_vector": "1",
        },
        "left_children": left.tolist(),
        "right_children": np.where(inner, left + 1, -1).tolist(),
        "parents": [no_parent, *np.repeat(np.flatnonzero(inner), 2).tolist()],
        "split_indices": np.where(inner, tree.feature[order], 0).tolist(),
        "split_conditions": conditions.astype(float).tolist(),
        "split_type": listed[order].astype(int).tolist(),
        "default_left": tree.missing_left[order].astype(int).tolist(),
        "sum_hessian": tree.weight[order].astype(float).tolist(),
        "base_weights": tree.value[order].astype(float).tolist(),
        "loss_changes": [0.0] * len(order),
        "categories": [code for some in codes for code in some],
        "categories_nodes": np.flatnonzero(listed[order]).tolist(),
        "categories_segments": np.cumsum([0, *sizes])[:-1].tolist(),
        "categories_sizes": sizes,
    }


def just_above(thresholds: Any) -> Any:
    """XGBoost asks x < t in float32, and we ask x ≤ t. So it needs the first float32 above t."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, nearest, np.nextafter(nearest, np.float32(np.inf)))


def lightgbm_text(trees: Sequence[CaseTree], columns: int) -> str:
    members, classes = one_class_each(trees)
    head = {
        "version": "v4",
        "num_class": classes,
        "num_tree_per_iteration": classes,
        "label_index": 0,
        "max_feature_idx": columns - 1,
        "feature_names": [f"Column_{j}" for j in range(columns)],
        "feature_infos": ["none"] * columns,
    }
    blocks = [{"Tree": number} | lightgbm_tree(tree) for number, tree in enumerate(members)]
    return "\n".join(["tree", *map(lines, [head, *blocks]), "end of trees\n"])


def lines(fields: dict[str, Any]) -> str:
    words = {name: " ".join(map(str, np.ravel(value).tolist())) for name, value in fields.items()}
    return "".join(f"{name}={text}\n" for name, text in words.items())


def lightgbm_tree(tree: CaseTree) -> dict[str, Any]:
    inner, leaves = np.flatnonzero(tree.left != -1), np.flatnonzero(tree.left == -1)
    number = np.empty(len(tree.left), dtype=int)  # splits count up from 0, and leaves down from −1
    number[inner], number[leaves] = np.arange(len(inner)), -1 - np.arange(len(leaves))
    listed = np.array([bool(tree.codes(node)) for node in inner.tolist()], dtype=np.bool_)
    bitsets = [bitset(tree.codes(node)) for node in inner[listed]]
    is_categorical, nan_goes_left, nan_is_missing = 1, 2, 8
    kinds = nan_is_missing + nan_goes_left * tree.missing_left[inner].astype(int)
    counts = whole_counts(tree)
    return {
        "num_leaves": len(leaves),
        "num_cat": len(bitsets),
        "split_feature": tree.feature[inner],
        "split_gain": np.ones(len(inner)),
        "threshold": np.where(listed, np.cumsum(listed) - 1, tree.threshold[inner]),
        "decision_type": np.where(listed, nan_is_missing + is_categorical, kinds),
        "left_child": number[tree.left[inner]],
        "right_child": number[tree.right[inner]],
        "leaf_value": tree.value[leaves],
        "leaf_weight": tree.weight[leaves],
        "leaf_count": counts[leaves],
        "internal_value": tree.value[inner],
        "internal_weight": tree.weight[inner],
        "internal_count": counts[inner],
        "cat_boundaries": np.cumsum([0, *map(len, bitsets)]),
        "cat_threshold": [word for words in bitsets for word in words],
        "shrinkage": 1,
    }


def bitset(codes: tuple[int, ...]) -> list[int]:
    """In words of 32 bits."""
    return [sum(2 ** (c % 32) for c in codes if c // 32 == w) for w in range(max(codes) // 32 + 1)]


def whole_counts(tree: CaseTree) -> Any:
    """LightGBM weighs branches by counts of rows. Only their ratios matter."""
    counts = tree.weight.astype(float)
    while (counts % 1).any() and counts.max() < 2**31:
        counts = 2 * counts
    if counts.max() >= 2**31:
        raise SkipTest("LightGBM weighs branches by whole counts, which cannot give these weights.")
    return counts.astype(int)


def sklearn_forest(trees: Sequence[CaseTree], columns: int) -> Any:
    """sklearn has no way to build a tree by hand, so a fitted one is refilled as pickle would."""
    from sklearn.ensemble import RandomForestRegressor

    if categorical(trees):
        raise SkipTest("The model has categorical splits, and sklearn's forests have none.")
    read = 1 + max(int(tree.feature.max()) for tree in trees)
    forest = RandomForestRegressor(len(trees), random_state=0)
    # Never narrower than the trees, which would then read past the end of a row.
    forest.fit(np.zeros((1, max(columns, read))), np.zeros((1, *trees[0].value.shape[1:])))
    for member, tree in zip(forest.estimators_, trees, strict=True):
        kind, shape, state = member.tree_.__reduce__()
        nodes = np.zeros(len(tree.left), state["nodes"].dtype)
        nodes["left_child"], nodes["right_child"] = tree.left, tree.right
        nodes["feature"] = np.where(tree.left == -1, -2, tree.feature)  # its mark of a leaf
        nodes["threshold"], nodes["missing_go_to_left"] = tree.threshold, tree.missing_left
        nodes["weighted_n_node_samples"] = tree.weight
        nodes["n_node_samples"] = np.ceil(tree.weight)
        values = tree.value.reshape(len(nodes), -1, 1) * float(
            len(trees)
        )  # a forest takes the mean
        state |= {"nodes": nodes, "values": values, "node_count": len(nodes)}
        member.tree_ = kind(*shape)  # a tree that has nodes does not grow
        member.tree_.__setstate__(state | {"max_depth": depth(tree)})
    return forest


def depth(tree: CaseTree) -> int:
    levels = np.zeros(len(tree.left), dtype=int)
    for node in from_the_root(tree):
        if tree.left[node] != -1:
            levels[[tree.left[node], tree.right[node]]] = levels[node] + 1
    return int(levels.max())
