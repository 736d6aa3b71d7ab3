"""The exercises of lesson 7."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from maskshap.formulas.arrays import Table
from maskshap.lessons.answer import Call, Mistakes, StudentFunction, Wrong, numbers, require

WARD = pd.DataFrame({"age": [30, 30, 30, 41, 41], "sex": ["F", "F", "M", "F", "M"]})
WITHIN_REACH = 0.85  # a right attack finds about 98%, and one in the wrong units under 70%


def random_people(rows: int, rng: Generator) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "age": rng.integers(30, 36, rows),
            "sex": rng.choice(["F", "M"], rows),
            "district": rng.choice(["north", "south"], rows),
        }
    )


def check_unique_share(answer: StudentFunction, rng: Generator) -> None:
    calls = [Call(WARD, ["age", "sex"], gives=3 / 5), Call(WARD, ["age"], gives=0)]
    for rows, columns in ((10, ["age", "sex"]), (25, ["age", "sex", "district"])):
        table = random_people(rows, rng)
        sizes = Counter(table[columns].itertuples(index=False)).values()
        calls.append(Call(table, columns, gives=list(sizes).count(1) / rows))
    mistakes: Mistakes = {
        "Count the rows that have no twin. The first of two twins has one too.": (
            lambda table, columns: (~table.duplicated(columns)).mean()
        ),
        "Look only at the columns that are named.": (
            lambda table, columns: (~table.duplicated(keep=False)).mean()
        ),
    }
    answer.expect(calls, mistakes)


def fitting(table: pd.DataFrame, known: dict[str, Any]) -> set[int]:
    people = table.to_dict("records")
    return {row for row, person in enumerate(people) if known.items() <= person.items()}


def check_look_up(answer: StudentFunction, rng: Generator) -> None:
    calls = [
        Call(WARD, {"age": 30, "sex": "F"}, gives={0, 1}),
        Call(WARD, {"sex": "M"}, gives={2, 4}),
        Call(WARD, {"age": 99, "sex": "M"}, gives=set()),
    ]
    table = random_people(60, rng)
    for person in table.to_dict("records")[:4]:
        known = {str(column): value for column, value in person.items()}
        calls.append(Call(table, known, gives=fitting(table, known)))
    mistakes: Mistakes = {
        "Only the last column counts. A candidate must match in everything that you know.": (
            lambda table, known: fitting(table, dict(list(known.items())[-1:]))
        ),
    }
    answer.expect(calls, mistakes)


def distances(known: Table, release: Table) -> Table:
    return np.asarray(((known[:, None] - release) ** 2).sum(axis=2))


def z_scores(table: Table) -> Table:
    return np.asarray((table - table.mean(axis=0)) / table.std(axis=0))


def check_attack(answer: StudentFunction, rng: Generator) -> None:
    rows, columns = 300, 6
    known = rng.normal(size=(rows, columns))
    noisy = known + rng.normal(0, 0.2, known.shape)
    order = rng.permutation(rows)
    # Each column of each side has a unit and an origin of its own.
    release = (noisy[order] + np.array([4, -9, 0, 7, 2, -3])) * [900, 50, 0.01, 0.1, 5, 1]
    known = (known + np.array([-5, 3, 8, 0, -2, 6])) * [12, 0.5, 7, 300, 2, 40]

    guesses = numbers(answer(known, release))
    require(guesses.shape == (rows,), "Give one row number of the release for each known person.")
    found = np.mean(guesses == np.argsort(order))
    mistakes: Mistakes = {
        "The two tables have different units. Turn each into its own z-scores.": (
            lambda known, release: distances(known, release).argmin(axis=1)
        ),
        "You pick the farthest row. Pick the nearest.": (
            lambda known, release: distances(z_scores(known), z_scores(release)).argmax(axis=1)
        ),
        "You give a known person for each released row. It should be the other way round.": (
            lambda known, release: distances(z_scores(known), z_scores(release)).argmin(axis=0)
        ),
    }
    if found < WITHIN_REACH:
        raise Wrong(
            f"You found {found:.0%} of {rows} people, and {WITHIN_REACH:.0%} are within reach.",
            answer.hint([(known, release)], mistakes),
        )
