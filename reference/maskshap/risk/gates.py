"""The limits that a release must keep, and whether an assessment keeps them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from maskshap import checks
from maskshap.checks import InputError, quoted
from maskshap.risk.estimate import Estimate
from maskshap.risk.results import Assessment, Basis, Finding

# The default limits. `specs/reference/risk.md` gives the reasons.
MAX_LINKAGE = 0.2  # what classes of five give
MAX_INFERENCE = 0.5  # being in the file may halve an attacker's error, and no more
LEEWAY = 0.2  # how far the top of an estimate's 95% interval may lie above its limit

SLACK = 1e-12  # n shares of 1/5 can average to a hair above 0.2
LIFTABLE = ("l", "t", "max_linkage", "max_inference", "max_membership")  # by a limit of 1
# Warnings that change what a pass means, and so stand in the verdict.
IN_THE_VERDICT = ("unconfirmed-order", "sorted", "suppressed", "singles-out")
# Warnings that fail a gate, though no figure shows them.
FAILING = {"own-values": "max_membership", "unchanged": "max_linkage"}


@dataclass(frozen=True)
class Gates:
    """Limits on an assessment. None stands for the default, and a limit of 1 lifts its gate.

    `k` and `t` have no default. That of `l` is that no class gives a secret away, and
    `max_membership` follows `max_inference`.
    """

    k: int | None = None
    l: int | None = None  # noqa: E741, as the field calls it l-diversity
    t: float | None = None
    max_linkage: float | None = None
    max_inference: float | None = None
    max_membership: float | None = None

    def __post_init__(self) -> None:
        for name, limit in asdict(self).items():
            if limit is None:
                continue
            if name in ("k", "l"):
                object.__setattr__(self, name, checks.whole(limit, name))
            elif checks.amount(limit, name) <= 1:
                object.__setattr__(self, name, float(limit))
            else:
                raise InputError(f"{name} = {limit} is not allowed.", "Use a share from 0 to 1.")

    @property
    def lifted(self) -> tuple[str, ...]:
        """The names of the gates that a limit of 1 has lifted.

        >>> Gates(max_inference=1).lifted
        ('max_inference', 'max_membership')
        """
        limits = asdict(self.with_defaults())
        return tuple(name for name in LIFTABLE if limits[name] == 1)

    def with_defaults(self) -> "Gates":
        """These gates, with each default share filled in."""
        inference = MAX_INFERENCE if self.max_inference is None else self.max_inference
        return replace(
            self,
            max_linkage=MAX_LINKAGE if self.max_linkage is None else self.max_linkage,
            max_inference=inference,
            max_membership=inference if self.max_membership is None else self.max_membership,
        )

    def in_force(self) -> dict[str, float]:
        """The limit of each gate that has one and is not lifted, by name."""
        limits, lifted = asdict(self.with_defaults()), self.lifted
        return {n: limit for n, limit in limits.items() if limit is not None and n not in lifted}

    def check_roles(self, sensitive: Collection[Any]) -> None:
        """Refuse a limit that has no column to apply to."""
        for name in ("l", "t"):
            if name in self.in_force() and not sensitive:
                raise InputError(
                    f"--{name} limits what a sensitive column gives away, but none is named.",
                    "Name one with --sensitive.",
                    code="needs-sensitive",
                )


def flag(gate: str, limit: float) -> str:
    """A gate as a command takes it, such as "--max-linkage 0.2"."""
    return f"--{gate.replace('_', '-')} {limit:g}"


@dataclass(frozen=True)
class Guarantee:
    """The (ε, δ)-differential privacy of a release, which stands in place of the gates."""

    epsilon: float
    delta: float
    unit: str  # whom it protects: "row" or "person"
    method: str


@dataclass(frozen=True)
class Judgement:
    """Whether an assessment keeps its gates, and why."""

    assessment: Assessment
    gates: Gates  # as they were applied, with the defaults filled in
    failures: tuple[Finding, ...] = ()
    caveats: tuple[Finding, ...] = ()  # what a pass does not cover
    held: tuple[str, ...] = ()  # the gates that were measured and kept, such as "--k 5"
    guarantee: Guarantee | None = None  # with one, no gate was applied

    @property
    def passed(self) -> bool:
        return not self.failures


def holds(estimate: Estimate, limit: float) -> bool:
    """Whether an estimate is within its limit, and the top of its interval not far above."""
    return estimate.value <= limit + SLACK and estimate.high <= limit + LEEWAY + SLACK


def is_decided(found: Assessment, gates: Gates, *, may_pass: bool) -> bool:
    """Whether more runs of the attack are unlikely to change the verdict.

    That is so if a gate has clearly failed or, once it `may_pass`, if every interval lies within
    its limit.
    """
    limits = gates.in_force()
    if any(_of_classes(found, gates)) or any(_of_records(found, limits)):
        return True
    gated = [(each, limits[gate]) for gate, _, each in gated_estimates(found) if gate in limits]
    # Among dozens of estimates from two runs, one may be far off by luck.
    if any(each.low > limit and each.splits > 2 for each, limit in gated):
        return True
    return may_pass and all(each.high <= limit for each, limit in gated)


def gated_estimates(found: Assessment) -> Iterator[tuple[str, str, Estimate]]:
    """Each estimate of inference or membership, with its gate's name and its subject in words."""
    for whom, inferences, membership in (
        ("", found.inferences, found.membership_estimate),
        (" for the unusual people", found.outlier_inferences, found.outlier_membership_estimate),
    ):
        for name, estimate in inferences.items():
            yield "max_inference", f'inference of "{name}"{whom}', estimate
        if membership:
            yield "max_membership", f"membership{whom}", membership


