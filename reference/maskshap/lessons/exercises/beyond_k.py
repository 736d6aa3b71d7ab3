"""The exercises of lesson 8."""

from collections import defaultdict

import numpy as np
import pandas as pd
from numpy.random import Generator

from maskshap.lessons.answer import Call, Mistakes, StudentFunction

WARD = pd.DataFrame(
    {
        "age": ["20s"] * 3 + ["70s"] * 3,
        "illness": ["flu", "flu", "gout", "gout", "gout", "gout"],
    }
)
# Each age and each sex has two secrets, but each class of both has one.
CROSSED = pd.DataFrame(
    {"age": ["20s", "20s", "70s", "70s"], "sex": [*"FMFM"], "smokes": ["yes", "no", "no", "yes"]}
)
KNOWN = ["age", "sex"]


def random_ward(rng: Generator) -> tuple[pd.DataFrame, list[list[str]]]:
    """A table, and the illnesses in each of its classes."""
    ward = pd.DataFrame(
        {
            "age": rng.choice(["20s", "70s"], 28),
            "sex": rng.choice(["F", "M"], 28),
            "illness": rng.choice(["flu", "gout", "mumps", "rash"], 28),
        }
    )
    classes = defaultdict(list)
    for age, sex, illness in ward.itertuples(index=False):
        classes[age, sex].append(illness)
    return ward, list(classes.values())


def check_diversity(answer: StudentFunction, rng: Generator) -> None:
    calls = [
        Call(WARD, ["age"], "illness", gives=1),
        Call(CROSSED, ["age"], "smokes", gives=2),
        Call(CROSSED, KNOWN, "smokes", gives=1),
    ]
    for _ in range(3):
        ward, classes = random_ward(rng)
        calls.append(Call(ward, KNOWN, "illness", gives=min(len(set(each)) for each in classes)))
    mistakes: Mistakes = {
        "Count the different secrets in each class, and not its rows.": (
            lambda table, columns, secret: table.groupby(columns).size().min()
        ),
        "That is the most diverse class. The least diverse one decides.": (
            lambda table, columns, secret: table.groupby(columns)[secret].nunique().max()
        ),
    }
    answer.expect(calls, mistakes)


def closeness(classes: list[list[str]]) -> float:
    everyone = [secret for each in classes for secret in each]
    return max(
        sum(abs(each.count(s) / len(each) - everyone.count(s) / len(everyone)) for s in {*everyone})
        / 2
        for each in classes
    )


def check_closeness(answer: StudentFunction, rng: Generator) -> None:
    calls = [Call(WARD, ["age"], "illness", gives=1 / 3), Call(CROSSED, KNOWN, "smokes", gives=0.5)]
    for _ in range(3):
        ward, classes = random_ward(rng)
        calls.append(Call(ward, KNOWN, "illness", gives=closeness(classes)))
    mistakes: Mistakes = {
        "Take half of the sum.": (
            lambda table, columns, secret: (
                2 * closeness([list(each) for _, each in table.groupby(columns)[secret]])
            )
        ),
    }
    answer.expect(calls, mistakes)


def check_suspects(answer: StudentFunction, rng: Generator) -> None:
    calls = [
        Call([["flu", "gout", "flu"], ["gout", "mumps"]], gives={"gout"}),
        Call([["flu", "rash", "flu"]], gives={"flu", "rash"}),
        Call([["a", "b", "c"], ["a", "b", "d"], ["a", "c", "d"], ["b", "c", "d"]], gives=set()),
    ]
    illnesses = ["flu", "gout", "mumps", "rash", "asthma"]
    for releases in (2, 3, 3, 4):
        classes = rng.choice(illnesses, (releases, 6)).tolist()
        left = {each for each in illnesses if all(each in one for one in classes)}
        calls.append(Call(classes, gives=left))
    mistakes: Mistakes = {
        "You keep what is in any release. The person's secret is in their class in every one.": (
            lambda classes: set().union(*classes)
        ),
    }
    answer.expect(calls, mistakes)


def check_advantage(answer: StudentFunction, rng: Generator) -> None:
    nine_in_ten, three_in_five = np.arange(10) < 9, np.arange(5) < 3
    members, outsiders = rng.random(40) < 0.8, np.arange(30) < rng.integers(5, 25)
    calls = [
        Call(nine_in_ten, three_in_five, gives=0.75),
        Call(three_in_five, three_in_five, gives=0),
        Call(np.arange(4) < 2, three_in_five, gives=-0.25),
        Call(members, outsiders, gives=1 - np.mean(~members) / np.mean(~outsiders)),
    ]
    mistakes: Mistakes = {
        "That is the share of right guesses on members. What works on outsiders too is no leak.": (
            lambda members, outsiders: members.mean()
        ),
        "Divide by the error on outsiders.": (
            lambda members, outsiders: members.mean() - outsiders.mean()
        ),
        "Keep the sign: an attacker who does worse on members has a negative advantage.": (
            lambda members, outsiders: abs(1 - np.mean(~members) / np.mean(~outsiders))
        ),
    }
    answer.expect(calls, mistakes)
