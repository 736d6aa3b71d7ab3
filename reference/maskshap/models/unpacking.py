"""Find the form inside a fitted model, behind its pipelines and scalers."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from maskshap.checks import Floats
from maskshap.models.forms import Extracted, Forest, Form, Indices
from maskshap.models.library import RAW, is_exactly, library_of
from maskshap.models.steps import AFFINE_SCALERS, MIXED, Layers, follow, layers


@dataclass(frozen=True)
class Unpacked:
    """f(rows) = form(features(rows)) · scale + shift, where each feature comes from one column.

    Mixing two rows column by column, and then finding the features, is the same as finding the
    features and mixing those in teams. So the form plays the same game as the whole model, if a
    column's features join a coalition together.
    """

    form: Form
    players: Indices  # the column behind each feature
    scale: Floats
    shift: Floats
    layers: Layers
    extracted: Extracted
    width: int  # the most features that the model makes of a row
    used: Indices | None = None  # of the extracted features, those that the form still has

    def features(self, rows: Any) -> Floats:
        X = self.extracted.features(self.layers.transform(rows))
        if self.used is not None:
            X = X[:, self.used]
        if not hasattr(X, "toarray"):
            return np.asarray(X, np.float64)
        cells, dense = X.tocoo(), np.full(X.shape, self.extracted.blank)
        dense[cells.row, cells.col] = cells.data
        return dense


def unpack(model: Any, method: str, width: int) -> Unpacked | None:
    """The plain arrays behind a model of so many columns, or None if it has no form we know."""
    parts = layers(model)
    if method == RAW:  # raw scores are those of the core, before the target is scaled back
        parts = replace(parts, target_transformers=[])
    sources = follow(parts.transformers, np.arange(width))
    if sources is None or MIXED in sources or not all(map(_is_affine, parts.target_transformers)):
        return None
    try:
        extracted = library_of(parts.core).read(parts.core, method)
    except Exception as error:  # such as a format newer than the reader. It can still predict.
        name = type(model).__name__
        warnings.warn(f"{name} has no fast route, as reading it raised {error!r}.", stacklevel=4)
        return None
    if extracted is None:
        return None
    players = sources if extracted.sources is None else sources[extracted.sources]
    scale, shift = np.ones(1), np.zeros(1)
    for scaler in parts.target_transformers:
        zero = scaler.inverse_transform(np.zeros((1, scaler.n_features_in_)))
        shift = shift + scale * np.asarray(zero)[0]
        if scaler.scale_ is not None:
            divides = is_exactly(scaler, "MinMaxScaler")
            scale = scale / scaler.scale_ if divides else scale * scaler.scale_
    found = Unpacked(
        extracted.form, players, scale, shift, parts, extracted, max(width, len(players))
    )
    if isinstance(found.form, Forest) and len(players) > width:
        return _without_unused_features(found, found.form)
    return found


def _is_affine(scaler: Any) -> bool:
    return is_exactly(scaler, AFFINE_SCALERS) or is_exactly(scaler, "OrdinaryUnits", "maskshap")


def _without_unused_features(model: Unpacked, forest: Forest) -> Unpacked:
    """Of thousands of one-hot features, the trees may split on a few."""
    splits = [tree.feature[tree.left >= 0] for tree in forest.trees]
    used = np.unique(np.concatenate([[0], *splits]))
    trees = [replace(tree, feature=np.searchsorted(used, tree.feature)) for tree in forest.trees]
    missing = np.broadcast_to(forest.missing, len(model.players))[used]
    form = replace(forest, trees=trees, missing=missing)
    return replace(model, form=form, players=model.players[used], used=used)
