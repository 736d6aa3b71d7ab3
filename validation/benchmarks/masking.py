"""MDAV, Mondrian and record linkage against their peers."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

import maskshap
from validation.benchmarks.harness import MissingPeer, Race, agree, best, peer
from validation.rscript import find_rscript

Table = NDArray[np.float64]


def normal_table(rows: int) -> Table:
    """13 independent columns, which leave no structure for a search to exploit."""
    return np.random.default_rng(0).normal(size=(rows, 13))


def mdav_against_sdcmicro() -> Iterator[Race]:
    rscript = find_rscript()
    if rscript is None:
        raise MissingPeer("there is no R with sdcMicro")
    for rows, target in ((10_000, 5), (50_000, 20)):
        X = normal_table(rows)
        ours, masked = best(partial(maskshap.mdav, X, 3))
        version, theirs, expected = _sdcmicro(rscript, X, 3)
        agree(masked, expected)
        yield Race(f"MDAV, {rows:,} × 13, k = 3", f"sdcMicro {version}", ours, theirs, target)


def _sdcmicro(rscript: Path, X: Table, k: int) -> tuple[str, float, Table]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.bin"
        X.tofile(path)
        command = list(map(str, [rscript, Path(__file__).with_name("sdcmicro.R"), path, len(X), k]))
        version, seconds = subprocess.check_output(command, text=True).split()
        return version, float(seconds), np.fromfile(path).reshape(X.shape)


def mondrian_against_anonypy() -> Iterator[Race]:
    """anonypy is timed on finding the groups alone, and we on the whole masked table."""
    anonypy = peer("anonypy.mondrian")

    def partition(X: Table) -> Any:
        return anonypy.Mondrian(pd.DataFrame(X), range(X.shape[1])).partition(5)

    X = normal_table(10_000)
    partition(X[:50])
    theirs, parts = best(partial(partition, X))
    ours, masked = best(partial(maskshap.mondrian, X, 5), runs=25)
    expected = np.empty_like(X)
    for rows in parts:
        expected[rows] = X[rows].mean(axis=0)
    agree(masked, expected)
    yield Race("Mondrian, 10,000 × 13, k = 5", "anonypy", ours, theirs, 1000)


def linkage_against_cdist() -> Iterator[Race]:
    X = normal_table(20_000)
    for name, masked in {
        "MDAV, k = 3": maskshap.mdav(X, 3),
        "noise of ratio 0.2": maskshap.gaussian_noise(X, variance_ratio=0.2, rng=1),
    }.items():
        ours, risk = best(partial(maskshap.disclosure_risk, X, masked))
        theirs, expected = best(partial(_linkage_by_cdist, X, masked))
        agree(risk.linkage, expected)
        yield Race(f"linkage, 20,000 × 13, after {name}", "cdist and argmin", ours, theirs, 5)


def _linkage_by_cdist(X: Table, masked: Table) -> float:
    """Both attackers, on squared distances, in chunks that fit the cache."""
    _, group, size = np.unique(masked, axis=0, return_inverse=True, return_counts=True)
    shares = []
    for unit in (1, X.std(axis=0)):
        known, released = X / unit, masked / unit
        chunks = np.array_split(known, len(X) // 32)
        guess = np.concatenate([cdist(c, released, "sqeuclidean").argmin(axis=1) for c in chunks])
        shares.append(np.mean((group[guess] == group) / size[group]))
    return float(max(shares))
