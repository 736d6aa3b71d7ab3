"""Grouping tables with categories: against our own numeric MDAV, and against sdcMicro."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import maskshap
from validation.benchmarks.harness import Cost, MissingPeer, Race, best, peak_megabytes
from validation.datasets import Source, Unavailable, fetch
from validation.rscript import find_rscript

K = 5
ADULT = Source(
    "adult-train.csv",
    "jbrownlee/Datasets/d20fcb6402ae34e653d4513b00f39257bb37ed7f/",
    "5b00264637dbfec36bdeaab5676b0b309ff9eb788d63554ca0a249491c86603d",
    ("income",),
    "Becker and Kohavi 1996; UCI, doi 10.24432/C5XW20; CC BY 4.0",
)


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
        ("MDAV on Adult's first 2,000 rows", frame.head(2000), maskshap.mdav),
        ("refined MDAV on Adult's first 2,000 rows", frame.head(2000), maskshap.refined_mdav),
    ):
        seconds, masked = best(partial(masking, table, K), runs=2)
        memory = peak_megabytes(partial(masking, table, K)) if table is coded else None
        yield Cost(work, seconds, memory, _quality(table, masked))


def mixed_against_sdcmicro(rows: int) -> Iterator[Race | Cost]:
    """`microaggrGower` gives each row the centre of its own k nearest, so the answers differ."""
    rscript = find_rscript()
    if rscript is None:
        raise MissingPeer("there is no R with sdcMicro")
    frame = adult().head(rows)
    ours, masked = best(partial(maskshap.mdav, frame, K))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        frame.to_csv(path, index=False)
        command = [rscript, Path(__file__).with_name("microaggr_gower.R"), path, K]
        version, seconds = subprocess.check_output(list(map(str, command)), text=True).split()
        theirs, expected = float(seconds), pd.read_csv(path)
    work, peer = f"{len(frame):,} rows of Adult", f"sdcMicro {version}"
    yield Race(f"MDAV on {work}", f"{peer}, microaggrGower", ours, theirs, 5)
    yield Cost(f"MDAV on {work}", ours, note=_quality(frame, masked))
    yield Cost(f"{peer} on {work}", theirs, note=_quality(frame, expected))


def _quality(frame: pd.DataFrame, masked: pd.DataFrame) -> str:
    sizes = masked.groupby(list(masked), observed=True).size()
    exposed = sizes[sizes < K].sum() / len(frame)
    loss = maskshap.information_loss(frame, masked)
    return f"loss {loss:.1f}; {exposed:.0%} of rows in a class below {K}"
