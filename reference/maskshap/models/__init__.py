"""Models: the study's named ones, and any fitted one as a function and as plain arrays.

Importing this package loads no library of models. Each function imports what it needs.
"""

from maskshap.models.named import BOOSTERS, MODELS, exact_output, fit, make_model

__all__ = ["BOOSTERS", "MODELS", "exact_output", "fit", "make_model"]
