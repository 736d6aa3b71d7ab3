"""`python -m validation.faults [SEEDS]`: on how many seeds `verify` catches each fault."""

import sys

import maskshap
from validation.faults import FAULTS, right

seeds = range(int(sys.argv[1]) if sys.argv[1:] else 1)
for operation in dict(FAULTS):
    if not maskshap.verify(operation, getattr(right, operation)).conforms:
        sys.exit(f"The right {operation} does not conform, so a catch would prove nothing.")
always = 0
for operation, function in FAULTS:
    caught = sum(not maskshap.verify(operation, function, seed=seed).conforms for seed in seeds)
    always += caught == len(seeds)
    print(f"{caught} of {len(seeds)}  {operation}: {function.__name__}", flush=True)
print(f"{always} of {len(FAULTS)} faults are caught on every seed.")
