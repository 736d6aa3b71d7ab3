import pytest

from maskshap import read_table


@pytest.fixture
def read(tmp_path):
    """`read("a,b\\n1,2")` is the table in a file with that text, or those bytes."""

    def read_content(content, **reading):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **reading)

    return read_content
