"""Each place in a file that can hold the unmasked table is either read or named."""

import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation

from maskshap.files.options import Reading
from maskshap.files.read import load


def chart(book):
    bars = BarChart()
    bars.add_data(Reference(book.active, 1, 1, 1, 3))
    return bars


HIDDEN = {
    "chart sheets": lambda book: book.create_chartsheet().add_chart(chart(book)),
    "charts": lambda book: book.active.add_chart(chart(book)),
    "comments": lambda book: setattr(book.active["A2"], "comment", Comment("was 31", "Ann")),
    "formulas": lambda book: book.create_sheet().append(["=31*0"]),
    "hyperlinks": lambda book: setattr(book.active["A2"], "hyperlink", "#was31"),
    "defined names": lambda book: book.defined_names.add(DefinedName("raw", attr_text="{31,44}")),
    "page headers or footers": lambda book: setattr(book.active.oddFooter.left, "text", "31 44"),
    "rules for entering or colouring cells": lambda book: book.active.add_data_validation(
        DataValidation("list", formula1='"31,44"', sqref="A2")
    ),
    "a title or description in its properties": lambda book: setattr(
        book.properties, "description", "31 44"
    ),
    "numbers outside the table, from line 5": lambda book: book.active.append(["Total", 6]),
    "text outside the table, from line 5": lambda book: book.active.append(["Ann: 31, gout"]),
}
PARTS = {
    "xl/pivotCache/pivotCacheRecords1.xml": "pivot tables or their caches",
    "xl/externalLinks/externalLink1.xml": "links to other workbooks, with their cached cells",
    "xl/embeddings/raw.xlsx": "embedded files",
    "xl/worksheets/sheet9.xml": "sheets that the workbook does not list",
    "xl/sharedStrings.xml": "text that no cell shows",
    "raw.csv": 'the part "raw.csv"',
}


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    for row in (["a", "b"], [35, 1], [35, 2], [35, 3]):
        book.active.append(row)
    return book


def unread(book, folder, parts=None):
    book.save(path := folder / "masked.xlsx")
    with zipfile.ZipFile(path, "a") as archive:
        for name, text in (parts or {}).items():
            archive.writestr(name, text)
    return load(path, Reading()).unread


@pytest.mark.parametrize("kind", HIDDEN)
def test_what_a_spreadsheet_can_add_is_named(book, tmp_path, kind):
    HIDDEN[kind](book)
    assert kind in unread(book, tmp_path)


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("part", PARTS)
def test_any_part_that_holds_something_is_named(book, tmp_path, part):
    assert PARTS[part] in unread(book, tmp_path, {part: "<sst><si><t>31</t></si></sst>"})


def test_an_ordinary_workbook_has_nothing_unread(book, tmp_path):
    book.active.auto_filter.ref = "A1:B4"
    book.active.oddFooter.center.text = "Page &P"
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["B"].hidden = True
    assert unread(book, tmp_path, {"xl/drawings/drawing1.xml": "<wsDr/>"}) == []
    assert load(tmp_path / "masked.xlsx", Reading()).frame["b"].tolist() == [1, 2, 3]


def test_a_workbook_that_excel_saved_has_only_its_other_sheets_unread(table_file):
    table = load(table_file("datasets.xlsx"), Reading())
    assert (table.unread, table.other_sheets) == ([], ["chickwts", "quakes"])
