"""Synthesise one CSV file with dpmm's MST or AIM. It runs in dpmm's own environment.

    python run_dpmm.py METHOD EPSILON DELTA SEED SOURCE.csv OUTPUT.csv

It prints the CPU seconds of fitting and drawing. The peers get the bounds, the labels and the
number of rows for free, and one process.
"""

import sys
import time
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from dpmm.pipelines import AIMPipeline, MSTPipeline

BINS = 10


def at_defaults(pipeline: Any, table: pd.DataFrame, epsilon: float, delta: float, seed: int) -> Any:
    """A tenth of ε goes to the bins, which by default get 0.1 on top of it."""
    domain = {
        name: {"lower": cells.min(), "upper": cells.max()}
        if cells.dtype.kind in "if"
        else {"categories": sorted(cells.dropna().unique())}
        for name, cells in table.items()
    }
    state = np.random.RandomState(seed)
    model = pipeline(epsilon=0.9 * epsilon, proc_epsilon=0.1 * epsilon, delta=delta, n_jobs=1)
    model.fit(table, domain, random_state=state)
    return model.generate(len(table), random_state=state)


def with_free_bins(
    pipeline: Any, table: pd.DataFrame, epsilon: float, delta: float, seed: int
) -> pd.DataFrame:
    """Favour the peer: exact deciles for bins, and a random record's value within each bin."""
    codes = pd.DataFrame({name: _binned(cells) for name, cells in table.items()})
    state = np.random.RandomState(seed)
    model = pipeline(epsilon=epsilon, delta=delta, n_jobs=1, disable_processing=True)
    model.fit(codes, dict(codes.max() + 1), random_state=state)
    drawn = model.generate(len(table), random_state=state)
    made_up = {}
    for name, cells in table.items():
        donors = codes.groupby(codes[name]).indices
        made_up[name] = cells.to_numpy()[[state.choice(donors[code]) for code in drawn[name]]]
    return pd.DataFrame(made_up)


def _binned(cells: "pd.Series[Any]") -> Any:
    """Each cell's bin. A value that is a tenth of a column or more is left out of its deciles."""
    if cells.dtype.kind in "if" and cells.nunique() > 2 * BINS:
        is_common = cells.map(cells.value_counts(normalize=True)) >= 1 / BINS
        deciles = pd.qcut(cells[~is_common], BINS, duplicates="drop").astype(str)
        cells = deciles.reindex(cells.index).fillna(cells.astype(str))
    return cells.factorize(use_na_sentinel=False)[0]


METHODS = {
    "MST": partial(at_defaults, MSTPipeline),
    "AIM": partial(at_defaults, AIMPipeline),
    "binned AIM": partial(with_free_bins, AIMPipeline),
    # A fifth of the steps in each of its many fits, and a model of at most 1 MB.
    "short binned AIM": partial(
        with_free_bins, partial(AIMPipeline, max_model_size=1, gen_kwargs={"n_iters": 200})
    ),
}

if __name__ == "__main__":
    method, epsilon, delta, seed, source, output = sys.argv[1:]
    table = pd.read_csv(source)
    start = time.process_time()
    made_up = METHODS[method](table, float(epsilon), float(delta), int(seed))
    print(time.process_time() - start)
    made_up[table.columns].to_csv(output, index=False)
