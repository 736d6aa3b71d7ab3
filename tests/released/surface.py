"""What a program can lean on: public names, their arguments and members, and commands' flags.

`python -m tests.released.surface` prints today's surface, to be stored with a release.
"""

import dataclasses
import inspect
import json

import click

import maskshap
import maskshap.report
from maskshap.cli import main


def arguments(function):
    return {
        name: {
            "kind": parameter.kind.name,
            "default": None if parameter.default is parameter.empty else repr(parameter.default),
        }
        for name, parameter in inspect.signature(function).parameters.items()
    }


def public(thing):
    if not inspect.isclass(thing):
        return {"arguments": arguments(thing), "members": []}
    members = [name for name in vars(thing) if not name.startswith("_")]
    if not dataclasses.is_dataclass(thing):
        return {"arguments": {}, "members": members}
    fields = [field.name for field in dataclasses.fields(thing)]
    return {"arguments": arguments(thing), "members": sorted({*members, *fields})}


def flags(command):
    return {
        flag: {"takes a value": not option.is_flag, "repeats": option.multiple}
        for option in command.params
        if isinstance(option, click.Option)
        for flag in option.opts
    }


def surface():
    context = click.Context(main)
    return {
        "names": {
            f"{module.__name__}.{name}": public(getattr(module, name))
            for module in (maskshap, maskshap.report)
            for name in module.__all__
        },
        "commands": {
            name: flags(main.get_command(context, name)) for name in main.list_commands(context)
        },
    }


if __name__ == "__main__":
    print(json.dumps(surface(), indent=1))
