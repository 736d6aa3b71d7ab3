"""mutmut's mutants of a module, and a way to put one in the place of the real function.

`mutmut run` skips decorated functions, which every check of a law is. So mutmut is shown each
function alone, without decorators, and the mutant's code goes into the live function object.
Whoever holds that object, by import or in a `Law`, then runs the mutant. No file is written.
"""

import ast
import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

from mutmut.mutation.file_mutation import create_mutations


@dataclass(frozen=True)
class Function:
    module: ModuleType
    name: str  # "f" or "Class.f"
    source: str  # as `ast.unparse` writes it, so that comments and layout do not matter

    def __str__(self) -> str:
        return f"{self.module.__name__.split('.', 1)[-1]}.{self.name}"

    def within(self, names: dict[str, Any]) -> FunctionType:
        owner, _, name = self.name.rpartition(".")
        found = (vars(names[owner]) if owner else names)[name]
        function: FunctionType = inspect.unwrap(getattr(found, "fget", found))
        return function

    @property
    def live(self) -> FunctionType:
        return self.within(vars(self.module))

    def become(self, source: str) -> None:
        names = dict(vars(self.module))
        exec(source, names)
        for part in ("__code__", "__defaults__", "__kwdefaults__"):
            setattr(self.live, part, getattr(self.within(names), part))


@dataclass(frozen=True)
class Mutant:
    function: Function
    source: str

    def __str__(self) -> str:
        """The function and the changed line, a name that outlasts edits elsewhere."""
        lines = zip(self.function.source.splitlines(), self.source.splitlines(), strict=False)
        return f"{self.function}: {next(new for old, new in lines if new != old).strip()}"


def functions_of(module: ModuleType) -> Iterator[Function]:
    tree = ast.parse(inspect.getsource(module))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.decorator_list = []
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            yield Function(module, node.name, ast.unparse(node))
        elif isinstance(node, ast.ClassDef):
            for method in [item for item in node.body if isinstance(item, ast.FunctionDef)]:
                node.body, node.decorator_list = [method], []
                yield Function(module, f"{node.name}.{method.name}", ast.unparse(node))


def mutants_of(function: Function) -> Iterator[Mutant]:
    tree, mutations, *_ = create_mutations(str(function), function.source)
    for mutation in mutations:
        changed = tree.deep_replace(mutation.original_node, mutation.mutated_node)
        yield Mutant(function, tree.code_for_node(changed))
