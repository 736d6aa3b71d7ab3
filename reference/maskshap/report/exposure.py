"""What `mask`, `release` and `audit` say of a masked file: its figures, and the verdict."""

from collections.abc import Iterator

from maskshap.checks import quoted
from maskshap.report.text import printable
from maskshap.risk.estimate import Estimate
from maskshap.risk.gates import Guarantee, Judgement, flag
from maskshap.risk.nearest_row import Risk
from maskshap.risk.results import Assessment, Basis

LABEL = 19  # characters before a figure
UNUSUAL = "  unusual people"
MOST_SHOWN = 3  # rare answers in the figures, and reasons in a verdict
SOURCES = {Basis.SAMPLE: " (from a sample)", Basis.RECORD: " (from the record)"}
UNCHECKED = {  # what a lifted gate leaves open
    "l": "whether a group shares one secret",
    "t": "how far a group hints at a secret",
    "max_linkage": "whether a person's row can be found",
    "max_inference": "whether a secret can be guessed",
    "max_membership": "whether it shows who is in the file",
}


def describe(found: Assessment, loss: float | None = None) -> str:
    """The figures, and a sentence on each thing that bears on them. `loss` is in percent."""
    figures = [f"{label + ':':<{LABEL}}{figure}" for label, figure in _figures(found, loss)]
    return "\n".join(map(printable, [*figures, *_sentences(found)]))


def verdict(judgement: Judgement, next_step: str = "") -> str:
    """Three lines: passed or not, what an attacker learns of the unusual people, and what next.

    `next_step` is one or more whole sentences, which stand after "Next:".
    """
    if not next_step and judgement.passed:
        next_step = "Hand over this file, and no other version of the same people's records."
    next_step = next_step or "Do not hand this file over. Mask it more strongly."
    lines = _outcome(judgement), _what_is_learnt(judgement.assessment), f"Next: {next_step}"
    return "\n".join(map(printable, lines))


def _outcome(judgement: Judgement) -> str:
    if not judgement.passed:
        reasons = [failure.sentence for failure in judgement.failures]
        if len(reasons) > MOST_SHOWN + 1:
            reasons[MOST_SHOWN:] = [f"and {len(reasons) - MOST_SHOWN} more figures fail"]
        sentences = [f"FAILED: {'; '.join(reasons)}."]
    elif judgement.guarantee:
        sentences = [_guaranteed(judgement.guarantee)]
    else:
        sentences = [f"PASSED: the file keeps these limits: {', '.join(judgement.held)}."]
    if lifted := [f"{UNCHECKED[gate]} ({flag(gate, 1)})" for gate in judgement.gates.lifted]:
        sentences.append(f"Lifted, and so not checked: {'; '.join(lifted)}.")
    if judgement.passed and judgement.caveats:
        sentences.append(f"But {'; '.join(each.sentence for each in judgement.caveats)}.")
    return " ".join(sentences)


def _guaranteed(guarantee: Guarantee) -> str:
    return (
        f"PASSED: the file is synthetic, with differential privacy for each {guarantee.unit} "
        f"(epsilon {guarantee.epsilon:g}, delta {guarantee.delta:g}, by {guarantee.method}). "
        "That holds against every attacker, so no gate applies."
    )


def _what_is_learnt(found: Assessment) -> str:
    """The figures of the unusual people in plain words. A range is a 95% interval."""
    if found.basis == Basis.SYNTHETIC:
        clauses = ["finds nobody's row, as no row stands for a person"]
    elif found.outlier_linkage is None:
        clauses = ["may or may not find their rows"]
    else:
        clauses = [f"finds the row of {_linkage_of_unusual(found, digits=0)}"]
    if membership := found.outlier_membership_estimate:
        right = [f"{(1 + each) / 2:.0%}" for each in _bounds(membership)]
        clauses.append(
            "tells one who is in the file from one who is not {} of the time ({} to {}; a coin "
            "gets 50%)".format(*right)
        )
    if found.outlier_inferences:
        name, worst = max(found.outlier_inferences.items(), key=lambda pair: pair[1].value)
        fewer = [f"{max(each, 0):z.0%}" for each in _bounds(worst)]
        clauses.append(
            f'guesses their "{name}" with {fewer[0]} fewer errors ({fewer[1]} to {fewer[2]}) '
            "than if they were not in the file"
        )
    people = f"{found.outliers:,} most unusual people" if found.outliers else "most unusual people"
    sentence = f"An attacker who knows the {people} {'; '.join(clauses)}."
    if not membership:
        sentence += " What else the file shows of them was not measured."
    return sentence


