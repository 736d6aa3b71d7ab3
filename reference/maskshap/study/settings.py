"""Everything that a study's results depend on, besides the table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from maskshap import checks
from maskshap.explaining import GAMES
from maskshap.risk.gates import Gates
from maskshap.table.column import Roles

FORMAT_VERSION = 3  # of a study's folder
REGRESSION, CLASSIFICATION = TASKS = ("regression", "classification")
MOST_ROWS = 5000  # studied by default; a default study of so many takes minutes
MOST_REPEATS = 10_000  # a mean of so many is good to a hundredth of their spread

ROLES = tuple(each.name for each in fields(Roles))
GATES = tuple(each.name for each in fields(Gates))


@dataclass(frozen=True, eq=False)
class StudySettings(Mapping[str, Any]):
    """The flags of `maskshap study`, by the same names. `study.json` stores them as they are.

    What a user leaves open, such as the task or the maskings, `make_plan` fills in. The settings
    are a mapping too:

    >>> settings = StudySettings(target=["y"], repeats=3)
    >>> settings.repeats, settings["target"], settings.gates.max_linkage
    (3, ['y'], 0.2)
    """

    target: list[Any] = field(default_factory=list)
    sensitive: list[Any] = field(default_factory=list)
    person: list[Any] = field(default_factory=list)
    categorical: list[Any] = field(default_factory=list)
    keep: list[Any] = field(default_factory=list)
    drop: list[Any] = field(default_factory=list)
    weight: Any = None
    categories: bool | None = None  # whether categories and dates are studied

    task: str | None = None
    mask: list[str] = field(default_factory=list)
    mask_target: bool = False
    model: list[str] = field(default_factory=list)
    frames: bool | None = None  # whether a user's estimators get frames; None leaves it to them
    game: str = "baseline"
    samples: int | None = None
    repeats: int = 5
    all_repeats: bool = False  # also for a default setting that the first repeat rules out
    rows: int = MOST_ROWS
    seed: int = 0

    k: int | None = None
    l: int | None = None  # noqa: E741
    t: float | None = None
    max_linkage: float | None = None
    max_inference: float | None = None
    max_membership: float | None = None

    source: str | None = None  # how a command finds the table: a file, or a bundled table's name
    reading: list[str] = field(default_factory=list)  # the flags that read it the same way

    # No user sets the rest.
    unstudied: list[str] = field(default_factory=list)  # columns that a release must drop
    default_masks: bool = False  # whether `mask` holds the defaults, as none was named
    custom: bool = False  # whether it was given Python objects, which no command can name
    measured_as: int = FORMAT_VERSION

    @property
    def roles(self) -> Roles:
        return Roles(**{name: tuple(self[name]) for name in ROLES})

    @property
    def gates(self) -> Gates:
        return Gates(**{name: self[name] for name in GATES}).with_defaults()

    def with_roles(self, roles: Roles) -> "StudySettings":
        named: dict[str, Any] = {name: list(getattr(roles, name)) for name in ROLES}
        return replace(self, **named)

    def with_gates(self, gates: Gates) -> "StudySettings":
        return replace(self, **{name: getattr(gates, name) for name in GATES})

    def checked(self) -> "StudySettings":
        """The same settings in plain types and exact spellings. A bad value is refused."""
        return replace(
            self.with_gates(self.gates),
            task=None if self.task is None else checks.find(self.task, TASKS, "task"),
            mask_target=bool(self.mask_target),
            all_repeats=bool(self.all_repeats),
            frames=None if self.frames is None else bool(self.frames),
            game=checks.find(self.game, GAMES, "game"),
            samples=None if self.samples is None else checks.whole(self.samples, "samples"),
            repeats=checks.whole(self.repeats, "repeats", most=MOST_REPEATS),
            rows=checks.whole(self.rows, "rows"),
            seed=checks.whole(self.seed, "seed", least=0),
        )

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))
