"""The exercises of lesson 7."""

from collections import Counter

import numpy as np
import pandas as pd
from numpy.random import Generator

from maskshap.lessons.answer import Answer, numbers, require

WARD = pd.DataFrame({"age": [30, 30, 30, 41, 41], "sex": ["F", "F", "M", "F", "M"]})


def random_people(rows: int, rng: Generator) -> pd.DataFrame:
    return pd.DataFrame({"age": rng.integers(30, 40, rows), "sex": rng.choice(["F", "M"], rows)})


def check_unique_share(answer: Answer, rng: Generator) -> None:
    answer.may_use("pandas")
    hint = "Count the rows that have no twin. The first of two twins has one too."
    answer.expect(WARD, ["age", "sex"], gives=3 / 5, hint=hint)
    answer.expect(WARD, ["age"], gives=0, hint="Look only at the columns that are named.")
    for rows in (10, 25):
        table = random_people(rows, rng)
        sizes = Counter(table.itertuples(index=False)).values()
        answer.expect(table, ["age", "sex"], gives=list(sizes).count(1) / rows)


def check_look_up(answer: Answer, rng: Generator) -> None:
    answer.may_use("pandas")
    hint = "A candidate must match in everything that you know."
    answer.expect(WARD, {"age": 30, "sex": "F"}, gives=[0, 1], hint=hint)
    answer.expect(WARD, {"sex": "M"}, gives=[2, 4], hint=hint)
    answer.expect(WARD, {"age": 99, "sex": "M"}, gives=[], hint=hint)
    table = random_people(30, rng)
    people = list(table.itertuples(index=False))
    for age, sex in people[:3]:
        same = [row for row, person in enumerate(people) if person == (age, sex)]
        answer.expect(table, {"age": age, "sex": sex}, gives=same)


def check_attack(answer: Answer, rng: Generator) -> None:
    rows, columns = 300, 6
    known = rng.normal(size=(rows, columns))
    noisy = known + rng.normal(0, 0.2, known.shape)
    order = rng.permutation(rows)
    # Each side has units and origins of its own.
    release = noisy[order] * rng.permutation([0.01, 0.1, 1, 5, 50, 900]) + rng.uniform(
        -99, 99, columns
    )
    known = known * [12, 0.5, 7, 300, 2, 40] + 100

    guesses = numbers(answer(known, release))
    require(guesses.shape == (rows,), "Give one row number of the release for each known person.")
    found = np.mean(guesses == np.argsort(order))
    # Right attacks find about 98%, and one in the wrong units less than 10%.
    require(
        found >= 0.85,
        f"You found {found:.0%} of {rows} people, and 85% are within reach.\n"
        "Hint: The two tables have different units. Turn each into its own z-scores.",
    )
