import os
import socket
import sys

import pytest
from distributed import LocalCluster

from maskshap import InputError, run_study
from maskshap.study import workers
from maskshap.study.results import results_csv, study_json
from tests.study.tables import linear_table

OPTIONS = {"target": "y", "model": "linear", "repeats": 2, "seed": 5, "max_membership": 1}
MASKS = ["mondrian:10", "laplace:1", "nmf:2"]
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}


def results(mask=MASKS, **where):
    study = run_study(linear_table(), mask=mask, **OPTIONS, **where)
    assert study.data["dry_runs"]
    return results_csv(study), study_json(study)


@pytest.mark.slow
def test_several_processes_give_the_serial_results():
    assert results(jobs=2) == results()


@pytest.mark.slow
def test_a_cluster_gives_the_serial_results_also_when_a_worker_is_killed(tmp_path):
    mark, here = tmp_path / "killed", os.getpid()

    def fatal(X):
        if os.getpid() != here and not mark.exists():
            mark.touch()
            os._exit(1)  # the worker dies in the middle of a trial
        return X.round()

    with LocalCluster(n_workers=1, **LOOPBACK) as cluster:
        address = cluster.scheduler_address
        assert results([fatal, *MASKS], scheduler=address) == results([fatal, *MASKS])
    assert mark.exists()


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE", 0.3)
    with socket.socket() as unused:  # ours, and never listening
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            results(scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


@pytest.mark.slow
def test_a_scheduler_without_workers_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE", 2)
    cluster = LocalCluster(n_workers=0, **LOOPBACK)
    with cluster, pytest.raises(InputError, match="has no workers"):
        results(scheduler=cluster.scheduler_address)


def test_the_error_names_the_extra_where_dask_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"\[dask\]"):
        results(scheduler="anywhere")


@pytest.mark.slow
def test_workers_with_another_sklearn_are_refused(monkeypatch):
    ours = workers.versions() | {"scikit-learn": "0.1"}
    monkeypatch.setattr(workers, "versions", lambda: ours)
    cluster = LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOOPBACK)
    with cluster, pytest.raises(InputError, match=r"has scikit-learn .* this machine has 0\.1"):
        results(scheduler=cluster.scheduler_address)
