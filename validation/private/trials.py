"""Measure each method on each split, and keep every result in a CSV file as soon as it is in."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import maskshap
from validation.private import methods, peers, tables
from validation.private.judging import MODELS, Fit, Judge, agreement

OURS, MDAV, EBM = "private-distill:1", "mdav:5", "DP-EBM"
ON_EVERY_SPLIT = ("bootstrap", MDAV, OURS, "private-distill:4, 4 × rows")
PEERS = ("MST", "AIM", "binned AIM", "short binned AIM")
SIZES = (300, 1000, 3000, 10_000)  # training rows, to find where MDAV is better
SIZED_TABLES = ("Adult", "USA Housing")
AT_EVERY_SIZE = (MDAV, "mdav:20", OURS)
ALL_ROWS = 0
KEY = ["table", "split", "size", "method"]


@dataclass(frozen=True)
class Split:
    """One split of one table, with all its training rows or the first `size`."""

    table: str
    split: int
    size: int
    folder: Path  # of the peers' files

    @cached_property
    def judge(self) -> Judge:
        training, test = tables.split(self.table, self.split)
        return Judge(training[: self.size or None], test)

    @cached_property
    def original(self) -> dict[str, Fit]:
        return {model: self.judge.fit(model, self.judge.training) for model in MODELS}

    def methods(self) -> list[str]:
        if self.size:
            return list(AT_EVERY_SIZE)
        stored = [name for name in PEERS if self._peer(name).path(self.folder, "csv").exists()]
        ours = ON_EVERY_SPLIT if self.split else (*methods.METHODS, EBM)
        return ["none", *ours, *stored]

    def measure(self, method: str) -> list[dict[str, Any]]:
        """A row for each model."""
        two_way, seconds = np.nan, np.nan
        if method == "none":
            fits = self.original
        elif method == EBM:
            fits = dict.fromkeys(MODELS, methods.private_ebm(self.judge, 1, self.split))
        else:
            frame, seconds = self._released(method)
            fits = {model: self.judge.fit(model, frame) for model in MODELS}
            two_way = self.judge.two_way_error(frame)
        return [
            dict(zip(KEY, (self.table, self.split, self.size, method), strict=True))
            | {
                "model": model,
                "agreement": agreement(self.original[model].values, fit.values),
                "score": fit.score,
                "log loss": fit.log_loss,
                "two-way error": two_way,
                "seconds": seconds,
            }
            for model, fit in fits.items()
        ]

    def _released(self, method: str) -> tuple[pd.DataFrame, float]:
        if method in PEERS:
            return peers.stored(self._peer(method), self.folder)
        frame = methods.METHODS[method](self.judge.training, np.random.default_rng(self.split))
        is_timed = (method, self.split, self.size) == (OURS, 0, ALL_ROWS)
        return frame, _seconds_of_a_release(self.judge.training) if is_timed else np.nan

    def _peer(self, method: str) -> peers.PeerRun:
        return peers.PeerRun(method, 1, self.table, self.split)


def _seconds_of_a_release(frame: pd.DataFrame) -> float:
    """The CPU time of the public function, with OpenDP's noise."""
    start = time.process_time()
    maskshap.private_distill(frame, epsilon=1, target=frame.columns[-1])
    return time.process_time() - start


def all_trials(folder: Path, splits: int) -> Iterator[Split]:
    """The first split of every table comes first, so that a run which is cut short is of use."""
    for split in range(splits):
        for table in tables.TABLES:
            yield Split(table, split, ALL_ROWS, folder)
        for table in SIZED_TABLES if split == 0 else ():
            rows = len(tables.split(table, split)[0])
            yield from (Split(table, split, size, folder) for size in SIZES if size < rows)


def run(trials: Iterator[Split], results: Path) -> Iterator[str]:
    """Add to `results` what it lacks, and name each measurement once it is there."""
    done = set(map(tuple, pd.read_csv(results)[KEY].to_numpy())) if results.exists() else set()
    for trial in trials:
        for method in trial.methods():
            if (key := (trial.table, trial.split, trial.size, method)) not in done:
                rows = pd.DataFrame(trial.measure(method)).round(4)
                rows.to_csv(results, mode="a", header=not results.exists(), index=False)
                yield ", ".join(map(str, key))
