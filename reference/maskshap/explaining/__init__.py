"""Shapley values, for users: of any game by Eq. 1, and of a model by the fastest exact route."""

from maskshap.explaining.routes import GAMES, Explanation, explain, shapley_values

__all__ = ["GAMES", "Explanation", "explain", "shapley_values"]
