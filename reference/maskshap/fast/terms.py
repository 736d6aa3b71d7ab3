"""The terms that a fast route solves for: each player's value and, on request, each pair's Φ_ij.

They lie along one axis: first the n players, and then the pairs (1, 0), (2, 0), (2, 1), (3, 0)...
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maskshap.checks import Floats
from maskshap.models.forms import Indices


@dataclass(frozen=True)
class Terms:
    """The terms of a game of n players."""

    n: int
    pairs: bool = False

    def __len__(self) -> int:
        return self.n * (self.n + 1) // 2 if self.pairs else self.n

    @cached_property
    def members(self) -> tuple[Indices, Indices]:
        """The two players of each term. A player's own term names it twice."""
        each = np.arange(self.n)
        if not self.pairs:
            return each, each
        later, earlier = np.nonzero(each[:, None] > each)
        return np.concatenate([each, later]), np.concatenate([each, earlier])

    def place_of_pair(self, i: Indices, j: Indices) -> Indices:
        later, earlier = np.maximum(i, j).astype(np.intp), np.minimum(i, j)
        return np.asarray(self.n + later * (later - 1) // 2 + earlier)

    def places(self, players: Indices) -> Indices:
        """Where the terms of a smaller game lie among ours. Its players run along the first axis.

        >>> Terms(3, pairs=True).places(np.array([2, 0])).tolist()
        [2, 0, 4]
        """
        if not self.pairs:
            return players
        n = len(players)
        i, j = (players[member[n:]] for member in Terms(n, pairs=True).members)
        return np.concatenate([players, self.place_of_pair(i, j)])

    def matrices(self, found: Floats) -> Floats:
        """(rows, terms, outputs) as interaction values, which are (rows, n, n, outputs)."""
        each = np.arange(self.n)
        places = self.place_of_pair(each[:, None], each)
        places[each, each] = each
        Phi = found.take(places, axis=1)
        Phi[:, each, each] = 0
        Phi[:, each, each] = found[:, : self.n] - Phi.sum(axis=2)
        return Phi