def judge(
    assessment: Assessment,
    gates: Gates,
    *,
    shuffled: bool = False,
    faults: Iterable[Finding] = (),
    guarantee: Guarantee | None = None,
) -> Judgement:
    """Hold an assessment to the gates, on average and for the unusual people.

    Copies fail whatever the gates are. So does an order of rows that gives a column away, unless
    the rows will be `shuffled`. `faults` are the caller's own reasons to fail. A release with a
    `guarantee` is not gated, since a gate reads the exact records and would break it.

    >>> judge(Assessment(smallest_class=5, linkage=0.2), Gates(k=6)).failures
    (Finding(code='k', sentence='the smallest class is 5, below --k 6'),)
    """
    if guarantee:
        return Judgement(assessment, Gates(), tuple(faults), guarantee=guarantee)
    limits = gates.in_force()
    failures = [*_of_classes(assessment, gates), *_of_records(assessment, limits)]
    caveats = [each for each in assessment.warnings if each.code in IN_THE_VERDICT]
    in_doubt = {FAILING[each.code] for each in failures if each.code in FAILING}
    for gate, finding, fails in _of_estimates(assessment, limits):
        (failures if fails else caveats).append(finding)
        in_doubt.add(gate)
    for leak in () if shuffled else assessment.order_leaks:
        if leak.code == "order":
            failures.append(Finding(leak.code, f"{leak.sentence}, so shuffle the rows"))
        else:
            caveats.append(leak)
    if assessment.kept:
        caveats.append(_kept(assessment))
    failures += faults
    # A failure ends the attack early, which leaves the other intervals wide.
    failures = [failure for failure in failures if failure.code != "too-wide"] or failures

    codes = {failure.code for failure in failures}
    if not assessment.inferences:  # the file may have no secret to guess
        in_doubt.add("max_inference")
    held = [
        flag(gate, limit)
        for gate, limit in limits.items()
        if gate not in in_doubt and gate.removeprefix("max_") not in codes
    ]
    is_grouped = assessment.smallest_class > 1 and assessment.revealed == 0
    held += ["no class gives a secret away"] if is_grouped and gates.l is None else []
    held += [] if "copies" in codes else ["no copies"]
    return Judgement(assessment, gates.with_defaults(), (*failures,), (*caveats,), (*held,))


