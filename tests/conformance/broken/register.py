"""Plausible wrong implementations, each with the law that is meant to catch it."""

import re

import numpy as np

from maskshap.conformance import wire
from tests.conformance.literal import LITERAL_FORMULAS as RIGHT
from tests.conformance.literal import OPERATIONS

BROKEN = []


def broken(operation, law, cause=""):
    """`cause` is a part of the cause that the failure must name. With none, it names none."""

    def enter(function):
        BROKEN.append((operation, law, cause, function))
        return function

    return enter


def learnt_by_heart(operation):
    answers = {wire.dumps(case.inputs) for case in OPERATIONS[operation].stored_cases}

    def right_only_on_the_vectors(**inputs):
        known = wire.dumps(inputs) in answers
        return np.multiply(RIGHT[operation](**inputs), 1 if known else 1.01)

    return right_only_on_the_vectors


def is_well_worded(broken):
    """A failure is told in sentences. It shows what was expected and what came, or neither."""
    is_prose = re.fullmatch(r"[^a-z].*[a-z].*\.", broken.problem) and "None" not in broken.problem
    return bool(is_prose) and (broken.expected is None) == (broken.got is None)
