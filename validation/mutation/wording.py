"""Tell the mutants of a check that can change only the words of a failure, and so no verdict."""

import ast

from validation.mutation.mutants import Mutant

# The arguments that only go into a failure's words.
WORDS = {
    "require": slice(1, None),
    "require_close": slice(0, 1),
    "require_between": slice(0, 1),
    "require_rank": slice(0, 1),
    "Broken": slice(None),
    "Undecided": slice(None),
}
# All that these return goes into a failure's words.
ONLY_WORDS = ("listed", "grouped_rows", "Replay.mismatch", "laplace_causes", "gaussian_causes")


class DropUnread(ast.NodeTransformer):
    """Puts `pass` in the place of each assignment to names that nothing reads."""

    def __init__(self, tree: ast.AST) -> None:
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        self.read = {name.id for name in names if isinstance(name.ctx, ast.Load)}

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        parts = getattr(node.targets[0], "elts", node.targets)
        unread = all(isinstance(part, ast.Name) and part.id not in self.read for part in parts)
        return ast.Pass() if unread else node


def without_words(source: str) -> str:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and (name := ast.unparse(node.func)) in WORDS:
            del node.args[WORDS[name]]
            node.keywords = [keyword for keyword in node.keywords if keyword.arg != "cause"]
    while (before := ast.unparse(tree)) != ast.unparse(DropUnread(tree).visit(tree)):
        pass  # dropping one assignment may leave another unread
    return before


def changes_only_words(mutant: Mutant) -> bool:
    function = mutant.function
    return function.name in ONLY_WORDS or without_words(mutant.source) == without_words(
        function.source
    )
