"""Numbers as people write them.

A cell's shape is its text with each digit but a leading zero turned into 9. A million cells have
a few dozen shapes, so the grammar judges shapes, and `float` then converts the cells exactly.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from maskshap.checks import Floats

JOINT = "\0"  # between the cells of a column that is held as one string
MARKS = ".,"
CURRENCIES = "$€£¥₹"
# In a column of text only these are missing: "None", "-" and "Na" may be labels.
MISSING_TEXT = {"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "***", r"\N"}
MISSING_NUMBER = re.compile(
    r"|\?|#?n/?a|n\.a\.|<na>|-?nan|null|none|\\n|\*+|\.+|[-–—]+"
    r"|#(div/0!|value!|ref!|num!|null!|name\?)",
    re.IGNORECASE,
)
# Full-width forms, the minus sign, and the spaces and apostrophe that group thousands.
PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−\u00a0\u202f\u2009’", "-   '"
)
NINES = str.maketrans("012345678\1", "9999999990")


def pattern(mark: str) -> str:
    """The regular expression of one number that has this decimal mark. It captures no group.

    >>> re.findall(pattern("."), "from 1,000 to $2,500.50")
    ['1,000', '$2,500.50']
    """
    point, groupers = re.escape(mark), MARKS.replace(mark, "") + " '"
    wholes = [rf"[1-9][0-9]{{0,2}}(?:[{by}][0-9]{{3}})+" for by in groupers]
    if mark == ".":
        wholes.append(r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}")  # lakhs, as in 12,34,567
    digits = rf"(?:{'|'.join(wholes)}|[0-9]+)(?:{point}[0-9]*)?|{point}[0-9]+"
    before = rf"[-+](?:[{CURRENCIES}] ?)?|[{CURRENCIES}] ?-?"
    return rf"(?:{before})?(?:{digits})(?:[eE][-+]?[0-9]+)?(?: ?[%{CURRENCIES}])?"


# Accountants put a negative amount in brackets, where it has no sign.
GRAMMARS = {
    mark: re.compile(rf"{pattern(mark)}|\((?![-+]|\W+-){pattern(mark)}\)") for mark in MARKS
}


def shape(text: str) -> str:
    """The shape of a cell, or of each cell in a joined column.

    >>> shape("-1,204.05"), shape("0,125")
    ('-9,999.99', '0,999')
    """
    plain = text if text.isascii() else text.translate(PLAIN)
    return re.sub(r"0(?<![0-9.,]0)", "\1", plain.replace("\1", "\2")).translate(NINES)


@lru_cache(maxsize=4096)
def marks_of(form: str) -> str:
    """The decimal marks with which a cell of this shape is a number.

    >>> [marks_of(form) for form in ("9.9", "9,9", "9,999", "9.999,9", "9 kg")]
    ['.', ',', '.,', ',', '']
    """
    return "".join(mark for mark in MARKS if GRAMMARS[mark].fullmatch(form.strip()))


def is_number(cell: str) -> bool:
    return bool(marks_of(shape(cell)))


def value(cell: str, mark: str = ".") -> float | None:
    """The number in one cell, or None. `mark` settles a cell that has two readings.

    >>> value("12,500"), value("12,500", ","), value("12,5"), value("5%"), value("many")
    (12500.0, 12.5, 12.5, 5.0, None)
    """
    marks = marks_of(shape(cell))
    return float(convert(cell, mark if mark in marks else marks)[0]) if marks else None


def decimal_mark(cells: Iterable[str], default: str = ".") -> str:
    """The decimal mark that most numbers in these cells need, or `default` if none needs one.

    >>> decimal_mark(["1,000-2,000", "12,500"]), decimal_mark(["1,000-2,000", "under 0,5"])
    ('.', ',')
    """
    votes = Counter(map(marks_of, re.findall(r"\d+(?:[.,]\d+)+", shape(JOINT.join(cells)))))
    return max(MARKS, key=votes.__getitem__) if votes["."] != votes[","] else default


def is_missing(cell: str) -> bool:
    """Whether a cell, or its shape, stands for a missing number."""
    return MISSING_NUMBER.fullmatch(cell.strip()) is not None


def is_ambiguous(form: str) -> bool:
    """Whether the value depends on the decimal mark, as that of 1,234 does."""
    return marks_of(form) == MARKS and any(mark in form for mark in MARKS)


@dataclass(frozen=True)
class Census:
    """How many of a column's cells have each shape."""

    numbers: Counter[str]
    missing: Counter[str]
    others: Counter[str]

    def votes(self, mark: str) -> int:
        """How many cells are numbers with this decimal mark and no other."""
        return sum(count for form, count in self.numbers.items() if marks_of(form) == mark)


def take_census(column: str) -> Census:
    census = Census(Counter(), Counter(), Counter())
    for form, count in Counter(shape(column).split(JOINT)).items():
        if is_missing(form):
            census.missing[form] = count
        else:
            (census.numbers if marks_of(form) else census.others)[form] = count
    return census


def parts(form: str, mark: str) -> tuple[str, bool, bool]:
    """A number's unit, whether it groups its thousands, and whether brackets make it negative."""
    unit = "".join(sign for sign in form if sign in CURRENCIES + "%")
    grouped = re.search(rf"\d[{MARKS.replace(mark, '')} ']\d", form)
    return unit, grouped is not None, "(" in form


def convert(column: str, mark: str, missing: Collection[str] = ()) -> Floats:
    """The values of a joined column, whose cells are numbers or have a shape in `missing`."""
    plain = column if column.isascii() else column.translate(PLAIN)
    ornaments = MARKS.replace(mark, "") + CURRENCIES + "% ')"
    cells = plain.translate(str.maketrans(mark + "(", ".-", ornaments)).split(JOINT)
    if missing:
        forms = shape(column).split(JOINT)
        cells = ["nan" if f in missing else cell for cell, f in zip(cells, forms, strict=True)]
    return np.fromiter(map(float, cells), float, len(cells))


def spell(number: float, mark: str) -> str:
    """The fewest digits that read back as this number, and that nobody can take for thousands.

    >>> spell(0.1 + 0.2, "."), spell(1.125, ",")
    ('0.30000000000000004', '1,1250')
    """
    text = repr(number)
    padding = "0" if text[-4:-3] == "." and is_ambiguous(shape(text)) else ""
    return text.replace(".", mark) + padding


def plain_value(cell: str, mark: str) -> float | None:
    """The number that a spreadsheet would show as this cell is written, if there is one.

    >>> [plain_value(cell, ",") for cell in ("-5", "2,5", "2,50", "+5", "05", "5%", "1E5")]
    [-5, 2.5, None, None, None, None, None]
    """
    text = cell.strip().replace(mark, ".")
    if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text):  # a spreadsheet shows 15 digits
        return int(text)
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) and text in (repr(number), spell(number, ".")) else None
