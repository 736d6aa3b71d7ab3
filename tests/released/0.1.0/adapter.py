"""The whole protocol, with the standard library alone.

maskshap verify sse -- python adapter.py
"""

import json
import sys
from statistics import fmean


def sse(data, groups):
    total = 0.0
    for group in set(groups):
        rows = [row for row, label in zip(data, groups, strict=True) if label == group]
        for column in zip(*rows, strict=True):
            mean = fmean(column)
            total += sum((cell - mean) ** 2 for cell in column)
    return total


for line in sys.stdin:
    request = json.loads(line)
    if request["operation"] != "sse":
        answer = {"skipped": "Only sse is written."}
    else:
        try:
            answer = {"output": sse(**request["inputs"])}
        except ValueError as error:
            answer = {"error": str(error)}
    print(json.dumps({"id": request["id"], **answer}))
