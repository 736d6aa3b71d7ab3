"""Files that hold no table, or too large a one."""

import gzip
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maskshap import InputError, read_table
from maskshap.files import limits

BROKEN = {
    "no bytes": (b"", "it is empty"),
    "blank lines": (b"\xef\xbb\xbf \n,,\n", "it is empty"),
    "a header alone": (b"a,b\n", "no rows of data"),
    "noise": (np.random.default_rng(0).bytes(2000), "binary"),
    "gzip": (gzip.compress(b"a,b\n1,2\n"), "binary"),
    "old Excel": (b"\xd0\xcf\x11\xe0\xa1\xb1", r"old \.xls"),
    "a web page": (b"<!DOCTYPE html>\n<p>Sign in</p>", "HTML"),
    "JSON": (b'[\n  {"a": 1, "b": 2}\n]', "JSON"),
    "cut in a row": (b"a,b,c\n1,2,3\n4,5", "line 3 has 2 cells, but line 1 has 3.*cut short"),
    "cut in a name": (b"a,b,c\nx,2,3\ny,2,3\nZimba", "line 4 has 1 cell.*cut short"),
    "cut in quotes": (b'a,b\n1,x\n2,"y\nz', "line 3 has a quote that is never closed"),
    "cut in a character": ("a,b\n1,2\n".encode("utf-16")[:-1], "cut short"),
    "zeros after a crash": (b"a,b\n" + b"1,2\n" * 99 + b"\0\0\0", "line 101 holds a NUL"),
    "a short row": (b"a,b,c\n1,2,3\n4,5\n6,7,8\n", "line 3 has 2 cells, but line 1 has 3"),
    "a long row": (b"a,b\n1,2\n3,4,\n5,6\n", "line 3 has 3 cells, but line 1 has 2"),
    "a long first row": (b"a,b\n1,2,9\n3,4\n5,6\n", "line 2 has 3 cells, but line 1 has 2"),
    "all rows short": (b"a,b,c\n1,2\n3,4\n5,6\n", "line 2 has 2 cells, but line 1 has 3"),
    "most rows short": (
        b"a,b,c\n1.5,2,\n3,4\n5,6\n7,8\n9,1",
        "line 3 has 2 cells, but line 1 has 3",
    ),
    "all rows long": (b"a,b\n1,2,3,4\n5,6,7,8\n", "line 2 has 4 cells, but line 1 has 2"),
    "a name too few": (b"a,b\n1.5,2,3\n1.5,6,7\n", "line 2 has 3 cells, but the header has 2"),
    "words between rows": (b"a,b\n1,2\nsee below\n3,4\n", "line 3 has 1 cell"),
    "a stray quote": (b'a,b\n1,"x\n2,y\n3,"z\n', "line 2 has a quote that does not close"),
    "a huge cell": (b"a,b\n1," + b"x" * 200_000, "line 2 has a cell of over"),
    "too many columns": (b"a," * 10_001 + b"\n" + b"1," * 10_001, "more than 10,000 columns"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_file_gets_one_line_that_names_the_cause(read, fault):
    content, cause = BROKEN[fault]
    with pytest.raises(InputError, match=f"^Cannot read table.csv: .*{cause}") as refusal:
        read(content)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("reading", "cause"),
    [
        ({"decimal": ";"}, "decimal = ';'"),
        ({"separator": "::"}, "one character"),
        ({"header": 9}, "no row starts on line 9"),
        ({"header": True}, "header = True"),
        ({"footer": 5}, "no rows of data"),
        ({"sheet": "Data"}, "no sheets"),
        ({"text": "agee"}, 'Did you mean "age"'),
    ],
)
def test_a_flag_that_cannot_apply_is_refused(read, reading, cause):
    with pytest.raises(InputError, match=cause):
        read("age,b\n1,2\n", **reading)


@pytest.mark.parametrize("name", ["absent.csv", "."])
def test_a_path_that_is_no_file_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="Cannot read"):
        read_table(tmp_path / name)


def test_a_file_is_refused_by_its_size_before_it_is_read(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(10**9 + 1)  # sparse, so it takes no room
    with pytest.raises(InputError, match="more than 1,000,000,000 bytes"):
        read_table(tmp_path / "huge.csv")


def test_the_limit_on_cells_is_exact(read, monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 6)
    assert len(read("a,b\n1,2\n3,4\n")) == 2
    with pytest.raises(InputError, match="more than 6 cells"):
        read("a,b\n1,2\n3,4\n5,6\n")


PIECES = [*'a10,;\t ."%-()\n\n\r\0\1é€', "1,5", "2.5", "NA", "2015", "Total", "Note: ", "a,b\n"]


@given(
    pieces=st.lists(st.sampled_from(PIECES), max_size=30),
    reading=st.fixed_dictionaries(
        {}, optional=dict.fromkeys(["header", "footer"], st.integers(0, 3))
    ),
)
def test_any_text_gives_a_table_with_rows_or_an_input_error(read, pieces, reading):
    with suppress(InputError):
        frame = read("".join(pieces), **reading)
        assert frame.size > 0
        assert frame.columns.is_unique
