"""Judge one answer that exists already, once the inputs that came with it have been checked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import InputError
from maskshap.conformance.answers import Skipped
from maskshap.conformance.judge import Ruling, rule
from maskshap.conformance.law import FLOAT32, Case, Law, Level
from maskshap.conformance.model import CaseModel, CaseTree, features_read
from maskshap.conformance.operation import Operation
from maskshap.conformance.results import explained_failure, results_of
from maskshap.conformance.shared.columns import ranks
from maskshap.conformance.shrink import NOT_BY_RECORD
from maskshap.conformance.verdict import Verdict

LARGEST = {"keep": 1, "percent": 100}


def judge_in_hand(
    op: Operation, case: Case, output: Any, levels: set[Level], notes: Sequence[str]
) -> Verdict:
    """Try each law that needs no further call on the one case."""
    laws = [w for w in op.laws if w.level is not Level.REFUSAL and not w.id.endswith(".vectors")]
    answer = op.read(case, output)
    rulings = [ruling_on(law, case, answer) for law in laws]
    results = [
        replace(r, failure=explained_failure(op, r.shown, rulings)) if r.shown else r
        for r in results_of(laws, rulings, levels, known={}, faults={})
    ]
    float32 = case.precision is FLOAT32
    return Verdict(op.name, 0, tuple(results), (), False, float32, tuple(notes), in_hand=True)


def ruling_on(law: Law, case: Case, answer: Any) -> Ruling:
    if law.needs_more_calls:
        return Ruling(law, [case], [answer], skipped=Skipped("Some laws need a second call."))
    if not law.applies(case):
        reason = "Some laws do not apply to this input, or would take too long on it."
        return Ruling(law, [case], [answer], skipped=Skipped(reason))
    return rule(law, [case], [answer])


def array_inputs(op: Operation) -> dict[str, int]:
    """The inputs that are arrays, each with its number of axes."""
    example = op.stored_cases[0].inputs
    return {name: value.ndim for name, value in example.items() if isinstance(value, np.ndarray)}


def checked(op: Operation, given: Mapping[str, Any]) -> dict[str, Any]:
    """The user's inputs as a case holds them. The laws take them as valid, so check them here."""
    if missing := [name for name in op.inputs if name not in given]:
        raise InputError(
            f"{op.name} needs {checks.quoted(missing)} too.", f"Give {', '.join(op.inputs)}."
        )
    axes, inputs = array_inputs(op), {}
    only_trees = "model" in given and not given["model"].terms
    for name in op.inputs:
        if name not in axes:
            inputs[name] = single_value(name, given[name])
        elif axes[name] == 1:
            inputs[name] = vector(name, given[name])
        else:
            is_averaged = (op.name, name) == ("baseline_shap", "background")
            inputs[name] = checks.table(given[name], name, allow_nan=only_trees and not is_averaged)
    refuse_other_shapes({name: inputs[name] for name in axes})
    refuse_misfits(op, inputs)
    return inputs


def single_value(name: str, value: Any) -> Any:
    if name in ("k", "samples", "seed"):
        return checks.whole(value, name, least=0 if name == "seed" else 1)
    if name == "ordered" and not isinstance(value, bool | np.bool_):
        raise InputError(f"ordered = {value!r} is not allowed.", "Use true or false.")
    if name in ("model", "ordered"):
        return value
    if checks.amount(value, name) > LARGEST.get(name, np.inf):
        raise InputError(f"{name} = {value} is too large.", f"Use {LARGEST[name]} or less.")
    return float(value)


def vector(name: str, value: Any) -> Any:
    cells = np.asarray(value, dtype=object)
    if cells.size not in cells.shape:
        raise InputError(f"{name} has the shape {cells.shape}.", "Give one row or one column.")
    values = checks.table(cells.reshape(-1, 1), name).ravel()
    return ranks(values) if name == "groups" else values


def refuse_other_shapes(arrays: Mapping[str, Any]) -> None:
    rows = {name: len(array) for name, array in arrays.items() if name not in NOT_BY_RECORD}
    columns = {name: a.shape[-1] for name, a in arrays.items() if a.ndim == 2 or name == "scales"}
    for kind, counts in [("rows", rows), ("columns", columns)]:
        if len(set(counts.values())) > 1:
            counted = " and ".join(f"{name} has {count}" for name, count in counts.items())
            raise InputError(f"The numbers of {kind} differ: {counted}.", f"Give the same {kind}.")


def refuse_misfits(op: Operation, inputs: Mapping[str, Any]) -> None:
    """Refuse inputs that are each in order, but do not suit the operation or each other."""
    if "k" in inputs:
        rows, columns = inputs["data"].shape
        checks.whole(inputs["k"], "k", most=rows if op.makes_groups else columns)
    if "worth" in inputs and ((count := len(inputs["worth"])) < 2 or count.bit_count() > 1):
        raise InputError(f"worth has {count} entries.", "Give one for each of the 2ⁿ coalitions.")
    if not np.isin(inputs.get("scales", []), [0, 1, 2]).all():
        raise InputError(
            "scales has an unknown entry.", "Use 0 (numeric), 1 (ordinal) or 2 (nominal)."
        )
    if array_inputs(op).get("original") == 1 and np.min([*inputs.values()]) < 0:
        raise InputError("An importance is negative.", "Give mean absolute Shapley values.")
    if "model" in inputs:
        refuse_bad_model(inputs["model"], inputs["data"].shape[1], "background" not in inputs)


def refuse_bad_model(model: CaseModel, columns: int, by_weights: bool) -> None:
    for number, tree in enumerate(model.trees):
        if flaw := flaw_of(tree, by_weights):
            raise InputError(f"Tree {number} of the model {flaw}.", "Write the model out again.")
    outputs = {tree.value.shape[1:] for tree in model.trees} | {() for _ in model.terms}
    if len(outputs) != 1:
        raise InputError("The model is empty, or its parts differ in their number of classes.")
    if by_weights and model.terms:
        raise InputError("The game tree_path takes only trees.", "Judge another game.")
    if outside := features_read(model) - set(range(columns)):
        raise InputError(
            f"The model reads column {max(outside)}, but data has columns 0 to {columns - 1}.",
            "Give all the columns that it was fitted on.",
        )


def flaw_of(tree: CaseTree, by_weights: bool) -> str:
    """What is wrong with a tree that a user gave, as the end of a sentence; or ""."""
    n, inner = tree.left.size, tree.left != -1
    links = (tree.left, tree.right, tree.feature)
    shapes = {field.shape for field in (*links, tree.threshold, tree.missing_left, tree.weight)}
    if not n or shapes | {tree.value.shape[:1]} != {(n,)} or len(tree.categories) not in (0, n):
        return "has lists of different lengths"
    if any(field.dtype.kind != "i" for field in links):
        return "has a child or a feature that is no whole number"
    children = np.r_[tree.left[inner], tree.right[inner]]
    if len(set(children)) < len(children) or not np.isin(children, np.arange(1, n)).all():
        return "has a child that does not exist, or that has two parents"
    if not np.isfinite(tree.value[~inner]).all() or np.isnan(tree.threshold[inner]).any():
        return "has a leaf or a threshold that is no number"
    if (
        by_weights
        and not (tree.weight[tree.left[inner]] + tree.weight[tree.right[inner]] > 0).all()
    ):
        return "has a split with no weight on either side"
    return ""
