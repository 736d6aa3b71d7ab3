"""Wrong formulas that several operations have in common."""

import numpy as np

from maskshap.conformance.operation import Formula

CANCELS = "Digits cancel far from 0. Subtract the mean before you square."
UNCHANGED: dict[str, Formula] = {"The table came back as it went in.": lambda case: case.data}


def rounded(right: Formula) -> dict[str, Formula]:
    """The right formula, written with too few decimals."""

    def to(decimals: int) -> Formula:
        return lambda case: np.round(right(case), decimals)

    return {f"The answer is rounded to {n} decimals. Write 15 digits.": to(n) for n in (2, 3, 4)}
