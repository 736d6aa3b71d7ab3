"""Judge one answer that exists already, for inputs that are not ours."""

from collections.abc import Sequence
from typing import Any

from maskshap.conformance.answers import Skipped
from maskshap.conformance.law import FLOAT32, Case, Law, Level
from maskshap.conformance.operations import Operation
from maskshap.conformance.ruling import Ruling, rule
from maskshap.conformance.tally import Tally
from maskshap.conformance.verdict import Verdict


def judge_in_hand(
    op: Operation, case: Case, output: Any, levels: set[Level], notes: Sequence[str]
) -> Verdict:
    answer, tally = op.read(case, output), Tally(op, levels)
    laws = [w for w in op.laws if w.level is not Level.REFUSAL and not w.id.endswith(".vectors")]
    tally.add(ruling_on(law, case, answer) for law in laws)
    results = [
        tally.told(result, result.failure.ruling)
        if result.failure and result.failure.ruling
        else result
        for result in tally.results()
    ]
    float32 = case.precision is FLOAT32
    return Verdict(op.name, 0, tuple(results), (), False, float32, tuple(notes), in_hand=True)


def ruling_on(law: Law, case: Case, answer: Any) -> Ruling:
    if law.also:
        return Ruling(law, [case], [answer], skipped=Skipped("Some laws need a second call."))
    if not law.applies(case):
        reason = "Some laws do not apply to this input, or would take too long on it."
        return Ruling(law, [case], [answer], skipped=Skipped(reason))
    return rule(law, [case], [answer])
