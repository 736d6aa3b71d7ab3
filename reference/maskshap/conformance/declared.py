"""What an implementer declares: the code's precision, the inputs it covers, its known failures."""

import math
import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from maskshap import checks
from maskshap.checks import InputError

if TYPE_CHECKING:
    from maskshap.conformance.law import Case
    from maskshap.conformance.privacy.claim import Claim

KNOWN_FAILURES_VERSION = 1


def first_array(case: "Case") -> np.ndarray:
    return next(value for value in case.inputs.values() if isinstance(value, np.ndarray))


@dataclass(frozen=True)
class Count:
    """Something that can be counted in a case, if its operation has one of these inputs."""

    inputs: tuple[str, ...]
    of: Callable[["Case"], float]
    most_undeclared: float = math.inf  # a case with more is tried only if this count is declared


TABLES = ("data", "masked", "a")
COUNTS = {
    "rows": Count(TABLES, lambda case: len(first_array(case))),
    "columns": Count(TABLES, lambda case: math.prod(first_array(case).shape[1:])),
    "k": Count(("k",), lambda case: case.k),
    "players": Count(("worth",), lambda case: len(case.worth).bit_length() - 1),
    "background": Count(("background",), lambda case: len(case.background)),
    "gaps": Count(TABLES, lambda case: np.isnan(first_array(case)).sum()),
    # Numbers beyond the public bounds. A test of privacy reads this range, and makes none past it.
    "outliers": Count(("epsilon",), lambda case: 0),
    "terms": Count(("model",), lambda case: len(case.model.terms)),
    "trees": Count(("model",), lambda case: len(case.model.trees)),
    # Right code that lists every coalition would fill the machine's memory on a wider model.
    "features": Count(("model",), lambda case: case.data.shape[1], most_undeclared=13),
    # An adapter that was written for plain trees would misread these two.
    "classes": Count(("model",), lambda case: sum(case.model.class_axis), most_undeclared=0),
    "categories": Count(
        ("model",),
        lambda case: sum(bool(codes) for t in case.model.trees for codes in t.categories),
        most_undeclared=0,
    ),
}
RANGE = re.compile(r"(?P<only>\d{1,9})|(?P<low>\d{1,9})?\.\.(?P<high>\d{1,9})?")


@dataclass(frozen=True)
class Declared:
    """What is declared of the code under test. Every case carries it, for the laws to read."""

    float32: bool = False
    covers: dict[str, tuple[float, float]] = field(default_factory=dict)  # least and most
    model_as: str = ""  # the library in whose format a command gets its models
    fixed_seed: bool = False  # the code repeats its random draws on purpose
    claim: "Claim | None" = None  # of differential privacy

    def lacks(self, case: "Case") -> list[str]:
        """The counts that must still be declared for this case to be tried."""
        if "model" not in case.inputs:
            return []
        limited = {name: c for name, c in COUNTS.items() if c.most_undeclared < math.inf}
        over = [name for name, count in limited.items() if count.of(case) > count.most_undeclared]
        return [name for name in over if name not in self.covers]

    def narrowed(self, case: "Case") -> "Case":
        """The case with its table cut to the number of columns that is covered."""
        most = self.covers.get("columns", (0, math.inf))[1]
        if not 0 < most < case.data.shape[1]:
            return case
        by_column = case.inputs.keys() & {"data", "scales"}
        return case.but(**{name: case.inputs[name][..., : int(most)] for name in by_column})

    def excludes(self, case: "Case") -> str:
        """Why the case is skipped, or ""."""
        for name, (low, high) in self.covers.items():
            if not low <= COUNTS[name].of(case) <= high:
                return f"The number of {name} is outside what is declared as covered."
        if self.float32 and not fits_float32(case):
            return "float32 cannot tell this input's values apart, or cannot square them."
        return ""


def read_covers(entries: Iterable[str], inputs: Iterable[str]) -> dict[str, tuple[float, float]]:
    """The ranges that an operation with these inputs is declared to cover.

    >>> read_covers(["columns=1", "rows=..1000", "classes"], ["model", "data"])
    {'columns': (1, 1), 'rows': (0, 1000), 'classes': (0, inf)}
    """
    names = [name for name, count in COUNTS.items() if set(count.inputs) & set(inputs)]
    covers: dict[str, tuple[float, float]] = {}
    for entry in checks.listed(entries):
        name, equals, numbers = str(entry).partition("=")
        match = RANGE.fullmatch(numbers.strip() if equals else "..")
        if not match or not name.strip().isalpha():
            raise InputError(
                f'Cannot read the range "{entry}".',
                "Write columns=1 for one number, rows=..1000 for at most, or k=2.. for at least.",
            )
        low, high = match["only"] or match["low"], match["only"] or match["high"]
        name = checks.find(name, names, "count", " in this operation's inputs")
        covers[name] = int(low or 0), int(high) if high else math.inf
    return covers


def fits_float32(case: "Case") -> bool:
    """Whether float32 keeps each column's values apart, four digits of its spread, and squares."""
    if "model" in case.inputs:
        return True  # a value's tolerance grows with the size of the predictions
    for values in case.inputs.values():
        if isinstance(values, np.ndarray) and values.dtype.kind == "f":
            for column in np.nan_to_num(values).reshape(len(values), -1).T:
                size, spread = np.abs(column).max(), np.ptp(column)
                if size > 1e15 or 0 < spread < max(size / 1000, 1e-15):
                    return False
                if len(np.unique(column.astype(np.float32))) < len(np.unique(column)):
                    return False
    return True


def read_known(
    path: Path, operation: str, operations: Iterable[str], ids: Sequence[str]
) -> dict[str, str]:
    """Read a file of known failures. Returns the reason for each id that the operation lists."""
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not TOML: {error}.") from None
    version, ours = tables.pop("version", None), KNOWN_FAILURES_VERSION
    if type(version) is int and version > ours:
        raise InputError(
            f"{path} has version {version}, but this maskshap reads version {ours}. "
            "Upgrade maskshap."
        )
    if version != ours:
        raise InputError(f'{path} must begin with the line "version = {ours}".')
    where = f" for {path}"
    entries = {checks.find(name, operations, "operation", where): t for name, t in tables.items()}
    own = entries.get(operation, {})
    if not isinstance(own, dict) or not all(isinstance(reason, str) for reason in own.values()):
        raise InputError(
            f'Under [{operation}] in {path}, write each entry as "id" = "reason", quotes and all.'
        )
    return {checks.find(id, ids, "law or vector", where): why for id, why in own.items()}
