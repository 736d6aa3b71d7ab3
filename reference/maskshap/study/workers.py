"""Where trials run: in this process, in several, or on a Dask cluster. joblib drives them all."""

import logging
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from joblib import Parallel, parallel_config

from maskshap.checks import InputError
from maskshap.study.results import versions

Runner = Callable[[list[Any]], Iterator[Any]]  # takes joblib's delayed calls; yields as they end

PATIENCE = 5  # seconds to wait for a scheduler, and twice that for its first worker
RESTART = 30  # seconds to wait for a worker once the last one is gone, as Dask may restart it
# Estimators and plans travel as pickles, which only the version that made them is sure to read.
MUST_MATCH = ("maskshap", "scikit-learn")


@dataclass(frozen=True)
class Machines:
    """Where the trials run, which changes no result."""

    jobs: int = 1
    scheduler: str | None = None
    progress: bool = False


class WorkersLost(InputError):
    """The processes that ran the trials are gone. What they had finished still holds."""


@contextmanager
def workers(machines: Machines) -> Iterator[Runner]:
    def run(tasks: list[Any]) -> Iterator[Any]:
        jobs = -1 if machines.scheduler else machines.jobs
        pool = Parallel(n_jobs=jobs, return_as="generator_unordered", batch_size=1)
        try:
            yield from pool(tasks)
        except BrokenExecutor:
            raise WorkersLost(
                "A worker process died.", "If memory ran out, use fewer --jobs or --rows."
            ) from None

    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module="joblib")  # it counts the tasks lost to a Ctrl-C
        if machines.scheduler:
            stack.enter_context(_on_cluster(machines.scheduler))
        yield run


@contextmanager
def _on_cluster(address: str) -> Iterator[None]:
    """Inside, joblib sends its tasks to this Dask scheduler."""
    with _quiet("distributed.client", "distributed.batched"), _connect(address) as client:
        from distributed import KilledWorker

        _require_same_versions(client)
        ended, deserted = threading.Event(), threading.Event()
        threading.Thread(target=_watch, args=(client, ended, deserted), daemon=True).start()
        try:
            with parallel_config(backend="dask", client=client):
                yield
        except KilledWorker:
            raise WorkersLost(
                "A trial killed each Dask worker that ran it.", "Give the workers more memory."
            ) from None
        except Exception as error:  # Dask has many errors for a cluster that is gone
            if deserted.is_set():
                raise WorkersLost(
                    f"The Dask cluster has had no worker for {RESTART:g} seconds.",
                    'Start one with "dask worker".',
                ) from None
            if isinstance(error, InputError) or _answers(client):
                raise
            raise WorkersLost(
                f'The Dask scheduler at "{address}" no longer answers.', "Start it again."
            ) from None
        finally:
            ended.set()


def _watch(client: Any, ended: threading.Event, deserted: threading.Event) -> None:
    """Cancel the tasks once the last worker has been gone for long, or they would wait for ever."""
    seconds_without = 0
    with suppress(Exception):  # without a scheduler, Dask fails the tasks by itself
        while not ended.wait(1):
            seconds_without = 0 if client.nthreads() else seconds_without + 1
            if seconds_without >= RESTART:
                deserted.set()
                client.close()


def _answers(client: Any) -> bool:
    with suppress(Exception):
        return bool(client.status == "running" and client.nthreads() is not None)
    return False


@contextmanager
def _quiet(*names: str) -> Iterator[None]:
    """Dask logs a lost connection with its tracebacks, where one line of ours says it all."""
    loggers = [logging.getLogger(name) for name in names]

    def nothing(record: logging.LogRecord) -> bool:
        return False

    for logger in loggers:
        logger.addFilter(nothing)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Mismatched versions")  # we check those that matter
            yield
    finally:
        for logger in loggers:
            logger.removeFilter(nothing)


def _require_same_versions(client: Any) -> None:
    def installed(names: tuple[str, ...]) -> dict[str, str]:
        """Nested, so that it travels whole, also to a worker that lacks maskshap."""
        from importlib.metadata import distributions

        found = {name: next(iter(distributions(name=name)), None) for name in names}
        return {name: each.version if each else "(none)" for name, each in found.items()}

    ours = versions()
    for worker, theirs in client.run(installed, MUST_MATCH).items():
        for name, version in theirs.items():
            if version != ours[name]:
                raise InputError(
                    f"The Dask worker {worker} has {name} {version}, but this machine has "
                    f"{ours[name]}. Install the same versions everywhere.",
                    code="other-versions",
                )


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs Dask. Install maskshap with its extra: pip install ".[dask]".'
        ) from None
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError, RuntimeError):
        raise InputError(
            f'No Dask scheduler answers at "{address}". Start one with "dask scheduler" and pass '
            "the address that it prints, such as tcp://127.0.0.1:8786."
        ) from None
    try:
        client.wait_for_workers(1, timeout=2 * PATIENCE)
    except TimeoutError:
        client.close()
        raise InputError(
            f'The Dask scheduler has no workers. Start one with "dask worker {address}".'
        ) from None
    return client
