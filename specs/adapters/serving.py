"""The protocol for a test of privacy, as a command. It needs only numpy."""

import json
import sys
from contextlib import redirect_stdout

import numpy as np


def serve(*mechanisms):
    """Answer each request with the mechanism that the command line names."""
    mechanism = {function.__name__: function for function in mechanisms}[sys.argv[1]]
    for line in sys.stdin:
        request = json.loads(line)
        inputs = request["inputs"]
        try:
            with redirect_stdout(sys.stderr):  # stdout is for the answers alone
                output = mechanism(
                    np.array(inputs["data"], float), inputs["epsilon"], inputs["delta"]
                )
            output = np.asarray(output, float)
            cells = np.where(np.isfinite(output), output.astype(object), "NaN")
            answer = {"output": cells.tolist()}
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps({"id": request["id"], **answer}))
