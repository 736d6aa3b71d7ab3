"""Attack maskings whose leak is known, and print how often the intervals hold it.

Run `python -m validation.risk.calibration`. `specs/reference/risk.md` quotes the result.
"""

from collections import defaultdict
from collections.abc import Callable

import click
import numpy as np
import pandas as pd

from maskshap.risk.assessment import assess_release
from maskshap.risk.gates import Gates, gated_estimates, judge
from maskshap.table.coded import CodedTable
from maskshap.table.column import Roles

ROLES = Roles(target=("cost",), sensitive=("ill",))


def made_up(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """People with a skewed number, rare jobs, a rare answer, a secret and a target."""
    z = rng.normal(size=(4, rows))
    return pd.DataFrame(
        {
            "pay": np.exp(z[0]),
            "weight": z[0] + z[1],
            "pulse": z[2],
            "job": rng.choice([*"abcde"], rows, p=[0.5, 0.3, 0.1, 0.06, 0.04]),
            "rare": rng.random(rows) < 0.06,
            "ill": np.where(z[1] + z[3] > 0, "yes", "no"),
            "cost": z[2] + z[3],
        }
    )


def other_people(rng: np.random.Generator) -> Callable[[CodedTable], CodedTable]:
    """A masking that leaks nothing: it ignores the records, and draws as many new ones."""
    return lambda table: CodedTable.of_columns(made_up(len(table), rng), table.columns)


def the_records(rng: np.random.Generator) -> Callable[[CodedTable], CodedTable]:
    """A masking that leaks all."""
    return lambda table: table


@click.command()
@click.option("--tables", default=100, show_default=True)
@click.option("--rows", default=200, show_default=True)
def main(tables: int, rows: int) -> None:
    """For each figure: its mean over the tables, and the share of intervals that hold the truth."""
    for masking, truth in ((other_people, 0), (the_records, 1)):
        figures, passes = defaultdict(list), 0
        for seed in range(tables):
            rng = np.random.default_rng(seed)
            table, mask = CodedTable.of(made_up(rows, rng), ROLES), masking(rng)
            found = assess_release(table, mask(table), remask=mask, gates=Gates(), rng=rng)
            passes += judge(found, Gates()).passed
            for _, subject, estimate in gated_estimates(found):
                figures[subject].append((estimate.value, estimate.low <= truth <= estimate.high))
        click.echo(f"\n{masking.__name__}: the truth is {truth}, and {passes} of {tables} pass")
        for subject, each in figures.items():
            mean, held = np.mean(each, axis=0)
            click.echo(f"{mean:6.3f} {held:5.0%}  {subject}")


if __name__ == "__main__":
    main()
