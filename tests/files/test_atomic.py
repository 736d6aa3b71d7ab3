import errno
import os

import pytest

from maskshap import InputError
from maskshap.files.atomic import inert, whole_file, whole_files


def write(path, error=None):
    with whole_file(path) as file:
        file.write(b"new")
        if error:
            raise error


def test_a_new_file_has_ordinary_permissions_and_a_replaced_one_keeps_its_own(tmp_path):
    ordinary, path = tmp_path / "ordinary", tmp_path / "out"
    ordinary.touch()
    write(path)
    assert (path.read_bytes(), path.stat().st_mode) == (b"new", ordinary.stat().st_mode)
    path.chmod(0o600)
    write(path)
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("error", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "Full"), InputError)],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, error, raised):
    (path := tmp_path / "out").write_bytes(b"old")
    with pytest.raises(raised):
        write(path, error)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    "make",
    [os.mkdir, os.mkfifo, lambda path: path.symlink_to("elsewhere")],
    ids=str.split("dir pipe link"),
)
def test_only_an_ordinary_file_is_replaced(tmp_path, make):
    make(path := tmp_path / "out")
    mode = path.lstat().st_mode
    with pytest.raises(InputError, match="Name an ordinary file"):
        write(path)
    assert [file.lstat().st_mode for file in tmp_path.iterdir()] == [mode]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\tx", "\rx"])
def test_text_that_a_spreadsheet_would_run_gets_an_apostrophe(text):
    assert inert(text) == "'" + text


def test_two_files_are_replaced_together_or_not_at_all(tmp_path, monkeypatch):
    def write_both():
        with whole_files(paths) as files:
            for file in files:
                file.write(b"new")

    def room_for_one(descriptor):
        if synced:
            raise OSError(errno.ENOSPC, "Full")
        synced.append(descriptor)

    paths, synced = [tmp_path / "a", tmp_path / "b"], []
    paths[0].write_bytes(b"old")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", room_for_one)
        with pytest.raises(InputError, match="Nothing was changed"):
            write_both()
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
    write_both()
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"new", b"new"]
