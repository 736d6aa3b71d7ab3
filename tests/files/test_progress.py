from maskshap import read_table
from maskshap.files.options import Reading
from maskshap.files.read import load
from maskshap.files.write import write_frame
from maskshap.table import progress


def test_long_reading_and_writing_show_progress_but_read_table_is_silent(
    tmp_path, monkeypatch, capsys
):
    (path := tmp_path / "in.csv").write_text("a,b\n1,2\n3,4\n")
    monkeypatch.setattr(progress, "PATIENCE", 0)
    read_table(path)
    assert capsys.readouterr().err == ""
    table = load(path, Reading())
    with (tmp_path / "out.csv").open("wb") as file:
        write_frame(file, table, table.frame, table.dialect)
    out, err = capsys.readouterr()
    assert out == ""
    assert all(f"{step}: 100%" in err for step in ("Reading", "Reading numbers", "Writing"))
