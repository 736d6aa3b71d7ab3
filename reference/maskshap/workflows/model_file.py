"""The model behind some Shapley values: the protocol's JSON, or a booster's own file."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from maskshap.checks import Floats, InputError
from maskshap.conformance import wire
from maskshap.conformance.model import CaseModel, CaseTree
from maskshap.models import forms, from_lightgbm, from_xgboost
from maskshap.models.tree import Tree

SUGGESTION = (
    'Give XGBoost\'s save_model("model.json"), LightGBM\'s save_model("model.txt"), or the '
    "protocol's JSON. A pickle is never loaded, as that would run the code in it."
)


@dataclass(frozen=True)
class GivenModel:
    model: CaseModel
    names: tuple[str, ...] = ()  # of the features, if the file has them
    booster: forms.Forest | None = None

    @property
    def float32(self) -> bool:
        return self.booster is not None and self.booster.precision is np.float32

    def seen(self, X: Floats) -> Floats:
        """The rows as the model's own library compares them."""
        if self.booster is None:
            return X
        if np.size(self.booster.missing) not in (1, X.shape[1]):
            raise InputError(
                f"The model has {np.size(self.booster.missing)} features, but the table has "
                f"{X.shape[1]} columns.",
                "Give the columns that it was fitted on.",
            )
        return self.booster.seen(X.copy()).astype(np.float64)


def read_model(given: Any) -> GivenModel:
    """`given` is a path, the parsed JSON, or a case's `CaseModel`."""
    if isinstance(given, CaseModel):
        return GivenModel(given)
    is_path = isinstance(given, str | os.PathLike)
    name = os.fspath(given) if is_path else f"This {type(given).__name__}"
    try:
        return from_text(Path(given).read_text("utf-8-sig")) if is_path else from_fields(given)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{name} is no model of plain trees that can be read.", SUGGESTION
        ) from None


def from_text(text: str) -> GivenModel:
    if not text.startswith("tree\n"):
        return from_fields(json.loads(text))
    if "end of trees" not in text:
        raise ValueError("The file is cut short.")
    names = text.partition("\nfeature_names=")[2].partition("\n")[0].split()
    return from_booster(from_lightgbm.read_text(text), names)


def from_fields(fields: Mapping[str, Any]) -> GivenModel:
    if "learner" in fields:
        names = fields["learner"].get("feature_names", [])
        return from_booster(from_xgboost.read_json(dict(fields)), names)
    return GivenModel(wire.read_model(fields))


def from_booster(forest: forms.Forest | None, names: list[str]) -> GivenModel:
    """The offset is left out, as no Shapley value depends on it."""
    if forest is None:
        raise ValueError("Its leaves are linear, or hold vectors.")
    trees = tuple(as_case_tree(tree, len(forest.offset)) for tree in forest.trees)
    return GivenModel(CaseModel(trees=trees), tuple(names), forest)


def as_case_tree(tree: Tree, classes: int) -> CaseTree:
    value = np.zeros((len(tree.left), classes))
    value[:, tree.output] = tree.value[:, 0]
    nodes = range(len(tree.left)) if tree.categories else ()
    return CaseTree(
        tree.left,
        tree.right,
        tree.feature,
        tree.threshold.astype(np.float64),
        tree.missing_left.astype(np.intp),
        tree.weight,
        value if classes > 1 else value[:, 0],
        tuple(tuple(map(int, tree.categories.get(node, ()))) for node in nodes),
    )
