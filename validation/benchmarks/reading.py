"""Reading a table: time and memory should grow with the rows, and no faster."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import maskshap
from validation.benchmarks.harness import Cost, agree, best, peak_megabytes

ROWS = (100_000, 1_000_000)
MOST_GROWTH = 15  # for ten times the rows; the larger file no longer fits the processor's cache


def reading_at_scale() -> Iterator[Cost]:
    """Ten columns of numbers with four decimals, and one of text."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, separator, decimal, gaps in (
            ("plain CSV", ",", ".", 0.0),
            ("semicolons, decimal commas, 5% missing", ";", ",", 0.05),
        ):
            costs = []
            for rows in ROWS:
                rng = np.random.default_rng(0)
                X = rng.normal(100, 30, (rows, 10)).round(4)
                X[rng.random(X.shape) < gaps] = np.nan
                frame = (
                    pd.DataFrame(X).add_prefix("x").assign(town=rng.choice(["Ulm", "Graz"], rows))
                )
                frame.to_csv(path, sep=separator, decimal=decimal, na_rep="?", index=False)
                read = partial(maskshap.read_table, path)
                seconds, found = best(read, runs=3, budget=20)
                agree(found.drop(columns="town").fillna(0).to_numpy(), np.nan_to_num(X), within=0)
                costs.append((seconds, peak_megabytes(read)))
                growth = np.divide(costs[-1], costs[0])
                note = f"{path.stat().st_size / 1e6:.0f} MB on disk"
                if len(costs) > 1:
                    note += f"; {growth[0]:.1f}× the time, {growth[1]:.1f}× the memory"
                met = bool(growth.max() <= MOST_GROWTH)
                yield Cost(f"read_table, {rows:,} × 11, {name}", *costs[-1], note, met)
