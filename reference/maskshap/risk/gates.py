"""The limits that a release must keep, and the verdict on an assessment."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import astuple, dataclass, replace
from typing import Any

from maskshap import checks
from maskshap.checks import InputError, quoted
from maskshap.risk.estimate import Estimate
from maskshap.risk.results import Assessment, Basis, Finding

# The limits of `release` and of the advice. `specs/reference/risk.md` gives the reasons.
MAX_LINKAGE = 0.2  # what classes of five give
MAX_INFERENCE = 0.5  # being in the file may halve an attacker's error, and no more

SLACK = 1e-12  # n shares of 1/5 can average to a hair above 0.2
# Warnings that change what a pass means, and so stand in the verdict's own line.
IN_THE_VERDICT = (
    *("repeated-identifier", "unconfirmed-order", "sorted"),
    *("suppressed", "singles-out", "no-assignment", "own-values", "unchanged"),
)
INFERENCE_CODES = {"inference", "membership", "too-wide", "not-measured"}


@dataclass(frozen=True)
class Gates:
    """Limits on an assessment. None is no limit. `max_inference` limits membership too."""

    k: int | None = None
    l: int | None = None  # noqa: E741, as the field calls it l-diversity
    t: float | None = None
    max_linkage: float | None = None
    max_inference: float | None = None

    def __post_init__(self) -> None:
        for name in ("k", "l"):
            if (count := getattr(self, name)) is not None:
                object.__setattr__(self, name, checks.whole(count, name))
        for name in ("t", "max_linkage", "max_inference"):
            if (share := getattr(self, name)) is None:
                continue
            if checks.amount(share, name) > 1:
                raise InputError(f"{name} = {share} is not allowed.", "Use a share from 0 to 1.")
            object.__setattr__(self, name, float(share))

    @property
    def asked(self) -> bool:
        return any(limit is not None for limit in astuple(self))

    def with_defaults(self) -> "Gates":
        """These gates, with the default limits on linkage and inference where they have none."""
        return replace(
            self,
            max_linkage=MAX_LINKAGE if self.max_linkage is None else self.max_linkage,
            max_inference=MAX_INFERENCE if self.max_inference is None else self.max_inference,
        )

    def check_roles(self, sensitive: Collection[Any]) -> None:
        """Refuse a limit that has no column to apply to."""
        for name, limit in (("l", self.l), ("t", self.t)):
            if limit is not None and not sensitive:
                raise InputError(
                    f"--{name} limits what a sensitive column gives away, but none is named.",
                    "Name one with --sensitive.",
                    code="needs-sensitive",
                )


@dataclass(frozen=True)
class Judgement:
    passed: bool
    failures: tuple[Finding, ...]
    caveats: tuple[Finding, ...]  # what a pass does not cover
    held: tuple[str, ...] = ()  # the gates that were clearly kept, such as "--k 5"


def judge(
    assessment: Assessment,
    gates: Gates,
    *,
    shuffled: bool = False,
    faults: Iterable[Finding] = (),
) -> Judgement:
    """Hold an assessment to the gates.

    Copies fail whatever the gates are. So does an order of rows that gives a column away, unless
    the rows will be `shuffled`. `faults` are the caller's own reasons to fail.

    >>> judge(Assessment(smallest_class=2, linkage=0.5), Gates(k=3)).failures
    (Finding(code='k', sentence='the smallest class is 2, below --k 3'),)
    """
    failures = [*_of_classes(assessment, gates), *_of_records(assessment, gates)]
    caveats = list(_caveats(assessment, gates))
    if (limit := gates.max_inference) is not None:
        for code, subject, estimate in _estimates(assessment):
            if estimate.value > limit + SLACK and estimate.low > 0:
                sentence = f"{subject} is {estimate}, above --max-inference {limit:g}"
                failures.append(Finding(code, sentence))
            elif estimate.high > limit + SLACK:
                doubt = f"too wide to tell whether it is under {limit:g}"
                caveats.append(Finding("too-wide", f"{subject} is {estimate}, {doubt}"))
    if not shuffled:
        for leak in assessment.order_leaks:
            if leak.code == "order":
                failures.append(Finding(leak.code, f"{leak.sentence}, so shuffle the rows"))
            else:
                caveats.append(leak)
    failures += faults
    held = _held(gates, {finding.code for finding in (*failures, *caveats)})
    return Judgement(not failures, tuple(failures), tuple(caveats), tuple(held))


def _held(gates: Gates, codes: set[str]) -> Iterator[str]:
    """The gates that no failure or caveat with these codes speaks against."""
    for flag, limit, against in (
        ("--k", gates.k, {"k"}),
        ("--l", gates.l, {"l"}),
        ("--t", gates.t, {"t"}),
        ("--max-linkage", gates.max_linkage, {"linkage"}),
        ("--max-inference", gates.max_inference, INFERENCE_CODES),
    ):
        if limit is not None and not codes & against:
            yield f"{flag} {limit:g}"
    if "copies" not in codes:
        yield "no copies"


def _of_classes(found: Assessment, gates: Gates) -> Iterator[Finding]:
    if gates.k is not None and found.smallest_class < gates.k:
        size = f"{found.smallest_class}{' in people' if found.person else ''}"
        yield Finding("k", f"the smallest class is {size}, below --k {gates.k}")
    elif gates.k is not None and found.rows > found.records:
        yield Finding("k", "there are more rows than records, so a class may hold one record only")
    if gates.l is not None and found.diversity is None:
        yield Finding("l", "l was not measured, as no sensitive column is released")
    elif gates.l is not None and found.diversity is not None and found.diversity < gates.l:
        yield Finding("l", f"l is {found.diversity}, below --l {gates.l}")
    if gates.t is not None and found.closeness is None:
        yield Finding("t", "t was not measured, as no sensitive column is released")
    elif gates.t is not None and found.closeness is not None and found.closeness > gates.t + SLACK:
        yield Finding("t", f"t is {found.closeness:.4g}, above --t {gates.t:g}")


def _of_records(found: Assessment, gates: Gates) -> Iterator[Finding]:
    if (limit := gates.max_linkage) is not None and found.linkage > limit + SLACK:
        verb = "may be" if found.basis == Basis.BOUND else "is"
        sentence = f"linkage {verb} {found.linkage:.4g}, above --max-linkage {limit:g}"
        yield Finding("linkage", sentence)
    if found.copies:
        rows = "1 row is a copy" if found.copies == 1 else f"{found.copies:,} rows are copies"
        cure = "mask every row or, if rounded noise hit records by chance, form groups"
        yield Finding("copies", f"{rows} of a record, with too few others to hide among ({cure})")


def _estimates(found: Assessment) -> Iterator[tuple[str, str, Estimate]]:
    for name, estimate in found.inferences.items():
        yield "inference", f'inference of "{name}"', estimate
    if found.membership_estimate:
        yield "membership", "membership", found.membership_estimate


def _caveats(found: Assessment, gates: Gates) -> Iterator[Finding]:
    if found.kept:
        sentence = f"{quoted(found.kept)} {'was' if len(found.kept) == 1 else 'were'} not counted"
        if risk := found.with_kept:
            bound = "at most " if found.basis == Basis.BOUND else ""
            sentence += (
                f" (with all columns, the smallest class is {risk.smallest_class} "
                f"and linkage is {bound}{risk.linkage:.1%})"
            )
        yield Finding("kept", sentence)
    if found.homogeneous and found.smallest_class > 1 and gates.l is None:
        sentence = f"{found.homogeneous:,} rows are in a class with one sensitive value"
        yield Finding("homogeneous", sentence)
    if gates.max_inference is not None and found.membership is not None:
        measured = [str(name) for name in found.inferences]
        secrets = dict.fromkeys((*found.sensitive, *found.secrets))
        if others := [name for name in secrets if str(name) not in measured]:
            yield Finding("not-measured", f"inference of {quoted(others)} could not be measured")
    if found.membership is None and (found.sensitive or gates.max_inference is not None):
        yield Finding("not-measured", "inference and membership were not measured")
    if found.basis == Basis.SAMPLE and gates.max_linkage is not None:
        yield Finding("sample", "linkage is from a sample of the records")
    yield from (warning for warning in found.warnings if warning.code in IN_THE_VERDICT)
