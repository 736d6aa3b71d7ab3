"""MST's and AIM's files, made in an environment of their own and kept on disk one by one."""

import json
import resource
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from maskshap.maskings.private_distill import DELTA
from validation.private import tables

SCRIPT = Path(__file__).with_name("run_dpmm.py")


@dataclass(frozen=True)
class PeerRun:
    """One synthesiser on one split of one table."""

    method: str
    epsilon: float
    table: str
    split: int

    def path(self, folder: Path, suffix: str) -> Path:
        return folder / f"{self.method}-{self.epsilon:g}-{self.table}-{self.split}.{suffix}"


def synthesise(run: PeerRun, folder: Path, python: Path, most_seconds: int) -> None:
    """Store the run's file and its CPU time. A run that is stopped stores only the time."""
    if run.path(folder, "csv").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        source, output = Path(scratch, "source.csv"), Path(scratch, "output.csv")
        tables.split(run.table, run.split)[0].to_csv(source, index=False)
        arguments = [python, SCRIPT, run.method, run.epsilon, DELTA, run.split, source, output]
        process = subprocess.run(
            [str(argument) for argument in arguments],
            stdout=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, -1)),
        )
        stopped = process.returncode == -signal.SIGXCPU
        if not stopped:
            process.check_returncode()
            output.rename(run.path(folder, "csv"))
    seconds = most_seconds if stopped else float(process.stdout.split()[-1])
    run.path(folder, "json").write_text(json.dumps({"seconds": seconds, "stopped": stopped}))


def stored(run: PeerRun, folder: Path) -> tuple[pd.DataFrame, float]:
    """A finished run's file and CPU seconds."""
    seconds = json.loads(run.path(folder, "json").read_text())["seconds"]
    return pd.read_csv(run.path(folder, "csv")), seconds
