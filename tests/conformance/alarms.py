"""`python -m tests.conformance.alarms SEEDS LARGE_SEEDS [OPERATION...]`: count the false alarms.

Right code meets the required laws on the cases of each seed. Hard cases of over 1,000 numbers, or
10,000 for what is random, cost the most, and are tried for the first LARGE_SEEDS alone.
"""

import sys
from collections import Counter

from maskshap.conformance.declared import Declared
from maskshap.conformance.function import Function
from maskshap.conformance.judge import Judge, pairs_of
from maskshap.conformance.law import Level
from maskshap.conformance.shrink import numbers_in
from tests.conformance.literal import LITERAL_FORMULAS, OPERATIONS
from validation.faults import right


def rulings_on(op, seed, large):
    """Of the code that was written from the pages alone, or else of the literal formula."""
    code = Function(getattr(right, op.name, LITERAL_FORMULAS[op.name]), op.inputs)
    most = 10_000 if op.random else 1000
    hard = [case for case in op.hard_cases(seed) if large or numbers_in(case) <= most]
    cases = [case for case in op.seeded_cases(seed) + hard if not Declared().lacks(case)]
    laws = [law for law in op.laws if law.level is Level.REQUIRED or law.may_refuse]
    return Judge(op, code, timeout=600).rule_on(pairs_of(laws, cases), timeout=600)


if __name__ == "__main__":
    seeds, large_seeds, *names = sys.argv[1:]
    for name in names or LITERAL_FORMULAS:
        counts = Counter(held=0, broken=0, skipped=0)
        for seed in range(int(seeds)):
            for ruling in rulings_on(OPERATIONS[name], seed, seed < int(large_seeds)):
                counts["broken" if ruling.broken else "skipped" if ruling.skipped else "held"] += 1
                if ruling.broken:
                    print(f"seed {seed}, {ruling.case.id}, {ruling.law.id}: {ruling.broken}")
        print(name, dict(counts), flush=True)
