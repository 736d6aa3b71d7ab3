"""Hold any implementation to the laws.

`lawbook/` says what is right, and `operations.py` which laws belong together. `runner.py` takes
cases from `stored.py`, `seeded.py` and `hard.py`, gets answers through `function.py`, `worker.py`
or `command.py`, and returns a `Verdict`. `in_hand.py` judges one answer that exists already,
once `given.py` has checked its inputs.
"""

from maskshap.conformance.runner import laws, verify
from maskshap.conformance.verdict import Verdict

__all__ = ["Verdict", "laws", "verify"]
