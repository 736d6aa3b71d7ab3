"""Where trials run: in this process, in several, or on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from joblib import Parallel, delayed

from maskshap.checks import Floats, InputError
from maskshap.study.plan import Plan
from maskshap.study.treatments import Treatment
from maskshap.study.trial import Findings, Problem, run_trial

Task = tuple[int, Treatment, dict[str, Floats] | None]  # run_trial's arguments after the plan
Runner = Callable[[list[Task]], Iterator[Findings]]  # yields each trial's findings as it ends

PATIENCE = 5  # seconds to wait for a scheduler, and twice that for its first worker


@contextmanager
def on_this_machine(plan: Plan, jobs: int) -> Iterator[Runner]:
    pool = Parallel(n_jobs=jobs, return_as="generator_unordered", batch_size=1)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="joblib")  # it counts the tasks lost to a Ctrl-C
        yield lambda trials: pool(delayed(run_trial)(plan, *trial) for trial in trials)


@contextmanager
def on_cluster(plan: Plan, address: str) -> Iterator[Runner]:
    with _connect(address) as client:
        from distributed import KilledWorker, as_completed

        # A task, unlike scattered data, is made again when the worker that held it dies.
        shared = client.submit(lambda: plan, pure=False)

        def run(trials: list[Task]) -> Iterator[Findings]:
            futures = {client.submit(run_trial, shared, *t, pure=False): t for t in trials}
            for future in as_completed(futures, loop=client.loop):
                repeat, treatment, _ = futures.pop(future)
                try:
                    yield future.result()
                except KilledWorker:
                    lost = Problem(str(treatment), "", "It killed each worker that ran it.", True)
                    yield Findings(repeat, problems=[lost])

        yield run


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
