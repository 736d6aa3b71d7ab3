"""Which parameter of a Python function gets which input."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import Parameter
from typing import Any

from maskshap.checks import InputError


@dataclass(frozen=True)
class Adapter:
    """A function, and how to call it."""

    function: Callable[..., Any]
    renamed: dict[str, str] = field(default_factory=dict)  # from an input to its parameter
    by_place: tuple[str, ...] = ()  # the inputs whose parameters take no name

    def arguments(self, inputs: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        named = [name for name in inputs if name not in self.by_place]
        by_name = {self.renamed.get(name, name): inputs[name] for name in named}
        return [inputs[name] for name in self.by_place], by_name


def adapt(function: Callable[..., Any], inputs: Sequence[str]) -> Adapter:
    """An input goes to the parameter of its name. The others fill, in order, those that are left.

    >>> adapt(lambda X, k, verbose=False: X, ["data", "k"]).renamed
    {'data': 'X'}
    """
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return Adapter(function)  # compiled code need not have a signature
    try:
        signature.bind(**dict.fromkeys(inputs))
    except TypeError:
        return matched(function, list(signature.parameters.values()), inputs)
    return Adapter(function)


def matched(
    function: Callable[..., Any], parameters: list[Parameter], inputs: Sequence[str]
) -> Adapter:
    single = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    names = [p.name for p in single]
    homeless = [name for name in inputs if name not in names]
    vacant = [p.name for p in single if p.default is p.empty and p.name not in inputs]
    renamed = dict(zip(homeless, vacant, strict=False))
    homes = [renamed.get(name, name) for name in inputs]
    # With two to place, a name that stands out of order says that the whole order is another.
    order_is_plain = len(homeless) < 2 or homes == [name for name in names if name in homes]
    if len(homeless) != len(vacant) or not order_is_plain:
        name, wanted = getattr(function, "__name__", "f"), ", ".join(inputs)
        raise InputError(
            f"The inputs are ({wanted}), but {name} takes "
            f"({', '.join(p.name for p in parameters)}), and it is not plain which is which.",
            f"Rename its parameters, or wrap it: def adapter({wanted}): return {name}(...)",
        )
    unnamed = [p.name for p in single if p.kind is p.POSITIONAL_ONLY and p.name in homes]
    return Adapter(function, renamed, tuple(inputs[homes.index(name)] for name in unnamed))
