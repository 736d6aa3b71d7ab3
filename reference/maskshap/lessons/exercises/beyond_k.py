"""The exercises of lesson 8."""

from collections import defaultdict

import numpy as np
import pandas as pd
from numpy.random import Generator

from maskshap.lessons.answer import Answer, require, shown

WARD = pd.DataFrame(
    {
        "age": ["20s"] * 3 + ["70s"] * 3,
        "illness": ["flu", "flu", "gout", "gout", "gout", "gout"],
    }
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


def check_diversity(answer: Answer, rng: Generator) -> None:
    answer.may_use("pandas")
    hint = "Count the different secrets in each class, not its rows, and take the least."
    answer.expect(WARD, ["age"], "illness", gives=1, hint=hint)
    for _ in range(5):
        ward, classes = random_ward(rng)
        answer.expect(ward, KNOWN, "illness", gives=min(len(set(each)) for each in classes))


def check_closeness(answer: Answer, rng: Generator) -> None:
    answer.may_use("pandas")
    hint = "Take half the sum of the differences' sizes. A secret that a class lacks has share 0."
    answer.expect(WARD, ["age"], "illness", gives=1 / 3, hint=hint)
    for _ in range(5):
        ward, classes = random_ward(rng)
        everyone = list(ward["illness"])
        distances = [
            sum(
                abs(each.count(s) / len(each) - everyone.count(s) / len(ward))
                for s in set(everyone)
            )
            for each in classes
        ]
        answer.expect(ward, KNOWN, "illness", gives=max(distances) / 2, hint=hint)


def check_suspects(answer: Answer, rng: Generator) -> None:
    illnesses = ["flu", "gout", "mumps", "rash", "asthma"]
    cases = [[["flu", "gout", "flu"], ["gout", "mumps"]], [["flu", "rash", "flu"]]]
    cases += [rng.choice(illnesses, (releases, 6)).tolist() for releases in (2, 3, 3, 4)]
    for classes in cases:
        left = {each for each in illnesses if all(each in one for one in classes)}
        got = answer(classes)
        require(
            isinstance(got, set | frozenset) and got == left,
            f"suspects({classes}) should give the set {left or 'set()'}, but gave {shown(got)}.\n"
            "Hint: The person's secret is in their class in every release.",
        )


def check_advantage(answer: Answer, rng: Generator) -> None:
    members, outsiders = np.arange(10) < 9, np.arange(5) < 3
    hint = "The attacker errs on 40% of outsiders, and on 10% of members. That removes 3/4 of 40%."
    answer.expect(members, outsiders, gives=0.75, hint=hint)
    answer.expect(outsiders, outsiders, gives=0, hint="What works on anybody is no leak.")
    members, outsiders = rng.random(40) < 0.8, np.arange(30) < rng.integers(5, 25)
    answer.expect(members, outsiders, gives=1 - np.mean(~members) / np.mean(~outsiders))
