import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from maskshap import InputError
from maskshap.files.atomic import claim, inert, whole_file, whole_files
from maskshap.workflows.outputs import claimed_outputs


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


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.EACCES, "Open in Excel")])
def test_a_stop_between_two_renames_puts_the_old_files_back(tmp_path, monkeypatch, error):
    def replace(draft, path):
        if path.name == "c":
            raise error
        os.replace(draft, path)  # noqa: PTH105

    paths = [tmp_path / name for name in "abc"]
    paths[0].write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises((KeyboardInterrupt, InputError)), whole_files(paths) as files:
        files[0].write(b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_the_file_is_on_the_disk_before_its_name_and_the_folder_after(tmp_path, monkeypatch):
    def note(descriptor):
        synced.append((os.fstat(descriptor).st_ino, path.exists()))

    path, synced = tmp_path / "out", []
    monkeypatch.setattr(os, "fsync", note)
    write(path)
    assert synced == [(path.stat().st_ino, False), (tmp_path.stat().st_ino, True)]


HOLDER = """
import sys
from pathlib import Path
from maskshap.files.atomic import claim, whole_file
with claim([Path(sys.argv[1])]), whole_file(Path(sys.argv[1])):
    print(flush=True)
    input()
"""


@pytest.mark.slow
def test_a_claim_holds_while_its_process_lives_and_no_longer(tmp_path):
    path, pipe = tmp_path / "out[1].csv", subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", HOLDER, path], stdin=pipe, stdout=pipe) as holder:
        holder.stdout.readline()
        with pytest.raises(InputError, match="Another maskshap command is writing"), claim([path]):
            pass
        with claim([tmp_path / "another.csv"]):
            assert len(list(tmp_path.glob("*.tmp"))) == 1
        holder.kill()
    with claim([path]):
        write(path)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("out", "record", "cause"),
    [
        ("in", None, "is the input"),
        ("new", "new", "-o and --record both name"),
        ("new", "old", "exists. Choose another --record"),
        ("new", "busy", "Another maskshap command"),
        ("absent/new", None, "No such file"),
    ],
)
def test_an_output_is_refused_before_the_work(tmp_path, out, record, cause):
    for name in ("in", "old"):
        (tmp_path / name).touch()
    outputs = {"-o": tmp_path / out, "--record": record and tmp_path / record}
    work = claimed_outputs(outputs, source=tmp_path / "in", force=False)
    with claim([tmp_path / "busy"]), pytest.raises(InputError, match=cause), work:
        pass
    assert sorted(file.name for file in tmp_path.iterdir()) == ["in", "old"]
