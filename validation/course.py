"""Mutate each solution of the course, and list the wrong ones that its check lets pass.

    python -m validation.course [EXERCISE ...]

Run it after you change an exercise or its check. It exits with 1 if a wrong mutant passes.
"""

import ast
import copy
import re
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from maskshap.lessons.checking import mark
from maskshap.lessons.notebooks import lessons

SLOW_IMPORTS = re.compile(r"matplotlib|sklearn|maskshap\.")  # no exercise needs them

OPERATORS: dict[type, list[type]] = {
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


@dataclass(frozen=True)
class Exercise:
    """One exercise's code, with the imports and the earlier solutions that it builds on."""

    name: str
    before: str
    starter: str
    solution: str

    def define(self, code: str) -> Any:
        """The function that this code defines under the exercise's name."""
        names: dict[str, Any] = {"__name__": "__main__"}
        exec(f"{self.before}\n{code}", names)
        return names[self.name]


def all_exercises() -> dict[str, Exercise]:
    found = {}
    for lesson in lessons().values():
        imports = re.findall(r"^(?:import|from) .*$", lesson.text.split("```")[1], re.MULTILINE)
        before = "\n".join(line for line in imports if not SLOW_IMPORTS.search(line))
        starters, solutions = (
            re.findall(rf"```python {kind}\n(.*?)\ncheck\(", lesson.text, re.DOTALL)
            for kind in ("starter", "solution")
        )
        for name, starter, solution in zip(lesson.exercises, starters, solutions, strict=True):
            found[name] = Exercise(name, before, starter, solution)
            before += "\n" + solution
    return found


def changes(node: ast.AST, variables: set[str], signed: bool) -> Iterator[ast.AST]:
    """Each thing that a student might have written in the place of this node."""

    def but(**fields: Any) -> ast.AST:
        return ast.copy_location(type(node)(**dict(ast.iter_fields(node)) | fields), node)

    def confused_with(name: str) -> set[str]:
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
        case ast.Constant(value=int(number)):
            yield from (but(value=number + step) for step in (-1, 1))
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
        case ast.Return(value=ast.expr() as result) if signed:
            yield but(value=ast.Call(ast.Name("abs"), [result], []))
    if isinstance(node, ast.Expr | ast.If | ast.For | ast.While):
        yield ast.Pass()


class Replace(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old, self.new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self.new if node is self.old else self.generic_visit(node)


def mutants(source: str) -> Iterator[str]:
    tree: Any = ast.parse(source)
    variables = {each.arg for each in tree.body[0].args.args}
    for node in ast.walk(tree):
        for change in changes(node, variables, tree.body[0].name in MAY_BE_NEGATIVE):
            twin = copy.deepcopy(tree, {id(node): node})  # all but the node, which is replaced
            yield ast.unparse(Replace(node, change).visit(twin))


def changed_line(mutant: str, source: str) -> str:
    old, new = (ast.unparse(ast.parse(code)).splitlines() for code in (source, mutant))
    return next((a.strip() for a, b in zip(new, old, strict=False) if a != b), "")


def survivors(exercise: Exercise) -> set[str]:
    """The changed line of each mutant that passes the student's cases, or the teacher's."""
    lines = set()
    for mutant in mutants(exercise.solution):
        # A loop that would never end raises StopIteration instead.
        function = exercise.define(mutant.replace("while ", "while next(turns) and "))
        for seed in (0, 1):
            function.__globals__["turns"] = repeat(True, 2000)
            if mark(exercise.name, function, seed).passed:
                lines.add(changed_line(mutant, exercise.solution))
                break
    return lines - {""}


def main(names: list[str]) -> int:
    warnings.simplefilter("ignore")  # mutants divide by 0, and worse
    exercises, tried, right, wrong = all_exercises(), 0, 0, 0
    for name in names or exercises:
        tried += len(list(mutants(exercises[name].solution)))
        for line in sorted(survivors(exercises[name])):
            if any(part in line for part in STILL_RIGHT.get(name, [])):
                right += 1
            else:
                wrong += 1
                print(f"{name} passes with: {line}")
    print(f"Of {tried:,} mutants, {right} pass and are right, and {wrong} pass and are wrong.")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
