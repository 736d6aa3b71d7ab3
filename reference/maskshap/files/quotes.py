"""Double quotes that people type into cells, where a reader expects them around cells."""

import re

from maskshap.checks import InputError
from maskshap.files.grid import JOINT, Grid, counted
from maskshap.files.layout import SAMPLE_ROWS, usual_width

CURE = "If quotes are ordinary characters in this file, pass --quote none."
LINE_END = re.compile(r"\r\n?|\n")


def enclosed(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def mended(text: str, separator: str) -> str:
    """The text, once cells such as `"Big Al" Smith` and `"Ann" ` are quoted by the rules."""
    ends = re.escape(separator) + r"\r\n"

    def mend(cell: re.Match[str]) -> str:
        if not cell["rest"].strip():
            return cell["quoted"]
        return cell[0] if re.search(f"[{ends}]", cell["quoted"]) else enclosed(cell[0].strip())

    return re.sub(rf'(?<![^{ends}]) *(?P<quoted>"(?:[^"]|"")*+")(?P<rest>[^{ends}]*)', mend, text)


def check_swallowed(grid: Grid, separator: str, notes: list[str]) -> None:
    """Refuse or note cells of several lines that hold a row's worth of separators.

    Between two ditto marks, the rest of one record and the start of another become a single cell.
    """
    width = usual_width(grid.cells(row) for row in range(min(len(grid), SAMPLE_ROWS)))
    spans = []
    for line, row in zip(grid.lines, grid.rows, strict=True):
        if "\n" not in row and "\r" not in row:
            continue
        for cell in row.split(JOINT):
            if LINE_END.search(cell) and cell.count(separator) >= width - 1:
                spans.append(f"lines {line} to {line + len(LINE_END.findall(row))}")
                edges = cell.strip(" ")[0] + cell.strip(" ")[-1]
                if separator != " " and set(edges) <= {separator, "\r", "\n"}:
                    raise InputError(
                        f"{spans[-1]} would be one record, as a lone quote on each encloses all "
                        f"between them. {CURE} If that is one cell, pass --quote double."
                    )
    if spans:
        notes.append(
            f"Quotes join lines that look like records, in {counted(len(spans), 'place')}: "
            f"{', '.join(spans[:5])}. {CURE}"
        )
