"""Test `private_distill`'s claim, and copies of it that are broken on purpose.

python -m validation.epsilon.distill
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

import click
import numpy as np
import pandas as pd

import maskshap
from maskshap.formulas.arrays import Table
from maskshap.formulas.private import noisy_answers
from maskshap.maskings.private.curator import Curator
from maskshap.maskings.private.noise import SeededNoise
from maskshap.maskings.private.release import synthesise
from maskshap.maskings.private_distill import _of_array
from maskshap.table.column import Roles
from validation.pages import table

PUBLIC = {0: (0, 1), 1: (0, 1)}
LARGE = ["columns=2", "rows=2000.."]  # enough for every step to learn something
SMALL = ["columns=2"]  # 50 rows, and nearly none

rng = np.random.default_rng(0)


def twin(
    data: Table,
    epsilon: float,
    delta: float,
    domain: Any = None,
    target: Any = (),
    noise: Any = None,
) -> Table:
    """The release with numpy's noise, which is quicker and can be repeated."""
    coded, noise = _of_array(data, Roles(target=target)), noise or SeededNoise(rng)
    return synthesise(coded, noise, rng, epsilon=epsilon, delta=delta, domain=domain).table.values


def released(data: Table, epsilon: float, delta: float, **options: Any) -> Any:
    return maskshap.private_distill(data, epsilon=epsilon, delta=delta, **options)


def exact_count(data: Table, epsilon: float, delta: float) -> Table:
    with patch.object(Curator, "count", lambda *_: len(data)):
        return twin(data, epsilon, delta, PUBLIC)


def own_bounds(data: Table, epsilon: float, delta: float) -> Table:
    known = np.clip(np.nan_to_num(data), 0, 1)
    return twin(data, epsilon, delta, {j: (x.min(), x.max()) for j, x in enumerate(known.T)})


def no_threshold(data: Table, epsilon: float, delta: float) -> Table:
    with patch.object(noisy_answers, "key_threshold", lambda *_: -np.inf):
        return twin(data, epsilon, delta)


def own_missing_values(data: Table, epsilon: float, delta: float) -> Table:
    domain = {j: {"bounds": (0, 1), "missing": bool(np.isnan(data[:, j]).any())} for j in PUBLIC}
    return twin(data, epsilon, delta, domain)


def fixed_seed(data: Table, epsilon: float, delta: float) -> Table:
    return twin(data, epsilon, delta, PUBLIC, noise=SeededNoise(np.random.default_rng(1)))


def weak_noise(data: Table, epsilon: float, delta: float, factor: float) -> Table:
    """The histograms get less noise than the ledger is charged for. The row count keeps its own."""
    add = noisy_answers.noisy_sums

    def add_less(sums: Any, sigma: float, rng: np.random.Generator) -> Any:
        return add(sums, sigma / factor if len(sums) > 1 else sigma, rng)

    with patch.object(noisy_answers, "noisy_sums", add_less):
        return twin(data, epsilon, delta, PUBLIC)


@dataclass
class Subject:
    """A mechanism, what it is given besides the claim, and the options of `verify`."""

    name: str
    mechanism: Callable[..., Any]
    given: dict[str, Any]
    options: dict[str, Any]

    def verdict(self, **changes: Any) -> Any:
        def call(data: Table, epsilon: float, delta: float) -> Any:
            return self.mechanism(data, epsilon, delta, **self.given)

        return maskshap.verify("private_table", call, timeout=600, **self.options | changes)


SOUND = [
    Subject("OpenDP's noise; a target, public bounds", released, {"domain": PUBLIC, "target": 1},
            {"covers": LARGE, "runs": 600}),
    Subject("OpenDP's noise; learned bounds", released, {}, {"covers": LARGE, "runs": 1000}),
    Subject("the twin; a target, learned bounds", twin, {"target": (1,)},
            {"covers": LARGE, "runs": 1200}),
    Subject("the twin; learned codes", twin, {},
            {"covers": LARGE, "runs": 5000, "bounds": (0, 9), "labels": [0, 1]}),
    Subject("the twin; small tables", twin, {"domain": PUBLIC}, {"covers": SMALL, "runs": 8000}),
]  # fmt: skip
BROKEN = [
    Subject("an exact row count", exact_count, {}, {"covers": SMALL, "runs": 300}),
    Subject("bounds from the data", own_bounds, {}, {"covers": SMALL, "runs": 300}),
    Subject("no threshold for rare codes", no_threshold, {},
            {"covers": LARGE, "runs": 1000, "bounds": (0, 9), "labels": [0, 1]}),
    Subject("missing values only if the data has one", own_missing_values, {},
            {"covers": SMALL, "runs": 1000}),
    Subject("noise with a fixed seed", fixed_seed, {}, {"covers": SMALL, "runs": 300}),
]  # fmt: skip
# These are broken too, but the test misses them. They show what a pass is worth.
MISSED = [
    Subject(
        f"1/{factor} of the noise", weak_noise, {"factor": factor}, {"covers": SMALL, "runs": runs}
    )
    for factor, runs in ((1000, 2000), (2, 4000))
]


def findings(verdict: Any) -> list[dict[str, Any]]:
    """The figures of each law that has some."""
    return [law["figures"] for law in verdict.as_dict()["laws"] if "figures" in law]


def causes(verdict: Any) -> list[str]:
    return [e["cause"] for found in findings(verdict) for e in found["events"] if e["cause"]]


@click.command()
def command() -> None:
    """Exit with 1 if the release fails, or a broken copy passes."""
    rows, wrong = [], False
    for subject in (*SOUND, *BROKEN, *MISSED):
        verdict = subject.verdict()
        found = max(findings(verdict), key=lambda figures: figures["bound"])
        rows.append({"subject": subject.name, "runs": f"{found['runs']:,}"})
        rows[-1] |= {"ε is at least": found["bound"], "ceiling": found["ceiling"]}
        rows[-1]["violation"] = ", ".join(causes(verdict)) or "none found"
        click.echo(rows[-1], err=True)
        wrong |= subject not in MISSED and verdict.conforms != (subject in SOUND)
    click.echo(table(pd.DataFrame(rows)))
    raise SystemExit(int(wrong))


if __name__ == "__main__":
    command()
