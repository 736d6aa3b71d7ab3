"""Two public tables, each with a secret, and releases of them from very leaky to safe."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from maskshap.maskings.apply import apply_masking
from maskshap.maskings.registry import one_setting
from maskshap.table.coded import CodedTable
from maskshap.table.column import Roles
from validation.datasets import ADULT, fetch, load

ROWS = 1_500  # in each of the three parts
OF_ADULT = {
    0: "age",
    2: "fnlwgt",
    3: "education",
    5: "marital",
    6: "occupation",
    9: "sex",
    12: "hours",
}


@dataclass(frozen=True, eq=False)
class Split:
    name: str
    secret: str
    original: pd.DataFrame
    control: pd.DataFrame
    others: pd.DataFrame  # like the output of a generator that has learnt nobody by heart

    @property
    def has_labels(self) -> bool:
        return self.original[self.secret].dtype.kind not in "if"


def splits() -> Iterator[Split]:
    housing = load("USA Housing")
    people = pd.read_csv(fetch(ADULT), header=None, skipinitialspace=True, usecols=list(OF_ADULT))
    for name, secret, table in (
        ("USA Housing", "Price", housing.X.join(housing.Y)),
        ("Adult", "occupation", people.rename(columns=OF_ADULT)),
    ):
        drawn = table.sample(3 * ROWS, random_state=0)
        parts = (drawn[n * ROWS : (n + 1) * ROWS].reset_index(drop=True) for n in range(3))
        yield Split(name, secret, *parts)


def masked(split: Split, setting: str) -> pd.DataFrame:
    """The bare masking, with the secret left as it is."""
    table = CodedTable.of(split.original, Roles(sensitive=(split.secret,)))
    return apply_masking(table, one_setting(setting), rng=0, safe=False).to_frame()


def for_inference(split: Split) -> dict[str, pd.DataFrame]:
    """Shuffled, since anonymeter does not know whose each row is either."""
    releases = {
        f"{share:.0%} records, and others": pd.concat(
            [split.original[: int(share * ROWS)], split.others[int(share * ROWS) :]]
        )
        for share in (1, 0.75, 0.5, 0.25, 0)
    }
    labels = "+pram:0.9" if split.has_labels else ""
    settings = [f"gaussian:{ratio}{labels}" for ratio in (0.003, 0.03, 0.1, 0.3, 1)]
    settings += ["mdav:2", "mdav:5", "mdav:20", "mondrian:5"]
    releases |= {setting: masked(split, setting) for setting in settings}
    return {name: table.sample(frac=1, random_state=0) for name, table in releases.items()}


def for_classes(split: Split) -> dict[str, pd.DataFrame]:
    """An amount is rounded to hundreds of thousands, or else l would be k."""
    settings = ("mdav:10", "mdav:50", "mdav:200", "mondrian:10", "mondrian:50", "mondrian:200")
    releases = {setting: masked(split, setting) for setting in settings}
    return {setting: table.round({split.secret: -5}) for setting, table in releases.items()}