def _bounds(estimate: Estimate) -> tuple[float, float, float]:
    return estimate.value, estimate.low, estimate.high


def _figures(found: Assessment, loss: float | None) -> Iterator[tuple[str, str]]:
    if found.basis != Basis.SYNTHETIC:
        yield "Smallest class", f"{found.smallest_class}{' (in people)' if found.person else ''}"
        yield "Linkage", _linkage(found, found.linkage) + SOURCES.get(found.basis, "")
        if len(found.attacks) > 1:
            yield "  best attacker", max(found.attacks, key=found.attacks.__getitem__)
        if found.outlier_linkage is not None:
            yield UNUSUAL, _linkage_of_unusual(found, digits=1)
        if found.diversity is not None:
            alike = f" ({found.revealed or 0:,} rows are in a class that gives their secret away)"
            yield "Diversity (l)", f"{found.diversity}{alike if found.revealed else ''}"
            yield "Closeness (t)", f"{found.closeness:.3f}"
    if found.copies:
        how = " by chance" if found.basis == Basis.SYNTHETIC else ""
        yield "Copies", f"{found.copies:,} of {found.rows:,} rows equal a record{how}"
    for name in _secrets_shown(found):
        yield "Inference", f'{found.inferences[name]} for "{name}"'
        if name in found.outlier_inferences:
            yield UNUSUAL, str(found.outlier_inferences[name])
    if found.membership_estimate:
        yield "Membership", str(found.membership_estimate)
    if found.outlier_membership_estimate:
        yield UNUSUAL, str(found.outlier_membership_estimate)
    if found.basis != Basis.SYNTHETIC:
        yield "Information loss", "not measured" if loss is None else f"{loss:.2f}%"


def _secrets_shown(found: Assessment) -> list[object]:
    """The secrets that the user named, and the few rare answers that leak most."""
    rare = sorted(found.rare_inferences, key=lambda name: -found.inferences[name].value)
    return [name for name in found.inferences if name not in rare[MOST_SHOWN:]]


def _linkage(found: Assessment, share: float, digits: int = 1) -> str:
    return f"{'at most ' if found.basis == Basis.BOUND else ''}{share:.{digits}%}"


def _linkage_of_unusual(found: Assessment, digits: int) -> str:
    share = _linkage(found, found.outlier_linkage or 0, digits)
    if estimate := found.outlier_linkage_estimate:
        return f"{share} ({max(estimate.low, 0):z.0%} to {estimate.high:.0%})"
    return share


def _sentences(found: Assessment) -> Iterator[str]:
    def figures(risk: Risk) -> str:
        linkage = _linkage(found, risk.linkage)
        return f"the smallest class is {risk.smallest_class} and linkage is {linkage}"

    if found.basis == Basis.BOUND and found.rows != found.records:
        yield "Rows were removed or added, and cannot be paired. So linkage is an upper bound."
    elif found.basis == Basis.BOUND:
        yield (
            "The rows do not seem to be in the original's order, which hides links from an audit "
            "but not from an attacker. So linkage is an upper bound. Audit the file before its "
            "rows are shuffled, or pass the --record of its release."
        )
    if found.unmasked:
        names = quoted(found.unmasked)
        yield f"Counted as known to an attacker, being unchanged, recoded or new: {names}."
    if found.masked_alone:
        yield f"On the masked numbers alone, {figures(found.masked_alone)}."
    if found.with_kept:
        yield (
            f"Kept, and not counted above: {quoted(found.kept)}. For someone who knows those "
            f"values too, {figures(found.with_kept)}."
        )
    for finding in (*found.order_leaks, *found.warnings):
        yield f"{finding.sentence[0].upper()}{finding.sentence[1:]}."
