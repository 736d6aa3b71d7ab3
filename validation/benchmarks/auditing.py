"""`audit` of a large file, against the release that had far fewer attackers."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from shutil import unpack_archive
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import maskshap
from validation.benchmarks.harness import Cost, peer

ROOT, RELEASE = Path(__file__).parents[2], "2d30d65"
MOST_RATIO, MOST_MEGABYTES = 3, 2000


def audit_against_the_release() -> Iterator[Cost]:
    peer("charset_normalizer")  # which the release reads files with
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200_000, 10))).add_prefix("x")
    with TemporaryDirectory() as name:
        folder = Path(name)
        archive = ["git", "archive", "-o", str(folder / "release.zip"), RELEASE, "reference"]
        subprocess.run(archive, cwd=ROOT, check=True)
        unpack_archive(folder / "release.zip", folder)
        X.to_csv(folder / "original.csv", index=False)
        for masking, masked in (
            ("Mondrian", maskshap.mondrian(X, 5)),
            ("noise", maskshap.gaussian_noise(X, variance_ratio=0.1, rng=1)),
        ):
            masked.to_csv(folder / "masked.csv", index=False)
            before, _ = _audit(folder, folder / "reference")
            seconds, megabytes = _audit(folder, ROOT / "reference")
            note = f"{seconds / before:.1f}× the release's time; limits: {MOST_RATIO}× and 2 GB"
            met = seconds <= MOST_RATIO * before and megabytes <= MOST_MEGABYTES
            yield Cost(f"`audit`, 200,000 × 10, {masking}", seconds, megabytes, note, met)


def _audit(folder: Path, source: Path) -> tuple[float, float]:
    """The processor time and the peak megabytes of the whole command, run from this source."""
    words = [sys.executable, "-m", "maskshap", "audit", "original.csv", "masked.csv"]
    environment = os.environ | {"PYTHONPATH": str(source)}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(words, cwd=folder, env=environment, stdout=quiet, stderr=quiet) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):  # 1 is a file that fails a gate
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), words)
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6
