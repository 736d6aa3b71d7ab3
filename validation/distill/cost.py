"""The time and memory that a large table takes."""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

import maskshap

ROWS = 100_000


def measured(target: str, rows: int = ROWS) -> pd.DataFrame:
    """One run in a fresh process, whose peak memory includes Python and the input."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pd.DataFrame([pool.submit(_measure, target, rows).result()])


def table_of(target: str, rows: int) -> pd.DataFrame:
    """Ten numbers, one with gaps; two categories; and a target of "numbers" or "classes"."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(rows, 10))).add_prefix("x")
    y = table["x0"] + table["x1"] * table["x2"] + rng.normal(size=rows)
    table["x9"] = table["x9"].mask(rng.random(rows) < 0.1)
    for name, labels in (("region", [*"abcdefghij"]), ("plan", [*"abc"])):
        table[name] = pd.Categorical(rng.choice(labels, rows))
    return table.assign(y=y if target == "numbers" else pd.qcut(y, 3, ["low", "middle", "high"]))


def _measure(target: str, rows: int) -> dict[str, Any]:
    table = table_of(target, rows)
    start = time.process_time()
    maskshap.distill(table, 5, target="y", rng=0, progress=True)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
    return {"target": target, "rows": rows, "seconds": seconds, "megabytes": megabytes}
