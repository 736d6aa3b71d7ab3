"""What a workbook holds besides its cells. Any of it can carry the unmasked table.

A workbook is a zip archive of parts. A part counts unless it is known to be harmless, so that one
which we have never met fails an audit.
"""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

FORMULAS = "formulas"
SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
STRINGS = "xl/sharedStrings.xml"
HARMLESS = re.compile(
    r".*/|.*\.rels|\[Content_Types]\.xml|docProps/(app|core)\.xml|docMetadata/LabelInfo\.xml"
    r"|xl/(workbook|styles|sharedStrings|calcChain|metadata)\.xml"
    r"|xl/(theme|tables|persons|printerSettings|featurePropertyBag)/[^/]+"
)
PARTS = {
    "chart sheets": r"xl/chartsheets/.*",
    "charts": r"xl/charts/.*",
    "comments": r"xl/(comments|threadedComments).*|.*\.vml",
    "drawings or text boxes": r"xl/drawings/.*",
    "pictures": r"xl/media/.*|docProps/thumbnail.*",
    "pivot tables or their caches": r"xl/(pivot|slicer|timeline).*",
    "links to other workbooks, with their cached cells": r"xl/externalLinks/.*",
    "queries or a data model": r"xl/(connections|queryTables|model).*",
    "embedded files": r"xl/embeddings/.*",
    "macros": r"xl/(vbaProject|macrosheets).*",
    "custom properties": r"docProps/custom\.xml|customXml/.*",
}
TAG = rb"<(?:\w+:)?"
# Inside the parts that are read, these hold text or numbers that are no cell's value.
ELEMENTS = {
    FORMULAS: rb"f[ >/]",
    "hyperlinks": rb"hyperlink ",
    "page headers or footers": rb"(?:odd|even|first)(?:Header|Footer)>(?!(?:&amp;(?:\"[^\"]*\"|\d+"
    rb"|[A-Za-z])|Page|of|\s)*+<)",  # but for codes such as &P, the page's number
    "rules for entering or colouring cells": rb"(?:dataValidation|formula)[ >]",
    "filters or scenarios": rb"(?:filter|customFilter|scenario) ",
    "defined names": rb"definedName (?![^>]*name=\"_xlnm\.)",
    "a title or description in its properties": rb"(?:title|subject|description|keywords)"
    rb"(?: [^>]*[^/])?>[^<]",
}
ANY_ELEMENT = re.compile(TAG + b"(?:" + b"|".join(b"(%b)" % e for e in ELEMENTS.values()) + b")")
USED_STRING = re.compile(rb"""t=["']s["'][^>]*>\s*""" + TAG + rb"v>(\d+)")


def unread(archive: ZipFile, sheets: int) -> list[str]:
    """A phrase for each kind of thing that can hold data. `sheets` is how many are listed."""
    names = archive.namelist()
    pages = [name for name in names if SHEET.fullmatch(name)]
    found = [
        _kind(name)
        for name in names
        if name not in pages and not HARMLESS.fullmatch(name) and not _is_empty(archive.read(name))
    ]
    if len(pages) > sheets or len(set(names)) < len(names):
        found.append("sheets that the workbook does not list")
    used: set[int] = set()
    for name in names:
        if name in pages or re.fullmatch(r"xl/(workbook|tables/\w+)\.xml|docProps/core\.xml", name):
            part = archive.read(name)
            found += _elements(part)
            used.update(map(int, USED_STRING.findall(part)))
    if STRINGS in names and _has_spare_text(archive.read(STRINGS), used):
        found.append("text that no cell shows")
    return list(dict.fromkeys(found))


def is_stale(archive: ZipFile) -> bool:
    """Whether the workbook asks to be calculated anew, as one that a program wrote does."""
    return bool(re.search(rb"fullCalcOnLoad=.(1|true)", archive.read("xl/workbook.xml")))


def _kind(name: str) -> str:
    kinds = (kind for kind, pattern in PARTS.items() if re.fullmatch(pattern, name))
    return next(kinds, f'the part "{name}"')


def _is_empty(part: bytes) -> bool:
    try:
        root = ElementTree.fromstring(part)
    except ElementTree.ParseError:
        return not part
    return len(root) == 0 and not (root.text or "").strip()


def _elements(part: bytes) -> Iterator[str]:
    groups = {match.lastindex for match in ANY_ELEMENT.finditer(part)}
    return (kind for group, kind in enumerate(ELEMENTS, 1) if group in groups)


def _has_spare_text(part: bytes, used: set[int]) -> bool:
    """Whether the list of the workbook's texts has one that was left behind by its cell."""
    texts = ("".join(entry.itertext()).strip() for entry in ElementTree.fromstring(part))
    return any(text and number not in used for number, text in enumerate(texts))
