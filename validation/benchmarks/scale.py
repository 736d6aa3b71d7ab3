"""Time and memory of the maskings at a usual size and at ten times it."""

import multiprocessing
import resource
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np

import maskshap
from validation.benchmarks.harness import Cost, best
from validation.benchmarks.masking import normal_table

MILLION = 1_000_000


def a_million_rows() -> Iterator[Cost]:
    for rows in (MILLION // 10, MILLION):
        X, size = normal_table(rows), f"{rows:,} × 13"
        yield _cost(f"Mondrian, {size}", partial(maskshap.mondrian, X, 3), limit=10)[0]
        in_blocks = partial(maskshap.mdav, X, 3, block_size=16_384)
        cost, masked = _cost(f"MDAV in blocks of 16,384, {size}", in_blocks, limit=60)
        yield cost
        for function, tables in (
            (maskshap.restore_covariance, (masked, X)),
            (maskshap.disclosure_risk, (X, masked)),
        ):
            yield _cost(f"`{function.__name__}` after it, {size}", partial(function, *tables))[0]


def refinement() -> Iterator[Cost]:
    for rows in (5_000, 50_000):
        X = normal_table(rows)
        for name, function in (("MDAV", maskshap.mdav), ("refined MDAV", maskshap.refined_mdav)):
            cost, masked = _cost(f"{name}, {rows:,} × 13", partial(function, X, 3))
            loss = maskshap.information_loss(X, masked)
            yield Cost(cost.work, cost.seconds, cost.megabytes, f"loss {loss:.2f}")


def price_of_blocks() -> Iterator[Cost]:
    X = normal_table(100_000)
    seconds, masked = best(partial(maskshap.mdav, X, 3), runs=1)
    exact = maskshap.information_loss(X, masked)
    yield Cost("MDAV, 100,000 × 13", seconds, note=f"loss {exact:.2f}")
    for size in (16_384, 2_048, 256):
        seconds, masked = best(partial(maskshap.mdav, X, 3, block_size=size), runs=1)
        loss = maskshap.information_loss(X, masked)
        note = f"loss {loss:.2f}, {loss / exact - 1:.1%} more"
        yield Cost(f"the same in blocks of {size:,}", seconds, note=note)


def awkward_tables() -> Iterator[Cost]:
    X = normal_table(10_000)
    tables = {
        "independent normal columns": X,
        "one row at 1e9": np.vstack([X[:-1], np.full(13, 1e9)]),
        "an offset of 1e9": X + 1e9,
        "100 copies of each row": np.tile(X[:100], (100, 1)),
        "half the rows 0": X * (X[:, :1] > 0),
        "whole numbers": X.round(),
        "0s and 1s": 1.0 * (X > 0),
        "scales from 1e-8 to 1e8": X * np.logspace(-8, 8, 13),
        "constant columns": np.where(np.arange(13) % 2, 0.1, X),
        "each row with its mirror image": np.vstack([X[:5000], -X[:5000]]),
    }
    for name, table in tables.items():
        slower = max(
            best(partial(maskshap.mdav, table, 3, standardize=standardize), runs=3)[0]
            for standardize in (True, False)
        )
        yield Cost(f"MDAV, 10,000 × 13, {name}", slower)


def _cost(name: str, work: Callable[[], Any], limit: float | None = None) -> tuple[Cost, Any]:
    """One run in a fresh process, whose peak memory includes Python and the input."""
    # A process that is forked from this one would inherit its peak.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        seconds, megabytes, answer = pool.submit(_measure, work).result()
    if limit is None:
        return Cost(name, seconds, megabytes), answer
    met = seconds < limit and megabytes < 2000
    return Cost(name, seconds, megabytes, f"limits: {limit} s and 2 GB", met), answer


def _measure(work: Callable[[], Any]) -> tuple[float, float, Any]:
    seconds, answer = best(work, runs=1)
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6, answer
