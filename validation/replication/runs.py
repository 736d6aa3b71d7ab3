"""Every run of both experiments, in parallel, each saved as soon as it ends."""

import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from validation.datasets import Dataset
from validation.replication import paper_2022, paper_2024

PAPERS = {2022: paper_2022, 2024: paper_2024}
SEEDS = {"full": 10, "quick": 2}


@dataclass(frozen=True)
class Task:
    form: str  # "full" or "quick"
    paper: int
    protocol: str
    data: Dataset
    seed: int

    def path(self, folder: Path) -> Path:
        return folder / f"{self.form} {self.paper} {self.protocol} {self.data.name} {self.seed}.csv"


def run_all(
    found: dict[str, Dataset], form: str, folder: Path, *, jobs: int, resume: bool
) -> pd.DataFrame:
    """A row for each run. With `resume`, the tasks that `folder` holds are not done again."""
    tasks = [
        Task(form, year, protocol, data, seed)
        for year, paper in PAPERS.items()
        for protocol in paper.PROTOCOLS
        for data in paper.tables(found)
        for seed in range(SEEDS[form])
    ]
    folder.mkdir(parents=True, exist_ok=True)
    left = [task for task in tasks if not (resume and task.path(folder).exists())]
    done = Parallel(jobs, return_as="generator_unordered")(delayed(_run)(t, folder) for t in left)
    for _ in tqdm(done, total=len(left), disable=None):
        pass
    parts = (pd.read_csv(task.path(folder)) for task in tasks)
    return pd.concat(parts, ignore_index=True)


def _run(task: Task, folder: Path) -> None:
    paper, start = PAPERS[task.paper], time.process_time()
    grid = paper.QUICK_GRID if task.form == "quick" else paper.GRID
    keys = {"paper": task.paper, "protocol": task.protocol, "data": task.data.name}
    with threadpool_limits(1):  # sums differ when threads share them
        runs = paper.run(task.data, task.protocol, task.seed, grid)
        rows = pd.DataFrame([keys | {"repeat": task.seed} | run for run in runs])
    rows["cpu_seconds"] = (time.process_time() - start) / len(rows)
    partial = task.path(folder).with_suffix(".part")
    rows.to_csv(partial, index=False)
    partial.replace(task.path(folder))
