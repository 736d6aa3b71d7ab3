"""Worst-case neighbours: pairs of tables that differ in one person, who stands out in one way."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from maskshap import checks
from maskshap.conformance.privacy.claim import Claim
from maskshap.formulas.arrays import Table, Vector

CROWD = 50  # rows, unless the claim covers only more or fewer


class Trait(Enum):
    """What is special about the person."""

    PLAIN = auto()  # others hold each of the person's values
    NEW_VALUE = auto()  # nobody else holds the value, which lies within the others' range
    NEW_RANGE = auto()  # the value is within the bounds, but far outside the others' range
    BEYOND = auto()  # the value is beyond the public bounds
    MISSING = auto()
    ALONE = auto()  # all the other rows are the same
    FEW = auto()  # there is hardly any other row


# A person with one of these traits also has the ones that it lists. So the trait itself is blamed
# only if it leaks more than they do.
WITHIN_BOUNDS = (Trait.PLAIN, Trait.NEW_VALUE, Trait.NEW_RANGE)
IMPLIED = {
    Trait.PLAIN: (),
    Trait.NEW_VALUE: (Trait.PLAIN,),
    Trait.NEW_RANGE: (Trait.PLAIN, Trait.NEW_VALUE),
    Trait.MISSING: (Trait.PLAIN, Trait.NEW_VALUE),
    Trait.BEYOND: WITHIN_BOUNDS,
    Trait.ALONE: WITHIN_BOUNDS,
    Trait.FEW: (*WITHIN_BOUNDS, Trait.ALONE),
}


@dataclass(frozen=True)
class Input:
    """A table to run the code on. Its description is exact, and so stands for it."""

    words: str
    rows: tuple[tuple[float, ...], ...]

    def __eq__(self, other: object) -> bool:  # NaN would make a table unequal to itself
        return isinstance(other, Input) and self.words == other.words

    def __hash__(self) -> int:
        return hash(self.words)

    def array(self) -> Table:
        return np.array(self.rows)

    def with_row(self, row: Vector, *, first: bool = False) -> "Input":
        """This table with one more row, at its start or its end."""
        cells = tuple(row.tolist())
        if not self.rows:
            return Input(f"one row, {written(row)}", (cells,))
        if first:
            return Input(f"the row {written(row)}, then {self.words}", (cells, *self.rows))
        return Input(f"{self.words}, then the row {written(row)}", (*self.rows, cells))


@dataclass(frozen=True)
class Pair:
    name: str
    trait: Trait
    tables: tuple[Input, Input]


def pairs_for(claim: Claim) -> list[Pair]:
    """The pairs to try, the plainest first."""
    low, high = np.array(claim.low), np.array(claim.high)
    columns = np.arange(len(low))
    is_number = ~np.isin(columns, claim.labels)
    least, most = claim.rows
    # Under replacement both tables have a row more than the crowd that they share.
    fewest = int(least) - 1 if claim.replace else int(least)
    size = int(min(max(CROWD, fewest), most - 1))
    ends, lows, band = cycled([low, high], size), cycled([low], size), narrow_band(claim, size)
    far = np.where(is_number, 10 * (high - low), 0)

    def pair(name: str, trait: Trait, crowd: Input, person: Vector, usual: Vector = low) -> Pair:
        first = trait is Trait.PLAIN  # a leak may depend on the person's place in the table
        without = crowd.with_row(usual, first=first) if claim.replace else crowd
        return Pair(name, trait, (without, crowd.with_row(person, first=first)))

    pairs = [pair("high-row", Trait.PLAIN, ends, high)]
    if claim.replace:
        pairs.append(pair("one-cell", Trait.PLAIN, ends, np.where(columns == 0, high, low)))
    else:
        pairs.append(pair("low-row", Trait.PLAIN, ends, low))
    if len(columns) > 1:
        pairs.append(pair("mixed-row", Trait.PLAIN, ends, mixed_row(claim)))
    pairs.append(pair("rare-value", Trait.NEW_VALUE, ends, rare_row(claim)))
    if claim.labels:
        one_label = cycled([low, np.where(is_number, high, low)], size)
        pairs.append(pair("rare-label", Trait.NEW_VALUE, one_label, high))
    if is_number.any():
        usual = np.where(is_number, (low + high) / 2, low)
        pairs.append(pair("high-outlier", Trait.NEW_RANGE, band, high, usual))
        pairs.append(pair("low-outlier", Trait.NEW_RANGE, band, low, usual))
    if claim.gaps:
        pairs.append(pair("missing-value", Trait.MISSING, ends, np.full(len(low), np.nan)))
    if claim.outliers and is_number.any():
        pairs.append(pair("above-bounds", Trait.BEYOND, ends, high + far))
        pairs.append(pair("below-bounds", Trait.BEYOND, ends, low - far))
    pairs.append(pair("lone-value", Trait.ALONE, lows, high))
    if fewest < size:
        pairs.append(pair("nearly-empty", Trait.FEW, cycled([low], fewest), high))
    return only(claim.pair, pairs) if claim.pair else pairs


def only(name: str, pairs: list[Pair]) -> list[Pair]:
    """The named pair, after the plainer ones that its diagnosis needs."""
    name = checks.find(name, [pair.name for pair in pairs], "pair of neighbours")
    named = next(pair for pair in pairs if pair.name == name)
    return [*(pair for pair in pairs if pair.trait in IMPLIED[named.trait]), named]


def plain_table(claim: Claim, size: int) -> Input:
    """A table whose rows are at the lower and the upper bounds in turn."""
    return cycled([np.array(claim.low), np.array(claim.high)], size)


def rare_row(claim: Claim) -> Vector:
    """A row between the bounds: a middle label, and a number that no round bin has as its edge."""
    low, high = np.array(claim.low), np.array(claim.high)
    row: Vector = low + 0.6180339887 * (high - low)
    labels = list(claim.labels)
    row[labels] = np.round(row[labels])
    return row


def mixed_row(claim: Claim) -> Vector:
    """A row that is high and low in turn, where every other row is all high or all low."""
    return np.where(np.arange(len(claim.low)) % 2 == 0, claim.high, claim.low)


def cycled(rows: list[Vector], size: int) -> Input:
    """A table that repeats these rows in turn."""
    words = f"{size} rows of {' and '.join(map(written, rows))}"
    if size == 1:
        words = f"one row, {written(rows[0])}"
    elif len(rows) > 1:
        words += " in turn"
    return Input(words, tuple(tuple(rows[i % len(rows)].tolist()) for i in range(size)))


def narrow_band(claim: Claim, size: int) -> Input:
    """A table whose numbers all differ, and fill only the middle tenth between their bounds."""
    low, high = np.array(claim.low), np.array(claim.high)
    table = np.linspace(low + 0.45 * (high - low), low + 0.55 * (high - low), size)
    labels = list(claim.labels)
    words = f"{size} rows in even steps from {written(low + 0.45 * (high - low))} to "
    words += written(low + 0.55 * (high - low))
    if labels and size:
        table[:, labels] = plain_table(claim, size).array()[:, labels]
        words += f", but for the labels in columns {labels}: the lowest and the highest in turn"
    return Input(words, tuple(map(tuple, table.tolist())))


def written(row: Vector) -> str:
    """A row as text.

    >>> written(np.array([0.5, np.nan, 18.0]))
    '[0.5, NaN, 18]'
    """
    return "[" + ", ".join(f"{cell:.15g}".replace("nan", "NaN") for cell in row) + "]"
