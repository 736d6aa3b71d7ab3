"""The exercises of the project."""

from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from maskshap.lessons.answer import Answer, require, shown

Settings: TypeAlias = dict[str, tuple[float, float]]  # a linkage and an agreement

SETTINGS = {"weak": (0.5, 0.9), "good": (0.2, 0.7), "poor": (0.2, 0.4), "harsh": (0.0, 0.1)}


def random_settings(rng: Generator) -> Settings:
    """On a coarse grid, so that ties and values just at a limit are common."""
    figures = (rng.integers(5, size=(5, 2)) / 5).tolist()
    return {
        name: (linkage, agreement)
        for name, (linkage, agreement) in zip("abcde", figures, strict=True)
    }


def unbeaten(settings: Settings) -> list[str]:
    merits = np.array(list(settings.values())) * [-1, 1]
    beaten = [((merits >= own).all(axis=1) & (merits > own).any(axis=1)).any() for own in merits]
    return [name for name, lost in zip(settings, beaten, strict=True) if not lost]


def check_frontier(answer: Answer, rng: Generator) -> None:
    twins = {"one": (0.1, 0.5), "twin": (0.1, 0.5), "riskier": (0.3, 0.5)}
    cases = [
        (SETTINGS, ["weak", "good", "harsh"], "A low linkage is good, and so is a high agreement."),
        (twins, ["one", "twin"], "To beat another, a setting must be better in something."),
    ]
    drawn = [random_settings(rng) for _ in range(6)]
    cases += [(each, unbeaten(each), "Look at the ties.") for each in drawn]
    for settings, names, hint in cases:
        got = answer(settings)
        require(
            isinstance(got, list | set | tuple) and sorted(map(str, got)) == sorted(names),
            f"{answer.call((settings,))} should give {names}, but gave {shown(got)}.\nHint: {hint}",
        )


def check_choose(answer: Answer, rng: Generator) -> None:
    cases = [(SETTINGS, 0.2, 0.1), (SETTINGS, 0.1, 0.1), (SETTINGS, 0.1, 0.0)]
    cases += [(random_settings(rng), 0.4, 0.2) for _ in range(6)]
    for settings, limit, floor in cases:
        safe = {name: merit for name, (risk, merit) in settings.items() if risk <= limit}
        best = [name for name, merit in safe.items() if floor < merit == max(safe.values())]
        right, got = best or ["no release"], answer(settings, limit, floor)
        require(
            isinstance(got, str) and got in right,
            f"{answer.call((settings, limit, floor))} should give {right[0]!r}, but gave "
            f"{shown(got)}.\nHint: The limit itself is allowed, and the floor itself is not.",
        )


def check_copies(answer: Answer, rng: Generator) -> None:
    original = np.array([[30, 170], [30, 170], [40, 180], [50, 160]])
    hint = "Look for each original row in the whole release. Twins are two people."
    answer.expect(original, np.array([[41, 180], [50, 160], [30, 170]]), gives=3, hint=hint)
    hint = "A copy is equal in every column of one released row."
    answer.expect(original, np.array([[30, 180], [40, 170]]), gives=0, hint=hint)
    for original, released in rng.integers(5, size=(3, 2, 12, 2)):
        found = (original[:, None] == released).all(axis=2).any(axis=1)
        answer.expect(original, released, gives=found.sum())
