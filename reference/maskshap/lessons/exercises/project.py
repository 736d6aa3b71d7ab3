"""The exercises of the project."""

from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from maskshap.lessons.answer import Call, Mistakes, StudentFunction

Settings: TypeAlias = dict[str, tuple[float, float]]  # a risk and an agreement

SETTINGS = {"weak": (0.5, 0.9), "good": (0.2, 0.7), "poor": (0.2, 0.4), "harsh": (0.0, 0.1)}


def random_settings(rng: Generator, *, ties: bool) -> Settings:
    """On a coarse grid, so that values just at a limit are common, and equal ones if `ties`."""
    risks, agreements = rng.choice(5, 5) / 5, rng.choice(5, 5, replace=ties) / 5
    return {name: (risks[i].item(), agreements[i].item()) for i, name in enumerate("abcde")}


def unbeaten(settings: Settings) -> set[str]:
    merits = np.array(list(settings.values())) * [-1, 1]
    beaten = [((merits >= own).all(axis=1) & (merits > own).any(axis=1)).any() for own in merits]
    return {name for name, lost in zip(settings, beaten, strict=True) if not lost}


def check_frontier(answer: StudentFunction, rng: Generator) -> None:
    twins = {"one": (0.1, 0.5), "twin": (0.1, 0.5), "riskier": (0.3, 0.5)}
    calls = [Call(SETTINGS, gives={"weak", "good", "harsh"}), Call(twins, gives={"one", "twin"})]
    drawn = [random_settings(rng, ties=True) for _ in range(6)]
    calls += [Call(settings, gives=unbeaten(settings)) for settings in drawn]
    mistakes: Mistakes = {
        "Only the agreement counts here. A lower risk is better too.": (
            lambda settings: unbeaten({name: (0, a) for name, (_, a) in settings.items()})
        ),
    }
    answer.expect(calls, mistakes)


def choice(settings: Settings, limit: float, floor: float) -> str:
    safe = {name: agreement for name, (risk, agreement) in settings.items() if risk <= limit}
    best = [name for name, agreement in safe.items() if floor < agreement == max(safe.values())]
    return best[0] if best else "no release"


def check_choose(answer: StudentFunction, rng: Generator) -> None:
    calls = [
        Call(SETTINGS, 0.2, 0.1, gives="good"),
        Call(SETTINGS, 0.1, 0.1, gives="no release"),
        Call(SETTINGS, 0.1, 0.0, gives="harsh"),
        Call({"poor": (0.2, 0.4), "good": (0.1, 0.7), "safe": (0.0, 0.5)}, 0.2, 0.1, gives="good"),
        Call({"weak": (0.5, 0.9)}, 0.2, 0.1, gives="no release"),
    ]
    drawn = [random_settings(rng, ties=False) for _ in range(6)]
    calls += [Call(settings, 0.4, 0.2, gives=choice(settings, 0.4, 0.2)) for settings in drawn]
    mistakes: Mistakes = {
        "First leave out the settings that are above the limit, or not above the floor.": (
            lambda settings, limit, floor: choice(settings, np.inf, -np.inf)
        ),
        "A risk just at the limit is allowed.": (
            lambda settings, limit, floor: choice(settings, limit - 1e-9, floor)
        ),
        "An agreement just at the floor is not enough.": (
            lambda settings, limit, floor: choice(settings, limit, floor - 1e-9)
        ),
    }
    answer.expect(calls, mistakes)


def check_copies(answer: StudentFunction, rng: Generator) -> None:
    original = np.array([[30, 170], [30, 170], [40, 180], [50, 160]])
    calls = [
        Call(original, np.array([[41, 180], [50, 160], [30, 170]]), gives=3),
        Call(original, np.array([[30, 180], [40, 170], [180, 40]]), gives=0),
        Call(original, np.array([[50, 160], [50, 160]]), gives=1),
    ]
    for original, released in rng.integers(5, size=(3, 2, 12, 2)):
        found = (original[:, None] == released).all(axis=2).any(axis=1)
        calls.append(Call(original, released, gives=found.sum()))
    mistakes: Mistakes = {
        "The rows have moved. Look for each original row in the whole release.": (
            lambda original, released: (original[: len(released)] == released).all(axis=1).sum()
        ),
        "Twins are two people, so count each of them.": (
            lambda original, released: len({*map(tuple, original)} & {*map(tuple, released)})
        ),
    }
    answer.expect(calls, mistakes)
