"""Models: the study's named ones, and any fitted one as a function and as plain arrays.

Importing this package loads no sklearn. Each function imports what it needs.
"""

from maskshap.models.named import MODELS, make_model

__all__ = ["MODELS", "make_model"]
