"""Any table, saved in any dialect, reads back equal. The saving is the `csv` module's."""

import csv
import io
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maskshap import InputError, read_table
from maskshap.files.options import Reading
from maskshap.files.read import load
from maskshap.files.write import check_output, write_frame


@dataclass(frozen=True)
class Way:
    separator: str = ","
    decimal: str = "."
    thousands: str = ""
    percent: str = ""
    missing: str = ""
    line_end: str = "\n"
    encoding: str = "utf-8"
    quote_all: bool = False
    title: bool = False
    footer: bool = False
    empty_row: bool = False
    row_names: bool = False

    def spell(self, cell):
        if isinstance(cell, str):
            return cell
        if np.isnan(cell):
            return self.missing
        marks = str.maketrans({"_": self.thousands, ".": self.decimal})
        return f"{cell:_}".translate(marks) + self.percent

    def save(self, frame):
        rows = [list(frame.columns), *([*map(self.spell, r)] for r in frame.to_numpy(object))]
        if self.row_names:
            rows = [[number or "", *row] for number, row in enumerate(rows)]
        rows[2:2] = [[]] * self.empty_row
        rows = [["Visits"], []] * self.title + rows + [[], ["Source: a clinic"]] * self.footer
        text = io.StringIO(newline="")
        quoting = csv.QUOTE_ALL if self.quote_all else csv.QUOTE_MINIMAL
        for row in rows:  # with CRLF as its line end, the writer quotes both CR and LF
            csv.writer(line := io.StringIO(), delimiter=self.separator, quoting=quoting).writerow(
                row
            )
            text.write(line.getvalue().removesuffix("\r\n") + self.line_end)
        return text.getvalue().encode(self.encoding)


WAYS = st.builds(
    Way,
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    thousands=st.sampled_from(["", "", ",", ".", " ", "\u00a0"]),
    percent=st.sampled_from(["", "", "%"]),
    missing=st.sampled_from(["", "?", "NA", "N/A", "***"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    **dict.fromkeys(["quote_all", "title", "footer", "empty_row", "row_names"], st.booleans()),
).filter(lambda way: way.thousands != way.decimal)
NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(10**7), 10**7).map(float)
CELLS = [
    NUMBERS | st.just(np.nan),
    st.integers(-(10**6), 10**6).map(lambda thousandths: thousandths / 1000),
    st.text("ab é,;\t|\"'\n\r=1.", max_size=6).map("x{}y".format),
]


@st.composite
def tables(draw):
    rows = draw(st.integers(1, 8))
    kinds = [NUMBERS, *draw(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4))]
    names = st.text('ab é,;"', max_size=3).map(lambda name: f"c{' '.join(name.split())}")
    return pd.DataFrame(
        {
            f"{draw(names)}{place}": draw(st.lists(cells, min_size=rows, max_size=rows))
            for place, cells in enumerate(draw(st.permutations(kinds)))
        }
    )


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)


@pytest.mark.slow
@settings(max_examples=5 * settings().max_examples)
@given(frame=tables(), way=WAYS)
def test_a_table_reads_back_equal_or_its_reader_is_told_of_the_decimal_flag(read, frame, way):
    saved = way.save(frame)
    assert_same(read(saved, decimal=way.decimal), frame)
    try:
        found = read(saved)
    except InputError as refusal:
        found, said = None, str(refusal)
    else:
        said = " ".join(found.attrs["notes"])
    if found is None or "--decimal" in said:
        assert "--decimal" in said
    else:
        assert_same(found, frame)


@given(frame=tables(), way=WAYS, suffix=st.sampled_from([".csv", ".tsv", ".xlsx"]))
def test_what_we_write_reads_back_equal(tmp_path, frame, way, suffix):
    source, out = tmp_path / "source.csv", tmp_path / f"out{suffix}"
    source.write_bytes(way.save(frame))
    table = load(source, Reading(decimal=way.decimal))
    full = frame.select_dtypes("number").dropna(axis=1)
    dialect, others = check_output(out, table, list(frame)), frame.columns.drop(full.columns)
    with out.open("wb") as file:
        write_frame(file, table, frame, dialect, unmasked=others)
    assert_same(read_table(out, decimal=way.decimal), frame)


@pytest.mark.parametrize(
    "way",
    [
        Way(";", ",", ".", line_end="\r\n", encoding="utf-8-sig", missing="?"),
        Way("\t", ",", "\u00a0", encoding="utf-16", title=True, footer=True, missing="***"),
        Way(",", ".", ",", "%", "N/A", "\r", "cp1252", empty_row=True),
        Way(" ", quote_all=True, row_names=True, missing="NA"),
    ],
    ids=["German Excel", "Unicode text", "a report", "R"],
)
@pytest.mark.parametrize(
    "name",
    [
        "tarragona.csv",
        "Census.csv",
        "dataR2.csv",
        "USA_Housing.csv",
        "risk_factors_cervical_cancer.csv",
    ],
)
def test_the_papers_data_are_the_same_however_they_are_saved(read, data_file, name, way):
    expected = pd.read_csv(data_file(name), na_values="?", dtype=object)
    numeric = expected.columns.drop("Address", errors="ignore")
    expected[numeric] = expected[numeric].map(float)
    assert_same(read_table(data_file(name)), expected)
    # Census has no fraction and nothing over 999,999, so its points could be decimal marks.
    reading = {"decimal": ","} if (name, way.thousands) == ("Census.csv", ".") else {}
    assert_same(read(way.save(expected), **reading), expected)


@pytest.mark.parametrize(
    ("name", "shape", "column", "mean"),
    [
        ("Advertising.csv", (200, 4), "Sales", 14.0225),
        ("Crop.csv", (620, 12), "N", 135.7016),
        ("BD_economic_indicators.csv", (40, 8), "GDP per capita", 1799.4),
        ("gdp_per_capita.csv", (189, 7), "2015", 12590.9614),
        ("GLB.Ts+dSST.csv", (143, 19), "DJF", 0.0571),
        ("datasets.xlsx", (32, 11), "mpg", 20.0906),
    ],
)
def test_public_tables_have_their_known_means(table_file, name, shape, column, mean):
    frame = read_table(table_file(name))
    assert (frame.shape, round(frame[column].mean(), 4)) == (shape, mean)
