"""Where trials run: in this process, in several, or on a Dask cluster. joblib drives them all."""

import logging
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any

from joblib.parallel import Parallel, ParallelBackendBase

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
    cluster = _cluster(machines.scheduler) if machines.scheduler else nullcontext()
    with warnings.catch_warnings(), cluster as backend:
        warnings.filterwarnings("ignore", module="joblib")  # it counts the tasks lost to a Ctrl-C
        try:
            yield Parallel(machines.jobs, backend, return_as="generator_unordered", batch_size=1)
        except BrokenExecutor:
            raise WorkersLost(
                "A worker process died.", "If memory ran out, use fewer --jobs or --rows."
            ) from None


class DaskBackend(ParallelBackendBase):  # type: ignore[misc]
    """Sends joblib's tasks to a Dask cluster.

    joblib's own backend for Dask waits for ever for a task whose worker was killed, and runs the
    tasks in this process if the cluster has only one thread.
    """

    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__(nesting_level=0)
        self.client = client
        self.futures: list[Any] = []
        self.is_deserted = False

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(sum(self.client.nthreads().values()), 2)

    def submit(self, func: Callable[[], Any], callback: Callable[[Any], None]) -> Any:
        future = self.client.submit(func, pure=False)
        self.futures = [future, *(each for each in self.futures if not each.done())]
        future.add_done_callback(callback)
        return future

    apply_async = submit  # its name before joblib 1.5

    def retrieve_result_callback(self, future: Any) -> Any:
        return future.result()

    def watch(self, ended: threading.Event) -> None:
        """Cancel the tasks once the last worker has long been gone, or they would wait for ever."""
        seconds_without = 0
        with suppress(Exception):  # without a scheduler, Dask cancels them by itself
            while not ended.wait(1):
                seconds_without = 0 if self.client.nthreads() else seconds_without + 1
                if seconds_without >= RESTART:
                    self.is_deserted = True
                    self.client.cancel(self.futures)


@contextmanager
def _cluster(address: str) -> Iterator[DaskBackend]:
    with _quiet("distributed.client", "distributed.batched"), _connect(address) as client:
        from distributed import KilledWorker

        _require_same_versions(client)
        backend, ended = DaskBackend(client), threading.Event()
        threading.Thread(target=backend.watch, args=[ended], daemon=True).start()
        try:
            yield backend
        except KilledWorker:
            raise WorkersLost(
                "A trial killed each Dask worker that ran it.", "Give the workers more memory."
            ) from None
        except Exception as error:
            if backend.is_deserted:
                raise WorkersLost(
                    f"The Dask cluster has had no worker for {RESTART:g} seconds.",
                    'Start one with "dask worker".',
                ) from None
            # Dask has many errors for a scheduler that is gone, by what it was doing just then.
            if client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise WorkersLost(
                f'The Dask scheduler at "{address}" no longer answers.', "Start it again."
            ) from None
        finally:
            ended.set()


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
