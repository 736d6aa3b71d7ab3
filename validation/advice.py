"""How often the command that a study prints passes its own gates.

Run `python -m validation.advice [TABLE]... [--runs N] [--flags="FLAGS"]`, with any flags of
`maskshap study`. It prints a row of `specs/reference/study.md` for each table. The exit status is 1
if a command passes fewer than 19 of 20 runs. A release takes no seed, so the counts vary.
"""

import argparse
import shlex
import sys
from contextlib import chdir
from tempfile import TemporaryDirectory

import numpy as np
from click.testing import CliRunner, Result

from maskshap import Study
from maskshap.cli import main
from validation.distill.tables import TABLES, frame_of

LEAST_SHARE = 19 / 20


def run(*words: str) -> Result:
    return CliRunner().invoke(main, words, catch_exceptions=False)


def check(table: str, runs: int, flags: list[str]) -> bool:
    """Study a table as a steward would, run the printed command, and say how often it passed."""
    frame = frame_of(table)
    with TemporaryDirectory() as folder, chdir(folder):
        frame.to_csv("table.csv", index=False)
        studied = run("study", "table.csv", "--target", frame.columns[-1], "--out", "out", *flags)
        if studied.exit_code:
            sys.exit(studied.output)
        advice = Study.load("out").advice
        if advice.command is None:
            print(f"| {table} | none | | | {' '.join(advice.decision)}", flush=True)
            return True
        _, *words = shlex.split(studied.stdout.splitlines()[-1])
        passed = sum(run(*words, "--force").exit_code == 0 for _ in range(runs))
    agreement = np.mean([model.agreement for model in advice.models])
    print(f"| {table} | `{advice.setting}` | {agreement:.2f} | {passed} of {runs} |", flush=True)
    return passed >= LEAST_SHARE * runs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=TABLES)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--flags", type=shlex.split, default=[])
    asked = parser.parse_args()
    held = [check(table, asked.runs, asked.flags) for table in asked.tables]
    sys.exit(not all(held))
