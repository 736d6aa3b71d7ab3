"""Synthesise one CSV file with dpmm's MST or AIM. It runs in dpmm's own environment.

    python run_dpmm.py METHOD EPSILON DELTA SEED SOURCE.csv OUTPUT.csv

It prints the CPU seconds of fitting and drawing. Every option is at its default, but for one
process, and for ε: a tenth of it goes to the bins, which by default get 0.1 on top. Bounds, labels
and the number of rows are given for free.
"""

import sys
import time

import numpy as np
import pandas as pd
from dpmm.pipelines import AIMPipeline, MSTPipeline

if __name__ == "__main__":
    method, epsilon, delta, seed, source, output = sys.argv[1:]
    table = pd.read_csv(source)
    domain = {
        name: {"lower": cells.min(), "upper": cells.max()}
        if cells.dtype.kind in "if"
        else {"categories": sorted(cells.dropna().unique())}
        for name, cells in table.items()
    }
    start = time.process_time()
    pipeline = {"AIM": AIMPipeline, "MST": MSTPipeline}[method](
        epsilon=0.9 * float(epsilon),
        proc_epsilon=0.1 * float(epsilon),
        delta=float(delta),
        n_jobs=1,
    )
    state = np.random.RandomState(int(seed))
    pipeline.fit(table, domain, random_state=state)
    made_up = pipeline.generate(len(table), random_state=state)
    print(time.process_time() - start)
    made_up[table.columns].to_csv(output, index=False)
