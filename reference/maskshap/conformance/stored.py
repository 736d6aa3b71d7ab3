"""The vectors that ship with the package: a JSON file for each operation, and their schema."""

import json
from importlib.resources import files

import numpy as np

from maskshap.conformance import wire
from maskshap.conformance.law import Case, Level

FOLDER = files("maskshap.conformance") / "vectors"


def stored_cases(operation: str) -> list[Case]:
    file = json.loads((FOLDER / f"{operation}.json").read_bytes())
    return [
        Case(
            inputs=wire.read_inputs(vector["inputs"]),
            id=vector["id"],
            level=Level(vector["level"]),
            expected=np.array(wire.numbers(vector["expected"])) if "expected" in vector else None,
            tolerance=np.array(vector.get("tolerance", 0.0)),
        )
        for vector in file["vectors"]
    ]
