"""The time and memory of a large release. Run it alone: `python -m validation.private.scale`."""

import resource
import time

import numpy as np
import pandas as pd

import maskshap


def large_table(rows: int) -> pd.DataFrame:
    """Seven numbers, six whole numbers and six categories that depend on each other; a target."""
    rng = np.random.default_rng(0)
    z = np.cumsum(rng.standard_normal((rows, 19)), axis=1) / np.sqrt(np.arange(1, 20))
    labels = np.array([f"label {i}" for i in range(12)], object)
    frame = pd.DataFrame(
        {f"number {j}": np.exp(z[:, j]).round(3) for j in range(7)}
        | {f"whole {j}": (50 + 10 * z[:, j]).astype(int) for j in range(7, 13)}
        | {f"label {j}": labels[(6 + 2 * z[:, j]).astype(int).clip(0, 11)] for j in range(13, 19)}
    )
    return frame.assign(target=z[:, 0] * z[:, 9] + z[:, 15] > rng.logistic(size=rows))


if __name__ == "__main__":
    table = large_table(1_000_000)
    start = time.process_time()
    maskshap.private_distill(table, epsilon=1, target="target")
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"{time.process_time() - start:.0f} CPU seconds, and {gigabytes:.1f} GB with the table")
