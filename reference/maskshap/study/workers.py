"""Where trials run: in this process, in several, or on a Dask cluster."""

import logging
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from typing import Any

from joblib import Parallel, delayed

from maskshap.checks import InputError
from maskshap.study.plan import Plan
from maskshap.study.results import versions
from maskshap.study.treatments import Treatment
from maskshap.study.trial import Findings, Problem, run_trial

Task = tuple[int, Treatment, Findings | None]  # run_trial's arguments after the plan
Runner = Callable[[list[Task]], Iterator[Findings]]  # yields each trial's findings as it ends

PATIENCE = 5  # seconds to wait for a scheduler, and twice that for its first worker
RESTART = 30  # seconds to wait for a worker once the last one is gone, as Dask may restart it
# Estimators and plans travel as pickles, which only the version that made them is sure to read.
MUST_MATCH = ("maskshap", "scikit-learn")


class WorkersLost(InputError):
    """The processes that ran the trials are gone. What they had finished still holds."""


@contextmanager
def on_this_machine(plan: Plan, jobs: int) -> Iterator[Runner]:
    pool = Parallel(n_jobs=jobs, return_as="generator_unordered", batch_size=1)

    def run(trials: list[Task]) -> Iterator[Findings]:
        try:
            yield from pool(delayed(run_trial)(plan, *trial) for trial in trials)
        except BrokenExecutor:
            raise WorkersLost(
                "A worker process died.", "If memory ran out, use fewer --jobs or --rows."
            ) from None

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="joblib")  # it counts the tasks lost to a Ctrl-C
        yield run


@contextmanager
def on_cluster(plan: Plan, address: str) -> Iterator[Runner]:
    with _quiet("distributed.client", "distributed.batched"), _connect(address) as client:
        from distributed import KilledWorker

        _require_same_versions(client)
        # A task, unlike scattered data, is made again when the worker that held it dies.
        shared = client.submit(lambda: plan, pure=False)

        def run(trials: list[Task]) -> Iterator[Findings]:
            with _watching(client, address):
                futures = {client.submit(run_trial, shared, *t, pure=False): t for t in trials}
                for future in _as_they_end(client, list(futures)):
                    repeat, treatment, _ = futures.pop(future)
                    try:
                        yield future.result()
                    except KilledWorker:
                        message = "It killed each worker that ran it."
                        lost = Problem(str(treatment), repeat, "", message, failed=True)
                        yield Findings(str(treatment), repeat, problems=[lost])

        yield run


def _as_they_end(client: Any, futures: list[Any]) -> Iterator[Any]:
    """Dask's `as_completed` would wait for ever once the last worker is gone."""
    from distributed import as_completed

    ending, worker_seen = as_completed(futures, loop=client.loop), time.monotonic()
    while not ending.is_empty():
        if ending.has_ready():
            yield next(ending)
        elif client.nthreads():
            worker_seen = time.monotonic()
            time.sleep(0.1)
        elif time.monotonic() - worker_seen < RESTART:
            time.sleep(0.1)
        else:
            raise WorkersLost(
                f"The Dask cluster has had no worker for {RESTART:g} seconds.",
                'Start one with "dask worker".',
            )


@contextmanager
def _watching(client: Any, address: str) -> Iterator[None]:
    """Dask has many errors for a scheduler that is gone, by what it was doing just then."""
    try:
        yield
    except Exception as error:
        if client.status == "running" and not isinstance(error, OSError | CancelledError):
            raise
        raise WorkersLost(
            f'The Dask scheduler at "{address}" no longer answers.', "Start it again."
        ) from None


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
