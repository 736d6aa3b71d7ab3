"""Models: the study's named ones, and any fitted one as a function and as plain arrays.

Importing this package loads no library of models. Each function imports what it needs.
"""

from maskshap.models.calling import Predictor, exact_predictor, predictor
from maskshap.models.named import BOOSTERS, MODELS, fit, make_model

__all__ = [
    "BOOSTERS",
    "MODELS",
    "Predictor",
    "exact_predictor",
    "fit",
    "make_model",
    "predictor",
]
