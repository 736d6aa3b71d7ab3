"""Measure the bound that a right Laplace count reaches, and how often it fails by chance.

python -m validation.epsilon.alarms

The count is the hardest right code to pass: its true ε equals its claim on every pair of tables.
"""

import time
from collections.abc import Sequence
from typing import Any

import click
import numpy as np

import maskshap
from maskshap.conformance.privacy.claim import read_claim
from maskshap.conformance.privacy.experiment import Sampler, run_experiment
from maskshap.formulas.arrays import Table

rng = np.random.default_rng(0)


def noise(epsilon: float, size: int | None = None) -> Any:
    """Discrete Laplace noise."""
    return rng.geometric(-np.expm1(-epsilon), size) - rng.geometric(-np.expm1(-epsilon), size)


def count(data: Table, epsilon: float, delta: float) -> Any:
    return len(data) + noise(epsilon)


def counts(tables: Sequence[Table]) -> list[Any]:
    """The same count at ε = 1 for a whole batch at once, which makes many trials affordable."""
    sizes = np.array([len(table) for table in tables], dtype=float)
    return list((sizes + noise(1, len(tables)))[:, None])


@click.command()
@click.option("--verdicts", default=10, help="Whole runs of verify, with its defaults.")
@click.option("--trials", default=3000, help="Trials for the false alarms.")
@click.option("--runs", default=2000, help="Calls in each of those trials.")
def command(verdicts: int, trials: int, runs: int) -> None:
    started = time.process_time()
    laws = [maskshap.verify("private_query", count).as_dict()["laws"] for _ in range(verdicts)]
    bounds = [law["figures"]["bound"] for each in laws for law in each if "figures" in law]
    seconds = (time.process_time() - started) / verdicts
    click.echo(f"Bounds of {min(bounds):.3f} to {max(bounds):.3f}, in {seconds:.1f} s of CPU each.")

    claim = read_claim({}, runs=runs)
    found = (run_experiment(Sampler(counts, claim, False, 120)).evidence for _ in range(trials))
    highest = np.array([max(each.bound for each in evidence) for evidence in found])
    click.echo(
        f"{(highest > 1).sum()} false alarms in {trials:,} trials of {runs:,} runs. "
        f"The highest bound was {highest.max():.3f}."
    )


if __name__ == "__main__":
    command()
