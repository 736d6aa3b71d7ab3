"""No fault loses finished trials or leaves part of a study, and `resume` finishes the rest."""

import errno
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from maskshap import InputError, Study
from maskshap.study import workers
from tests.cli.steward import run
from tests.study.tables import linear_table, study

STUDY = "study t.csv --target y --mask mdav:5 --mask pca:2 --model linear --repeats 2 --jobs 1"
RESULTS = ["results.csv", "study.json"]
PRELUDE = """
import os, resource, signal, sys, types, maskshap.cli
sys.modules["maskshap.report.page"] = types.SimpleNamespace(page=lambda *_: "a report" * 10_000)
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    linear_table().to_csv("t.csv", index=False)
    Path("spare").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "spare"))
    monkeypatch.setattr("maskshap.report.page.page", lambda *_: "a report")  # drawing is slow


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def with_function(function, **options):
    return study(mask={"ours": "mdav:3", "mine": function, "last": "laplace:1"}, **options)


def assert_resumes_as_if_unbroken():
    partial = Study.load("s")
    assert not partial.complete
    assert "bootstrap" in set(partial.results["masking"])
    assert sorted(contents("s")) == ["report.html", *RESULTS]
    with_function(np.round, out="s", resume=True)
    with_function(np.round, out="unbroken")
    assert contents("s") == contents("unbroken")


def in_a_process(fault, command):
    """Run the command for real, after a few lines that plant a fault."""
    program = f"{PRELUDE}\n{fault}\nmaskshap.cli.main()"
    words = [sys.executable, "-B", "-c", program, *command.split()]
    environment = os.environ | {"TMPDIR": tempfile.tempdir}
    return subprocess.run(words, capture_output=True, text=True, env=environment, check=False)


@pytest.mark.slow
def test_resume_runs_only_what_is_missing_and_gives_an_unbroken_study():
    calls = []

    def rounded(X):
        calls.append(len(X))
        if len(calls) == 2:
            raise KeyboardInterrupt
        return X.round()

    options = {"mask": ["svd:9", rounded, "laplace:1"], "repeats": 2}  # the first fails
    with pytest.raises(KeyboardInterrupt):
        study(out="s", **options)
    study(out="s", resume=True, **options)
    assert len(calls) == 2 + 1  # the stopped run, and the missing trial
    study(out="unbroken", resume=True, **options)
    assert contents("s") == contents("unbroken")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 1}, "has seed = 0, not 1"),
        ({"table": linear_table().assign(a=lambda t: -t["a"])}, "The table has changed"),
        ({"model": Ridge(100)}, "Ridge scores otherwise"),
    ],
)
def test_another_study_is_not_resumed(options, message):
    def ctrl_c(X):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        with_function(ctrl_c, model=Ridge(), out="s")
    before = contents("s")
    with pytest.raises(InputError, match=f"{message}.*--force"):
        with_function(np.round, out="s", resume=True, **{"model": Ridge()} | options)
    assert contents("s") == before


def test_a_study_of_other_versions_is_not_resumed():
    study(out="s")
    record = json.loads(Path("s/study.json").read_text())
    record["versions"]["scikit-learn"] = "0.1"
    Path("s/study.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match=r"was run with scikit-learn 0\.1"):
        study(out="s", resume=True)


@pytest.mark.parametrize(("step", "failing"), [("fsync", 3), ("replace", 2), ("replace", 6)])
def test_a_fault_at_any_step_of_writing_leaves_the_old_study_whole(monkeypatch, step, failing):
    Path("s").mkdir()
    for name in [*RESULTS, "report.html", "notes.txt"]:
        Path("s", name).write_text(f"old {name}")
    before, calls, real = contents("s"), [], getattr(os, step)

    def full(*arguments):
        calls.append(arguments)
        if len(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(os, step, full)
    with pytest.raises(InputError, match=r"No space left on device\. Nothing in it was changed"):
        study(out="s", force=True)
    assert contents("s") == before
    [spare] = Path("spare").iterdir()
    assert Study.load(spare).complete


@pytest.mark.slow
def test_a_drawing_that_is_stopped_costs_neither_the_summary_nor_the_results(monkeypatch):
    def ctrl_c(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("maskshap.report.page.page", ctrl_c)
        result = run(f"{STUDY} --out s")
    assert "agreement" in result.stdout
    assert "Wrote results.csv, study.json into s. Add --resume" in result.stderr
    results = contents("s")
    assert run(f"{STUDY} --out s --resume").exit_code == 0
    assert contents("s") == results | {"report.html": b"a report"}


@posix
@pytest.mark.slow
def test_a_full_disk_keeps_the_old_study_and_the_new_results():
    run(f"{STUDY} --out s --seed 1")
    before = contents("s")
    full = "resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))"  # no room for a report
    done = in_a_process(full, f"{STUDY} --out s --force")
    [spare] = Path("spare").glob("maskshap-study-*")
    assert (done.returncode, contents("s")) == (2, before)
    assert "agreement" in done.stdout
    assert f"Nothing in it was changed. The results are in {spare.resolve()}" in done.stderr
    assert Study.load(spare).complete


@posix
@pytest.mark.slow
def test_sigterm_keeps_the_finished_trials():
    fault = (
        "import maskshap.formulas.pca\n"
        "maskshap.formulas.pca.pca = lambda *_: os.kill(os.getpid(), signal.SIGTERM)"
    )
    done = in_a_process(fault, f"{STUDY} --out s")
    assert (done.returncode, done.stderr.splitlines()[-1]) == (143, "Stopped by SIGTERM.")
    assert sorted(contents("s")) == ["report.html", *RESULTS]
    assert "Resuming after 10 of 12 trials" in run(f"{STUDY} --out s --resume").stderr
    run(f"{STUDY} --out unbroken")
    assert contents("s") == contents("unbroken")


@posix
@pytest.mark.slow
def test_sigterm_while_writing_leaves_no_part_file():
    fault = "once = [signal.SIGTERM]\nos.fsync = lambda _: once and signal.raise_signal(once.pop())"
    done = in_a_process(fault, f"{STUDY} --out s")
    assert (done.returncode, done.stderr.splitlines()[-1]) == (143, "Stopped by SIGTERM.")
    assert sorted(contents("s")) == ["report.html", *RESULTS]
    assert Study.load("s").complete


@pytest.mark.slow
def test_a_dead_worker_keeps_the_finished_trials():
    with pytest.raises(InputError, match=r"^A worker process died\."):
        with_function(lambda X: os._exit(1), jobs=2, out="s")
    assert_resumes_as_if_unbroken()


@pytest.fixture
def cluster():
    """A scheduler and one worker that nothing restarts, each in a process of its own."""

    def start(program, *words):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *words]
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = stack.enter_context(subprocess.Popen(command + options))
        stack.callback(process.kill)
        return process

    with ExitStack() as stack:
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        start("worker", "--no-nanny", "--nthreads", "1", "--scheduler-file", "scheduler.json")
        found = Path("scheduler.json")
        while not (found.exists() and found.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.1)
        yield json.loads(found.read_text())["address"], scheduler.pid


@posix
@pytest.mark.slow
@pytest.mark.parametrize(
    ("victim", "message"), [("scheduler", "no longer answers"), ("worker", "has had no worker")]
)
def test_a_lost_cluster_keeps_the_finished_trials(cluster, monkeypatch, caplog, victim, message):
    address, scheduler = cluster
    monkeypatch.setattr(workers, "PATIENCE", 30)
    monkeypatch.setattr(workers, "RESTART", 1)

    def fatal(X):
        time.sleep(1)  # for the earlier results to reach the client
        os.kill(scheduler if victim == "scheduler" else os.getpid(), signal.SIGKILL)

    with pytest.raises(InputError, match=message):
        with_function(fatal, scheduler=address, out="s")
    assert caplog.text == ""
    assert_resumes_as_if_unbroken()