def _of_classes(found: Assessment, gates: Gates) -> Iterator[Finding]:
    limits = gates.in_force()
    if k := limits.get("k"):
        if found.smallest_class < k:
            size = f"{found.smallest_class}{' in people' if found.person else ''}"
            yield Finding("k", f"the smallest class is {size}, below --k {k}")
        elif found.rows > found.records:
            yield Finding("k", "rows outnumber records, so a class may repeat one person")
    if "l" in limits and found.diversity is None:
        yield Finding("l", "l was not measured, as no sensitive column is released")
    elif found.diversity is not None and found.diversity < limits.get("l", 1):
        yield Finding("l", f"l is {found.diversity}, below --l {gates.l}")
    elif found.revealed and "l" not in gates.lifted:
        yield Finding("l", f"{found.revealed:,} rows are in a class that gives their secret away")
    if "t" in limits and found.closeness is None:
        yield Finding("t", "t was not measured, as no sensitive column is released")
    elif found.closeness is not None and found.closeness > limits.get("t", 1) + SLACK:
        yield Finding("t", f"t is {found.closeness:.4g}, above --t {gates.t:g}")


def _of_records(found: Assessment, limits: dict[str, float]) -> Iterator[Finding]:
    limit, verb = limits.get("max_linkage", 1), "may be" if found.basis == Basis.BOUND else "is"
    for whom, share in (("", found.linkage), (" for the unusual people", found.outlier_linkage)):
        if share is not None and share > limit + SLACK:
            sentence = f"linkage{whom} {verb} {share:.4g}, above {flag('max_linkage', limit)}"
            yield Finding("linkage", sentence)
            break
    yield from (each for each in found.warnings if FAILING.get(each.code) in limits)
    if found.copies:
        rows = "1 row is a copy" if found.copies == 1 else f"{found.copies:,} rows are copies"
        advice = "mask every row or, if rounded noise hit records by chance, form groups"
        yield Finding("copies", f"{rows} of a record, with too few others to hide among ({advice})")


def _of_estimates(
    found: Assessment, limits: dict[str, float]
) -> Iterator[tuple[str, Finding, bool]]:
    """For each estimate that does not hold or is missing: its gate, why, and whether it fails."""
    for gate, subject, estimate in gated_estimates(found):
        if gate not in limits or holds(estimate, limit := limits[gate]):
            continue
        # An attack on a control cannot be run again, so doubt about it means "not measured".
        repeated = estimate.splits > 1
        if estimate.value > limit + SLACK and (repeated or estimate.low > 0):
            sentence = f"{subject} is {estimate}, above {flag(gate, limit)}"
            yield gate, Finding(gate.removeprefix("max_"), sentence), True
        else:
            sentence = f"{subject} is {estimate}, too uncertain for {flag(gate, limit)}"
            yield gate, Finding("too-wide", sentence), repeated

    # A masking that was at hand, but could not be attacked, does not pass unchecked.
    causes = [each.sentence for each in found.warnings if each.code == "no-control"]
    for gate, subject in _not_measured(found):
        if gate in limits:
            sentence = ", as ".join([f"{subject} was not measured", *causes])
            yield gate, Finding("not-measured", sentence), bool(causes)


def _not_measured(found: Assessment) -> Iterator[tuple[str, str]]:
    """Each figure that is missing, with its gate."""
    if names := [name for name in found.secrets if name not in found.inferences]:
        yield "max_inference", f"inference of {quoted(names, 5)}"
    if names := [name for name in found.inferences if name not in found.outlier_inferences]:
        yield "max_inference", f"inference of {quoted(names, 5)} for the unusual people"
    if found.membership is None:
        yield "max_membership", "membership"
    elif found.outlier_membership is None:
        yield "max_membership", "membership for the unusual people"


def _kept(found: Assessment) -> Finding:
    sentence = f"it assumes that no attacker knows {quoted(found.kept)}, and that this is no secret"
    if risk := found.with_kept:
        bound = "at most " if found.basis == Basis.BOUND else ""
        sentence += f" (for one who does know it, linkage is {bound}{risk.linkage:.1%})"
    return Finding("kept", sentence)
