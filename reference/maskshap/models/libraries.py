"""Which library a model comes from. Its reader is imported only when one of its models is met."""

from importlib import import_module
from typing import Any

from maskshap.models.library import Library

# A booster's wrapper is built on sklearn too, so sklearn comes last.
_READERS = {
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "catboost": "CatBoost",
    "sklearn": "Sklearn",
}


def library_of(model: Any) -> Library:
    packages = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    for package, reader in _READERS.items():
        if package in packages:
            found: Library = getattr(import_module(f"maskshap.models.from_{package}"), reader)()
            return found
    return Library()
