"""The flags that give columns their roles and set the gates, shared by the steward's commands."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import click

from maskshap.risk.gates import MAX_INFERENCE, MAX_LINKAGE, Gates
from maskshap.table.column import Roles

Command: TypeAlias = Callable[..., Any]

# Each is a field of `Roles`.
ROLES = {
    "target": "A column that a model will predict.",
    "sensitive": "A secret column: not masked, and judged by what the file gives away of it.",
    "person": "The column that says whose row it is, so that k counts people.",
    "categorical": "A column whose values are labels, whatever they look like.",
    "keep": "A column to leave unmasked, since no attacker knows it and it is no secret.",
    "drop": "A column to leave out.",
}

# Each is a field of `Gates`, with its type, its placeholder and its help.
GATES = {
    "k": (click.IntRange(min=1), "N", "The fewest people who may share a released row."),
    "l": (click.IntRange(min=1), "N", "The fewest sensitive values that such a class may hold."),
    "t": (float, "X", "How far a class's sensitive values may lie from the whole table's."),
    "max_linkage": (
        float,
        "P",
        f"The largest share of people whose row may be found; {MAX_LINKAGE} by default.",
    ),
    "max_inference": (
        float,
        "P",
        f"How much the file may help to guess a member's secret; {MAX_INFERENCE} by default.",
    ),
    "max_membership": (
        float,
        "P",
        "How well an attacker may tell who is in the file; as --max-inference by default.",
    ),
}


def role_options(*names: str, **own_help: str) -> Callable[[Command], Command]:
    """Add these roles' flags to a command, which gets them together as `roles`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**options: Any) -> Any:
            roles = Roles(**{name: options.pop(name) for name in names})
            return command(roles=roles, **options)

        for name in reversed(names):
            text = f"{own_help.get(name, ROLES[name])} Repeatable."
            click.option(f"--{name}", multiple=True, metavar="COL", help=text)(gathered)
        return gathered

    return decorate


def gate_options(**defaults: float) -> Callable[[Command], Command]:
    """Add the gates' flags to a command, which gets them together as `gates`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**options: Any) -> Any:
            gates = Gates(**{name: options.pop(name) for name in GATES})
            return command(gates=gates, **options)

        for name, (kind, placeholder, text) in reversed(GATES.items()):
            click.option(
                f"--{name.replace('_', '-')}",
                type=kind,
                metavar=placeholder,
                help=text,
            )(gathered)
        return gathered

    return decorate
