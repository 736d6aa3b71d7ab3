"""Numbers as ARX, sdcMicro and pandas generalise them: intervals, and top and bottom codes."""

import math
import re

NUMBER = r"[-+]?(?:(?:\d+(?:[.,]\d+)?|\.\d+)(?:e[-+]?\d+)?|inf)"
POINTED = NUMBER.replace("[.,]", r"\.")  # where a comma parts the ends, it is no decimal mark
SHAPES = [
    re.compile(shape, re.IGNORECASE)
    for shape in (
        rf"[\[\](]\s*(?P<low>{POINTED})\s*,\s*(?P<high>{POINTED})\s*[\[\])]",
        rf"[\[\](]?\s*(?P<low>{NUMBER})\s*(?:-|–|~|;|\.\.|to)\s*(?P<high>{NUMBER})\s*[\[\])]?",
        rf"(?P<low>{NUMBER})\s*(?:\+|(?:or|and) (?:more|over|older|above))",
        rf"(?:>=?|≥|over|above)\s*(?P<low>{NUMBER})",
        rf"(?:<=?|≤|under|below|up to)\s*(?P<high>{NUMBER})",
    )
]
SUPPRESSED = re.compile(r"\*+")


def ends(text: str) -> tuple[float, float] | None:
    """The least and the most that a cell stands for, or None if it names no number.

    >>> ends("30-39"), ends("[-5, 2.5["), ends("6+"), ends("<18"), ends("7"), ends("*")
    ((30.0, 39.0), (-5.0, 2.5), (6.0, inf), (-inf, 18.0), (7.0, 7.0), None)
    """
    text = text.strip().removeprefix("'")  # a spreadsheet's guard
    if re.fullmatch(NUMBER, text, re.IGNORECASE):
        value = _number(text)
        return (value, value) if math.isfinite(value) else None
    for shape in SHAPES:
        if match := shape.fullmatch(text):
            found = match.groupdict()
            low, high = _number(found.get("low", "-inf")), _number(found.get("high", "inf"))
            return (low, high) if low <= high else None
    return None


def _number(text: str) -> float:
    return float(text.replace(",", "."))
