"""Grouping tables with categories: against our own numeric MDAV, sdcMicro and anonypyx."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import maskshap
from validation.benchmarks.harness import Cost, MissingPeer, Race, best, peak_megabytes, peer
from validation.datasets import ADULT, Unavailable, fetch
from validation.rscript import find_rscript

K = 5
FEW = 2000  # rows for the peers, whose time or memory grows with the square of the rows


def adult() -> pd.DataFrame:
    """Six columns of numbers and nine of labels. "?" stays a label, so that both sides see one."""
    try:
        frame = pd.read_csv(fetch(ADULT), header=None, skipinitialspace=True)
    except Unavailable as error:
        raise MissingPeer(str(error)) from None
    return frame.add_prefix("c")


def mixed_against_numeric() -> Iterator[Race | Cost]:
    frame, rng = adult(), np.random.default_rng(0)
    numeric, _ = best(partial(maskshap.mdav, rng.normal(size=frame.shape), K))
    ours, masked = best(partial(maskshap.mdav, frame, K))
    yield Race("MDAV on Adult", "our MDAV on normal numbers of that shape", ours, numeric, 1 / 3)
    yield Cost("MDAV on Adult", ours, note=_quality(frame, masked))
    coded = frame.assign(postcode=pd.Categorical(rng.integers(5000, size=len(frame))))
    for work, table, masking in (
        ("Mondrian on Adult", frame, maskshap.mondrian),
        ("MDAV on Adult's 9 categories", frame.select_dtypes(exclude="number"), maskshap.mdav),
        ("MDAV on Adult and a column of 5,000 labels", coded, maskshap.mdav),
        (f"MDAV on {FEW:,} rows of Adult", frame.head(FEW), maskshap.mdav),
        (f"refined MDAV on {FEW:,} rows of Adult", frame.head(FEW), maskshap.refined_mdav),
    ):
        seconds, masked = best(partial(masking, table, K), runs=2)
        memory = peak_megabytes(partial(masking, table, K)) if table is coded else None
        yield Cost(work, seconds, memory, _quality(table, masked))


def mixed_against_sdcmicro() -> Iterator[Race | Cost]:
    """`microaggrGower` gives each row the centre of its own k nearest, so the answers differ."""
    rscript = find_rscript()
    if rscript is None:
        raise MissingPeer("there is no R with sdcMicro")
    frame = adult().head(FEW)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        frame.to_csv(path, index=False)
        command = [rscript, Path(__file__).with_name("microaggr_gower.R"), path, K]
        version, seconds = subprocess.check_output(list(map(str, command)), text=True).split()
        masked = pd.read_csv(path)
    return _race(frame, f"sdcMicro {version}'s microaggrGower", float(seconds), masked)


def mixed_against_anonypyx() -> Iterator[Race | Cost]:
    """anonypyx weighs the columns otherwise. It is timed on finding the groups alone."""
    anonypyx, frame = peer("anonypyx.microaggregation"), adult().head(FEW)
    numbers = list(frame.select_dtypes("number"))
    # It writes z-scores and labels' numbers into the columns, so their dtypes must hold those.
    coded = frame.astype(dict.fromkeys(numbers, float))
    for name in frame.columns.drop(numbers):
        coded[name] = pd.Categorical(frame[name].factorize()[0])

    def partition(table: pd.DataFrame) -> Any:
        return anonypyx.MDAVGeneric(table, list(table)).partition(K)

    partition(coded.head(50))
    seconds, parts = best(partial(partition, coded), runs=1)
    group = pd.concat([pd.Series(n, rows) for n, rows in enumerate(parts)]).sort_index()
    masked = frame.apply(
        lambda cells: cells.groupby(group).transform(
            "mean" if cells.name in numbers else lambda labels: labels.mode()[0]
        )
    )
    return _race(frame, "anonypyx's MDAVGeneric", seconds, masked)


def _race(
    frame: pd.DataFrame, name: str, seconds: float, masked: pd.DataFrame
) -> Iterator[Race | Cost]:
    """Our MDAV against a peer that took so long to mask the frame so."""
    ours, _ = best(partial(maskshap.mdav, frame, K))
    rows = f"{len(frame):,} rows of Adult"
    yield Race(f"MDAV on {rows}", name, ours, seconds, 5)
    yield Cost(f"{name} on {rows}", seconds, note=_quality(frame, masked))


def _quality(frame: pd.DataFrame, masked: pd.DataFrame) -> str:
    sizes = masked.groupby(list(masked), observed=True).size()
    exposed = sizes[sizes < K].sum() / len(frame)
    loss = maskshap.information_loss(frame, masked)
    return f"loss {loss:.1f}; {exposed:.0%} of rows in a class below {K}"
