"""`python -m tests.conformance.alarms SEEDS LARGE_SEEDS [OPERATION...]`: count the false alarms.

Right code meets the required laws on the cases of each seed. Hard cases of over 2,000 numbers cost
the most, and are drawn for the first LARGE_SEEDS alone.
"""

import sys
from collections import Counter
from functools import partial

from maskshap.conformance.declared import Declared
from maskshap.conformance.function import ask_function
from maskshap.conformance.judge import Judge
from maskshap.conformance.law import Level
from maskshap.conformance.operations import OPERATIONS
from maskshap.conformance.parameters import Adapter
from maskshap.conformance.schedule import pairs_of
from maskshap.conformance.shrink import MOST_NUMBERS, numbers_in
from tests.conformance.literal import LITERAL_FORMULAS
from validation.faults import right


def rulings_on(op, seed, large):
    """The code that was written from the pages alone, or else the literal formula."""
    ask = partial(ask_function, Adapter(getattr(right, op.name, LITERAL_FORMULAS[op.name])))
    hard = [case for case in op.hard_cases(seed) if large or numbers_in(case) <= MOST_NUMBERS]
    cases = [case for case in op.seeded_cases(seed) + hard if not Declared().lacks(case)]
    laws = [law for law in op.laws if law.level is Level.REQUIRED or law.feat]
    return Judge(op, ask, Declared(), batched=False).hear(pairs_of(laws, cases), timeout=600)


if __name__ == "__main__":
    seeds, large_seeds, *names = sys.argv[1:]
    for name in names or OPERATIONS:
        counts = Counter(held=0, broken=0, skipped=0)
        for seed in range(int(seeds)):
            for ruling in rulings_on(OPERATIONS[name], seed, seed < int(large_seeds)):
                counts["broken" if ruling.broken else "skipped" if ruling.skipped else "held"] += 1
                if ruling.broken:
                    print(f"seed {seed}, {ruling.case.id}, {ruling.law.id}: {ruling.broken}")
        print(name, dict(counts), flush=True)
