"""One model's explanations before and after one masking, for the report to draw."""

from dataclasses import dataclass

from maskshap.explaining import Explanation
from maskshap.study.advice import judged_results
from maskshap.study.plan import Plan
from maskshap.study.results import Study
from maskshap.study.summary import named, ranked
from maskshap.study.treatments import CONTROLS
from maskshap.study.trial import explanation_under


@dataclass(frozen=True)
class Example:
    setting: str
    model: str
    output: str  # what the explanations' last output stands for
    before: Explanation
    after: Explanation


def example_of(study: Study, plan: Plan) -> Example | None:
    """The first repeat of the advised setting or, without advice, of the best there is."""
    results = judged_results(study.results, study.settings["task"])
    best = next(iter(ranked(results, study.settings["max_linkage"]).index), None)
    setting = study.advice.setting or best
    runs = named(results)
    first = runs[(runs["repeat"] == 0) & (runs["setting"] == setting)]
    if first.empty:
        return None
    model = first["model"].iloc[0]
    treatment = next(each for each in plan.maskings if str(each) == setting)
    # The last output is the last target, or its last class: "yes" where there are two.
    data = plan.data
    output = data.targets[-1] + (f" = {[*data.classes[-1].values()][-1]}" if data.classes else "")
    before = explanation_under(plan, CONTROLS["none"], model)
    return Example(str(setting), model, output, before, explanation_under(plan, treatment, model))
