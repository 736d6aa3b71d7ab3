"""No fault loses a finished trial or leaves part of a study, and the same command goes on."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from maskshap import InputError, Study
from maskshap.study import run as loop
from maskshap.study import workers
from tests.cli.steward import run
from tests.study.tables import linear_table, study

STUDY = (
    "study t.csv --target y --mask mdav:7 --mask pca:2 --model linear --repeats 2 --jobs 1"
    " --max-inference 1"
)
FILES = ["report.html", "results.csv", "study.json"]
JOURNAL = Path("s/trials.jsonl")
PRELUDE = """
import os, resource, signal, sys, types, maskshap.cli, maskshap.formulas.pca
sys.modules["maskshap.report.page"] = types.SimpleNamespace(page=lambda *_: "a report")
def at_pca(fault): maskshap.formulas.pca.pca = lambda *_: fault()
"""
KILL = "at_pca(lambda: os.kill(os.getpid(), signal.SIGKILL))"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    linear_table().to_csv("t.csv", index=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("maskshap.report.page.page", lambda *_: "a report")  # drawing is slow


@pytest.fixture
def trials_run(monkeypatch):
    """The setting of each trial that runs in this process."""
    settings, real = [], loop.run_trial

    def recording(plan, repeat, treatment, unmasked):
        settings.append(str(treatment))
        return real(plan, repeat, treatment, unmasked)

    monkeypatch.setattr(loop, "run_trial", recording)
    return settings


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def ctrl_c(*_):
    raise KeyboardInterrupt


def with_function(function, **options):
    return study(mask={"ours": "mdav:3", "mine": function, "last": "laplace:1"}, **options)


def stopped(**options):
    with pytest.raises(KeyboardInterrupt):
        with_function(ctrl_c, out="s", **options)


def assert_resumes_as_if_unbroken():
    partial = Study.load("s")
    assert not partial.complete
    assert "bootstrap" in set(partial.results["masking"])
    with_function(np.round, out="s")
    with_function(np.round, out="unbroken")
    assert contents("s") == contents("unbroken")


def in_a_process(fault, command):
    """The words that run the command for real, after a line that plants a fault."""
    return [sys.executable, "-c", f"{PRELUDE}\n{fault}\nmaskshap.cli.main()", *command.split()]


def finished(fault, command):
    return subprocess.run(in_a_process(fault, command), capture_output=True, text=True, check=False)


@posix
@pytest.mark.slow
def test_a_running_study_refuses_another_and_after_kill_9_the_same_command_goes_on(trials_run):
    waiting = "at_pca(lambda: (print('at pca', flush=True), sys.stdin.read()))"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(in_a_process(waiting, f"{STUDY} --out s"), **pipes) as first:
        assert first.stdout.readline() == b"at pca\n"
        journal = JOURNAL.read_bytes()
        for flags in ("", "--force", "--resume"):
            second = run(f"{STUDY} --out s {flags}")
            assert (second.exit_code, JOURNAL.read_bytes()) == (2, journal)
            assert "Another maskshap command is writing" in second.stderr
        first.kill()
    assert "Going on after 10 trials" in run(f"{STUDY} --out s").stderr
    assert trials_run == ["none", "none", "pca:2", "pca:2"]
    run(f"{STUDY} --out unbroken")
    assert contents("s") == contents("unbroken")
    assert sorted(contents("s")) == FILES  # no journal and no lock
    assert Study.load("s").data["dry_runs"]


@posix
@pytest.mark.slow
def test_a_killed_command_goes_on_even_if_it_names_no_folder(trials_run):
    assert finished(KILL, STUDY).returncode == -signal.SIGKILL
    again = run(STUDY)
    assert trials_run == ["none", "none", "pca:2", "pca:2"]
    assert not contents("cache/maskshap")
    assert again.stdout == run(STUDY).stdout


def test_a_command_runs_without_a_cache():
    Path("cache").write_text("no folder")
    assert run(STUDY).exit_code == 0


def test_each_trial_is_on_the_disk_before_the_next_begins(monkeypatch):
    synced, real = [], os.fsync

    def fsync(descriptor):
        real(descriptor)
        synced.append(JOURNAL.exists() and len(JOURNAL.read_bytes().splitlines()))

    def masking(X):
        assert synced[-1] == 1 + 5  # what study this is, four controls, and mdav
        return X.round()

    monkeypatch.setattr(os, "fsync", fsync)
    assert not with_function(masking, out="s").problems


@pytest.mark.parametrize("damage", [lambda text: text[:-40], lambda text: text + b"\0" * 99])
def test_a_line_that_a_power_cut_tore_costs_one_trial_at_most(damage, trials_run):
    stopped()
    JOURNAL.write_bytes(damage(JOURNAL.read_bytes()))
    stopped()
    assert trials_run.count("shuffled") == 1
    assert_resumes_as_if_unbroken()


def test_a_stop_among_the_dry_runs_keeps_those_that_are_done(monkeypatch):
    tried, real = [], loop.dry_run

    def first_fails_and_second_is_stopped(table, setting, *others):
        tried.append(str(setting))
        done = ctrl_c() if len(tried) == 2 else real(table, setting, *others)
        return done | {"failures": [["k", "planted"]] if len(tried) == 1 else []}

    monkeypatch.setattr(loop, "dry_run", first_fails_and_second_is_stopped)
    command = f"{STUDY} --mask mdav:8 --out s"
    assert "its release may fail" in " ".join(run(command).stdout.split())
    assert "It passed a dry run" in run(command).stdout
    assert tried[0] != tried[1] == tried[2] == tried[-1]


@pytest.mark.parametrize(("resume", "again"), [(False, ["mine"]), (True, [])])
def test_a_users_function_is_trusted_to_be_the_same_only_with_resume(resume, again, trials_run):
    with pytest.raises(KeyboardInterrupt):
        study(mask={"mine": np.round, "last": ctrl_c}, out="s")
    trials_run.clear()
    study(mask={"mine": np.round, "last": np.floor}, out="s", resume=resume)
    assert trials_run == ["none", *again, "last"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 1}, "has seed = 0, not 1"),
        ({"table": linear_table().assign(a=lambda t: -t["a"])}, "The table has changed"),
        ({"model": Ridge(100)}, "Ridge scores otherwise"),
    ],
)
def test_another_study_replaces_an_unfinished_one_only_by_force(options, message):
    stopped(model=Ridge())
    before, options = contents("s"), {"model": Ridge(), "out": "s"} | options
    with pytest.raises(InputError, match=f"{message}.*--force"):
        with_function(np.round, **options)
    assert contents("s") == before
    assert with_function(np.round, force=True, **options).complete


def test_a_forced_study_that_was_stopped_goes_on_too(monkeypatch, trials_run):
    run(f"{STUDY} --out s --seed 1")
    with monkeypatch.context() as patch:
        patch.setattr("maskshap.formulas.pca.pca", ctrl_c)
        run(f"{STUDY} --out s --force")
    trials_run.clear()
    run(f"{STUDY} --out s --force")
    assert trials_run == ["none", "none", "pca:2", "pca:2"]


def test_a_study_of_other_versions_is_not_resumed():
    study(out="s")
    record = json.loads(Path("s/study.json").read_text())
    record["versions"]["scikit-learn"] = "0.1"
    Path("s/study.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match=r"was run with scikit-learn 0\.1"):
        study(out="s", resume=True)


def test_a_file_that_is_no_journal_is_left_alone():
    Path("s").mkdir()
    JOURNAL.write_text("precious")
    with pytest.raises(InputError, match="is no journal"):
        study(out="s")
    assert JOURNAL.read_text() == "precious"


@pytest.mark.parametrize("failing", [5, 9])  # a trial's line, and a draft of the results
def test_a_full_disk_leaves_the_old_study_whole_and_keeps_the_trials(monkeypatch, failing):
    Path("s").mkdir()
    for name in [*FILES, "notes.txt"]:
        Path("s", name).write_text(f"old {name}")
    before, calls, real = contents("s"), [], os.fsync

    def full(descriptor):
        calls.append(descriptor)
        if len(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(descriptor)

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left on device"):
        study(out="s", force=True)
    assert contents("s") == before | {JOURNAL.name: JOURNAL.read_bytes()}
    assert len(JOURNAL.read_bytes().splitlines()) > 3
    assert study(out="s", force=True).complete


def test_a_drawing_that_is_stopped_costs_neither_the_summary_nor_the_results(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("maskshap.report.page.page", ctrl_c)
        result = run(f"{STUDY} --out s")
    assert "agreement" in result.stdout
    assert "Wrote results.csv, study.json into s. Run the same command again" in result.stderr
    results = contents("s")
    del results[JOURNAL.name]
    assert run(f"{STUDY} --out s").exit_code == 0
    assert contents("s") == results | {"report.html": b"a report"}


@posix
@pytest.mark.slow
def test_sigterm_prints_and_writes_the_finished_trials():
    done = finished("at_pca(lambda: os.kill(os.getpid(), signal.SIGTERM))", f"{STUDY} --out s")
    assert (done.returncode, done.stderr.splitlines()[-1]) == (143, "Stopped by SIGTERM.")
    assert "mdav:7" in done.stdout
    assert sorted(contents("s")) == [*FILES, JOURNAL.name]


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
