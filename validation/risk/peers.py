"""python peers.py LIBRARY FOLDER SECRET: a peer's figures for each release in FOLDER, as JSON.

The peers pin versions of numpy that exclude each other, so each runs in a Python of its own. This
file imports nothing of ours.
"""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import pandas as pd


def pycanon(folder: Path, released: pd.DataFrame, secret: str) -> list[float]:
    from pycanon import anonymity

    known = [name for name in released.columns if name != secret]
    return [
        float(anonymity.k_anonymity(released, known)),
        float(anonymity.l_diversity(released, known, [secret])),
        float(anonymity.t_closeness(released, known, [secret])),
    ]


def anonymeter(folder: Path, released: pd.DataFrame, secret: str) -> list[float]:
    from anonymeter.evaluators import InferenceEvaluator

    original, control = (pd.read_csv(folder / f"{name}.csv") for name in ("original", "control"))
    known = [name for name in released.columns if name != secret]
    # To attack every record leaves nothing to chance.
    attack = InferenceEvaluator(
        original, released, known, secret, control=control, n_attacks=len(control)
    )
    return [float(attack.evaluate(n_jobs=1).risk().value)]


if __name__ == "__main__":
    library, where, column = sys.argv[1:]
    measure = {"pycanon": pycanon, "anonymeter": anonymeter}[library]
    files = sorted(Path(where).glob("released-*.csv"))
    figures = [measure(Path(where), pd.read_csv(file), column) for file in files]
    print(json.dumps({"version": version(library), "figures": figures}))
