"""What `mask` and `audit` say of a masked file."""

from maskshap.checks import quoted
from maskshap.report.text import printable
from maskshap.risk.exposure import Exposure
from maskshap.risk.nearest_row import Risk


def describe(exposure: Exposure) -> str:
    """Three figures, and a sentence on each thing that bears on them."""
    risk, loss = exposure.risk, exposure.information_loss
    bound = "" if exposure.in_order else "at most "

    def figures(risk: Risk) -> str:
        return (
            f"the smallest class is {risk.smallest_class} and linkage is {bound}{risk.linkage:.1%}"
        )

    lines = [
        f"Smallest class:    {risk.smallest_class}",
        f"Linkage:           {bound}{risk.linkage:.1%}",
        f"Information loss:  {'not measured' if loss is None else f'{loss:.2f}%'}",
    ]
    if not exposure.in_order:
        lines.append(
            "The rows do not seem to be in the original's order, which hides links from an audit "
            "but not from an attacker. Audit the file before its rows are shuffled or sorted."
        )
    if exposure.unmasked:
        lines.append(
            f"Counted as known to an attacker, being unchanged, text or new: "
            f"{quoted(exposure.unmasked)}. --keep leaves a column out of the figures."
        )
    if exposure.masked_risk:
        lines.append(f"On the masked numbers alone, {figures(exposure.masked_risk)}.")
    if exposure.gaps:
        lines.append(f"Missing cells, which tell rows apart, remain in {quoted(exposure.gaps, 5)}.")
    if exposure.close and risk.smallest_class == 1:
        lines.append(f"Barely masked, and easy to link by: {quoted(exposure.close)}.")
    if exposure.kept_risk:
        lines.append(
            f"Kept, and not counted above: {quoted(exposure.kept)}. For someone who knows those "
            f"values too, {figures(exposure.kept_risk)}."
        )
    return "\n".join(map(printable, lines))
