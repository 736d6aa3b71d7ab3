"""Hold any implementation to the laws.

`lawbook/` says what is right, and `operations.py` which laws belong together. `runner.py` takes
cases from `stored.py` and `seeded.py`, gets answers through `function.py` or `command.py`, and
returns a `Verdict`.
"""

from maskshap.conformance.runner import laws, verify
from maskshap.conformance.verdict import Verdict

__all__ = ["Verdict", "laws", "verify"]
