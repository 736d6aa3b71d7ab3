"""Inputs and outputs as strict JSON, and back."""

import json
import math
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from maskshap.conformance.model import CaseModel, CaseTree, Monomial

SPELT = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}
SPELT |= {"NA": math.nan, "Inf": math.inf, "-Inf": -math.inf}  # as R's jsonlite writes them


def plain(value: Any) -> Any:
    """Lists for arrays, fields for a model, and strings for the numbers that JSON lacks.

    >>> plain({"data": np.array([[1.0, np.nan]])})
    {'data': [[1.0, 'NaN']]}
    """
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist() if np.isfinite(value).all() else plain(value.tolist())
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, CaseTree) and not value.categories:
        return plain({name: nodes for name, nodes in vars(value).items() if name != "categories"})
    if is_dataclass(value):
        return plain(vars(value))
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value


def dumps(value: Any) -> str:
    return json.dumps(plain(value), allow_nan=False)


def numbers(value: Any) -> Any:
    """Nested lists with "NaN", "Infinity" and "-Infinity" turned back into numbers."""
    if isinstance(value, list):
        return [numbers(item) for item in value]
    if isinstance(value, dict):
        return {name: numbers(item) for name, item in value.items()}
    return SPELT.get(value, value) if isinstance(value, str) else value


def floats(value: Any) -> Any:
    """Nested lists as an array. numpy itself reads "NaN" and "Infinity"."""
    return np.array(value, dtype=float)


def read_inputs(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A request's inputs as a Python implementation gets them."""
    return {name: read_input(name, value) for name, value in fields.items()}


def read_input(name: str, value: Any) -> Any:
    if name == "model":
        return read_model(value)
    if isinstance(value, list):
        return np.array(value, np.intp) if name in ("groups", "scales") else floats(value)
    return numbers(value)


def read_model(fields: Mapping[str, Any]) -> CaseModel:
    terms = (
        Monomial(float(t["coefficient"]), np.array(t["features"], np.intp)) for t in fields["terms"]
    )
    return CaseModel(tuple(terms), tuple(map(read_tree, fields["trees"])))


def read_tree(fields: Mapping[str, Any]) -> CaseTree:
    whole = {key: np.array(fields[key]) for key in ("left", "right", "feature", "missing_left")}
    real = {key: np.array(numbers(fields[key]), float) for key in ("threshold", "weight", "value")}
    categories = tuple(tuple(map(int, codes)) for codes in fields.get("categories", ()))
    return CaseTree(**whole, **real, categories=categories)
