"""What a user asks of a study."""

from dataclasses import dataclass, field
from typing import Any

from maskshap.risk.gates import Gates
from maskshap.table.column import Roles

MOST_ROWS = 5000  # studied by default; a default study of so many takes minutes


@dataclass(frozen=True)
class Source:
    """Where the table came from."""

    path: str | None = None  # by which a command finds it: a file, or a bundled table's name
    reading: tuple[str, ...] = ()  # the flags that read it the same way
    name: str = ""  # for messages
    notes: tuple[str, ...] = ()  # what reading it assumed


@dataclass(frozen=True)
class Options:
    """The arguments of `run_study` that bear on the results, not yet checked."""

    roles: Roles
    task: str | None = None
    mask: Any = None  # names or functions: one, a list, or a dict that names them
    model: Any = None  # names or estimators, likewise
    game: str = "baseline"
    samples: int | None = None
    repeats: int = 5
    seed: int = 0
    mask_target: bool = False
    gates: Gates = field(default_factory=Gates)
    weight: Any = None  # a column's name
    rows: int = MOST_ROWS
    categories: bool | None = None  # None leaves it to the maskings and the models
    frames: bool | None = None  # whether a user's estimators get frames; None leaves it to them


@dataclass(frozen=True)
class Machines:
    """Where the trials run, which changes no result."""

    jobs: int = 1
    scheduler: str | None = None
    progress: bool = False
