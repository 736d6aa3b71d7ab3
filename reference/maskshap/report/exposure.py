"""What `mask`, `release` and `audit` say of a masked file."""

from collections.abc import Iterator

from maskshap.checks import quoted
from maskshap.report.text import printable
from maskshap.risk.gates import Judgement
from maskshap.risk.nearest_row import Risk
from maskshap.risk.results import Assessment, Basis

LABEL = 19  # characters before a figure
SOURCES = {Basis.SAMPLE: " (from a sample)", Basis.RECORD: " (from the record)"}


def describe(found: Assessment, loss: float | None = None) -> str:
    """The figures, and a sentence on each thing that bears on them. `loss` is in percent."""
    figures = [f"{label + ':':<{LABEL}}{figure}" for label, figure in _figures(found, loss)]
    return "\n".join(map(printable, [*figures, *_sentences(found)]))


def verdict(judgement: Judgement) -> str:
    """One line: why a file failed, or which gates held and what the pass does not cover."""
    if not judgement.passed:
        return printable(f"FAILED: {'; '.join(each.sentence for each in judgement.failures)}.")
    passed = f"PASSED what was asked ({', '.join(judgement.held)})"
    caveats = "; ".join(each.sentence for each in judgement.caveats)
    return printable(f"{passed}, but {caveats}." if caveats else f"{passed}.")


def _figures(found: Assessment, loss: float | None) -> Iterator[tuple[str, str]]:
    yield "Smallest class", f"{found.smallest_class}{' (in people)' if found.person else ''}"
    yield "Linkage", _linkage(found, found.linkage) + SOURCES.get(found.basis, "")
    if len(found.attacks) > 1:
        yield "  best attacker", max(found.attacks, key=found.attacks.__getitem__)
        if found.outlier_linkage is not None:
            yield "  of outliers", f"{found.outlier_linkage:.1%} of the most extreme 5% of records"
    if found.copies:
        yield "Copies", f"{found.copies:,} of {found.rows:,} rows equal a record"
    if found.diversity is not None:
        alike = f" ({found.homogeneous:,} rows are in a class with one sensitive value)"
        yield "Diversity (l)", f"{found.diversity}{alike if found.homogeneous else ''}"
        yield "Closeness (t)", f"{found.closeness:.3f}"
    for name, estimate in found.inferences.items():
        yield "Inference", f'{estimate} for "{name}"'
    for name, estimate in found.rare_inferences.items():
        yield "Inference", f'{estimate} for "{name}", which no gate covers'
    if found.membership_estimate:
        yield "Membership", str(found.membership_estimate)
    yield "Information loss", "not measured" if loss is None else f"{loss:.2f}%"


def _linkage(found: Assessment, share: float) -> str:
    return f"{'at most ' if found.basis == Basis.BOUND else ''}{share:.1%}"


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
