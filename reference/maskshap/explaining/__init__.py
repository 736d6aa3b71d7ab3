"""Shapley values, for users: of any game by Eq. 1, and of a model by the fastest exact route."""

from maskshap.explaining.any_game import shapley_values
from maskshap.explaining.games import GAMES
from maskshap.explaining.reasons import sufficient_reason
from maskshap.explaining.result import Explanation
from maskshap.explaining.routes import explain, predictions_needed

__all__ = [
    "GAMES",
    "Explanation",
    "explain",
    "predictions_needed",
    "shapley_values",
    "sufficient_reason",
]
