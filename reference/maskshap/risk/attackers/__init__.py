"""The attackers. To add one, write its file and put its function in one of these lists.

Each takes a scene, and yields a name and a number for each record, once for each way it has of
trying. It yields nothing where it does not apply. The best one's figure is the one that counts.
"""

from collections.abc import Callable

from maskshap.risk.attackers import (
    assignment,
    class_vote,
    detour,
    exact_value,
    least_squares,
    means,
    nearest,
    rank_window,
    tails,
)
from maskshap.risk.scenes import Answers, GuessScene, LinkScene

# The number is the chance of finding the record's row, or NaN if it was not sought.
LINKAGE: list[Callable[[LinkScene], Answers]] = [
    nearest.link,
    exact_value.link,
    rank_window.link,
    assignment.link,
]

# The number is a guess at the record's secret.
INFERENCE: list[Callable[[GuessScene], Answers]] = [
    class_vote.guess,
    detour.guess,
]

# The number is a clue: the larger it is, the likelier that the record is in the file.
MEMBERSHIP: list[Callable[[GuessScene], Answers]] = [
    nearest.suspect,
    exact_value.suspect,
    means.suspect,
    tails.suspect,
    least_squares.suspect,
]
