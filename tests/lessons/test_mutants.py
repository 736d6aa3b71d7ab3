"""No small change to a solution passes its check, unless the function still does the same."""

import ast
import copy
from itertools import repeat

import pytest

from maskshap.lessons.checking import mark
from maskshap.lessons.exercises import EXERCISES

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
CONFUSED = [
    ("min", "max", "sum"),
    ("mean", "sum", "max", "nanmean", "median"),
    ("std", "var"),
    ("argmin", "argmax"),
    ("any", "all"),
    ("round", "int"),
    ("nunique", "count"),
    ("exponential", "normal", "random"),
    ("laplace", "normal"),
]

# Where no result is below 0, `abs` is no mistake.
MAY_BE_NEGATIVE = {
    *("gains", "shapley", "baseline_worth", "interventional_worth", "z_scores", "mdav"),
    *("laplace_noise", "project", "pca", "spearman", "agreement", "advantage", "kernel_shap"),
    *("tree_worth", "leaf_shapley", "noisy_counts"),
}

# Mutants that are right answers too, each by a part of its changed line.
STILL_RIGHT = {
    "gains": ["[-1] * len(order)", "[1] * len(order)"],
    "baseline_worth": ["predict([row])", "[row]))[-1]"],
    "z_scores": ["deviations, 2)"],
    "mdav": ["** 2).mean()", "point - Z[row]"],
    "laplace_noise": ["table - sign"],
    "odds": ["first - released", "second - released"],
    "scales": ["len(high)"],
    "project": ["return [x @ u"],
    "pca": ["svd(mean - table", "svd(table - mean)", "full_matrices=True"],
    "linkage": ["** 2).mean(", "x - masked", "distances <=", "len(masked)"],
    "ranks": ["return result"],
    # Without its test of the spread, the function gives 0 / 0, which is nan too.
    "spearman": [
        *("spread <= 0", "spread == -1", "spread == 1", "pass", "abs(np.nan)"),
        *("ranks(b) - ranks(a).mean()", "ranks(a) - ranks(b).mean()"),
    ],
    # An attack is judged by whom it finds, and the largest difference is a distance too.
    "attack": ["person - release", ".max(axis=1)", ".mean(axis=1)"],
    "closeness": ["(everybody == s).mean() - "],
    "suspects": ["classes[0:]"],
    "kernel_shap": ["n + 2", "game(members)"],
    "leaf_shapley": ["len(follows)"],
    "noisy_counts": ["counts - rng"],
    "made_up_rows": ["return rows", ", -1)", "* round(count)"],
}


def changes(node, variables, signed):
    """Each thing that a student might have written in the place of this node."""

    def but(**fields):
        return ast.copy_location(type(node)(**dict(ast.iter_fields(node)) | fields), node)

    def confused_with(name):
        return {other for group in CONFUSED if name in group for other in group} - {name}

    match node:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign():
            yield from (but(op=other()) for other in OPERATORS.get(type(node.op), []))
        case ast.Compare(ops=[op]):
            yield from (but(ops=[other()]) for other in OPERATORS[type(op)])
        case ast.UnaryOp():
            yield node.operand
        case ast.Constant(value=bool()):
            yield but(value=not node.value)
        case ast.Constant(value=int()):
            yield from (but(value=node.value + step) for step in (-1, 1))
        case ast.Attribute():
            yield from (but(attr=other) for other in sorted(confused_with(node.attr)))
        case ast.Name(ctx=ast.Load()):
            others = variables - {node.id} if node.id in variables else confused_with(node.id)
            yield from (but(id=other) for other in sorted(others))
    match node:
        case ast.BinOp():
            yield from (node.left, node.right)
            if isinstance(node.op, ast.Sub | ast.Div):
                yield but(left=node.right, right=node.left)
        case ast.Call():
            yield from node.args[:1]
            if node.keywords:
                yield but(keywords=[])
        case ast.AugAssign():
            yield ast.Assign([node.target], node.value, lineno=0)
        case ast.Return() if signed:
            yield but(value=ast.Call(ast.Name("abs"), [node.value], []))
    if isinstance(node, ast.Expr | ast.If | ast.For | ast.While):
        yield ast.Pass()


class Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants(source):
    tree = ast.parse(source)
    variables = {each.arg for each in tree.body[0].args.args}
    for node in ast.walk(tree):
        for change in changes(node, variables, tree.body[0].name in MAY_BE_NEGATIVE):
            twin = copy.deepcopy(tree, {id(node): node})  # all but the node, which is replaced
            yield ast.unparse(Replace(node, change).visit(twin))


def changed_line(mutant, source):
    old, new = (ast.unparse(ast.parse(code)).splitlines() for code in (source, mutant))
    return next((a.strip() for a, b in zip(new, old, strict=False) if a != b), None)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", EXERCISES)
def test_a_mutant_of_a_solution_passes_only_if_it_is_still_right(name, exercises):
    exercise, passed = exercises[name], set()
    for mutant in mutants(exercise.solution):
        # A loop that would never end raises StopIteration instead.
        function = exercise.define(mutant.replace("while ", "while next(turns) and "))
        for seed in (0, 1):  # the student's cases, and the teacher's
            function.__globals__["turns"] = repeat(True, 2000)
            if mark(name, function, seed).passed:
                passed.add(changed_line(mutant, exercise.solution))
    lines, excused = passed - {None}, STILL_RIGHT.get(name, [])
    assert [line for line in lines if not any(part in line for part in excused)] == []
    assert len(lines) == len(excused)
