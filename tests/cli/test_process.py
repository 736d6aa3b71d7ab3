"""Commands as real processes, on machines that are set up otherwise than ours."""

import os
import signal
import subprocess
import sys

import pytest

from tests.cli.steward import people

pytestmark = pytest.mark.slow


def command(folder, words, prelude="", **environment):
    program = f"import os\n{prelude}\nfrom maskshap.cli import main\nmain()"
    return subprocess.run(
        [sys.executable, "-c", program, *words.split()],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        check=False,
    )


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP], ids=["SIGTERM", "SIGHUP"])
def test_a_signal_while_writing_leaves_the_old_file_and_no_other(tmp_path, stop):
    people().to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "out.csv").write_text("old")
    prelude = (
        f"import signal; signal.signal({stop:d}, signal.SIG_DFL)\n"  # the tests may run under nohup
        f"os.fsync = lambda file: os.kill(os.getpid(), {stop:d})"
    )
    done = command(tmp_path, "mask in.csv --with mdav:3 -o out.csv --force", prelude)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv"]
    assert (tmp_path / "out.csv").read_text() == "old"
    assert done.returncode == 128 + stop
    assert done.stderr.decode().splitlines()[-1] == f"Stopped by {stop.name}."


def test_a_name_that_the_terminal_cannot_show_is_spelt_out(tmp_path):
    frame = people().assign(名="x")
    frame.to_csv(tmp_path / "in.csv", index=False)
    frame.assign(age=50, bmi=50, pulse=50, cost=300).to_csv(tmp_path / "out.csv", index=False)
    done = command(tmp_path, "audit in.csv out.csv --keep 名 --k 5", PYTHONIOENCODING="cp1252")
    assert done.returncode == 0
    assert rb"\u540d" in done.stdout


def test_a_report_is_drawn_whatever_matplotlib_is_told(tmp_path):
    people().to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "matplotlibrc").write_text("text.usetex: True\n")
    words = "study in.csv --target cost --mask mdav:3 --model linear --repeats 2 --out s --jobs 1"
    done = command(tmp_path, words, MPLBACKEND="absent", PATH="")
    assert done.returncode == 0, done.stderr
    assert "data:image/png" in (tmp_path / "s" / "report.html").read_text(encoding="utf-8")
