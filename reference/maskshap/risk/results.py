"""The figures of an assessment, and their form in JSON."""

from dataclasses import asdict, dataclass, field, fields, is_dataclass
from enum import StrEnum
from typing import Any

from maskshap.checks import Floats
from maskshap.risk.estimate import Estimate
from maskshap.risk.nearest_row import Risk


class Basis(StrEnum):
    """Where a figure of linkage comes from."""

    MEASURED = "measured"  # on every record
    SAMPLE = "sample"  # on some records, each sought among all rows
    BOUND = "bound"  # the most that any order of the rows could give
    RECORD = "record"  # measured before the rows were shuffled, and stored
    SYNTHETIC = "synthetic"  # no row stands for a record, so there is no link to find


@dataclass(frozen=True)
class Finding:
    """A message for the user. `code` names its kind, so that nobody parses the sentence."""

    code: str
    sentence: str


@dataclass(frozen=True)
class Assessment:
    """What a released table gives away. A figure is None where it could not be measured.

    - `smallest_class`: the fewest rows, or people, that share all counted values. This is k.
    - `linkage`: the share of people whose row the best attacker finds. `attacks` has each
      attacker's share, and `basis` says whether it was measured or is an upper bound.
    - `record_risk`: that attacker's chance for each record, or NaN for one outside its sample.
    - `copies`: released rows that equal a record and stand alone, or in a class smaller than k.
    - `diversity` and `closeness`: l and t, for the worst sensitive column. `homogeneous` counts
      the rows whose class has one sensitive value, and `revealed` those whose class gives a
      secret away: a value that fewer than nine in ten have, or the quartile of a number.
    - `inference`: the share of an attacker's error about a secret that goes away for a member, for
      the worst secret. `inferences` has each one's interval.
    - `membership`: how well members can be told from outsiders, as 2·AUC − 1.
    - `outlier_linkage`, `outlier_inference`, `outlier_membership`: the same for the unusual
      people, who lie farthest from the rest. There are `outliers` of them.
    - `order_leaks`: columns that the order of the rows gives away.
    - `warnings`: what these figures do not cover.
    """

    smallest_class: int
    linkage: float
    attacks: dict[str, float] = field(default_factory=dict)
    record_risk: Floats | None = field(default=None, repr=False, compare=False)
    copies: int = 0
    diversity: int | None = None
    closeness: float | None = None
    inference: float | None = field(init=False, default=None)
    membership: float | None = field(init=False, default=None)
    inferences: dict[Any, Estimate] = field(default_factory=dict)
    membership_estimate: Estimate | None = None
    rare_inferences: dict[Any, Estimate] = field(default_factory=dict)
    outlier_linkage: float | None = None
    homogeneous: int | None = None

    paired: bool = True  # whether row i was taken for record i
    basis: Basis = Basis.MEASURED
    order_leaks: tuple[Finding, ...] = ()
    warnings: tuple[Finding, ...] = ()
    with_kept: Risk | None = None  # for an attacker who knows the kept columns too
    masked_alone: Risk | None = None  # on the changed columns, if others count too

    records: int = 0  # in the original
    rows: int = 0  # in the release
    suppressed: int = 0  # rows that are blank in every counted column
    counted: tuple[Any, ...] = ()  # the columns that an attacker is taken to know
    unmasked: tuple[Any, ...] = ()  # of those: unchanged, recoded or new
    recoded: tuple[Any, ...] = ()  # of those: with intervals, stars or labels of their own
    kept: tuple[Any, ...] = ()
    sensitive: tuple[Any, ...] = ()
    person: tuple[Any, ...] = ()
    secrets: tuple[Any, ...] = ()  # the released columns that are sensitive or targets

    revealed: int | None = None
    outliers: int = 0
    outlier_inference: float | None = field(init=False, default=None)
    outlier_membership: float | None = field(init=False, default=None)
    outlier_linkage_estimate: Estimate | None = None  # if the masking was repeated for it
    outlier_inferences: dict[Any, Estimate] = field(default_factory=dict)
    outlier_membership_estimate: Estimate | None = None

    def __post_init__(self) -> None:
        for name, estimates in (
            ("inference", self.inferences.values()),
            ("outlier_inference", self.outlier_inferences.values()),
            ("membership", [self.membership_estimate]),
            ("outlier_membership", [self.outlier_membership_estimate]),
        ):
            worst = max((estimate.value for estimate in estimates if estimate), default=None)
            object.__setattr__(self, name, worst)

    def as_dict(self) -> dict[str, Any]:
        """The figures as plain data for JSON. Nothing in it is about a single record."""
        names = [each.name for each in fields(self) if each.name != "record_risk"]
        return {name: _plain(getattr(self, name)) for name in names}


def _plain(value: Any) -> Any:
    if isinstance(value, Estimate):
        return value.as_dict()
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) if is_dataclass(item) else str(item) for item in value]
    return str(value) if isinstance(value, Basis) else value
