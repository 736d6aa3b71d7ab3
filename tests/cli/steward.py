"""A steward's folder and commands, for the tests of `mask` and `audit`."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner

from maskshap.cli import main


def run(command):
    return CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)


def save(text, name="in.csv"):
    Path(name).write_bytes(text.encode())


def people(rows=60):
    """Three measurements, and a target that follows from them."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(50, 10, (rows, 3)), columns=["age", "bmi", "pulse"])
    return frame.assign(cost=frame @ [3, 2, 1] + rng.normal(size=rows))


def figures(result):
    """The smallest class, and the linkage and information loss in percent."""
    labels = "Smallest class", "Linkage", "Information loss"
    return tuple(float(re.search(rf"{label}: +([\d.]+)", result.stdout)[1]) for label in labels)


def refusal(result):
    """The one line with which a command stopped."""
    left = re.sub(r"[^\n]*\r", "", result.stderr)  # a busy machine shows bars, and wipes them
    lines = [line for line in left.splitlines() if not line.startswith("Note: ")]
    assert (result.exit_code, result.stdout, len(lines)) == (2, "", 1)
    return lines[0]
