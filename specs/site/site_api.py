"""Fill the API reference from the docstrings, which are Markdown, and from the commands' help."""

import dataclasses
import inspect
import re

import click

import maskshap
import maskshap.report
from maskshap.cli import main

EXAMPLE = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)


def signature(name, thing):
    """The call without its annotations, with a line for each argument if it is long."""
    full = inspect.signature(thing)
    given = [each for each in full.parameters.values() if each.name != "self"]
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in given])
    call = f"{name}{bare}"
    if len(call) > 80:
        call = f"{name}(\n    " + re.sub(r", (?=\*|\w+(=|,|$))", ",\n    ", str(bare)[1:-1]) + "\n)"
    return f"```python\n{call}\n```"


def docstring(thing):
    return EXAMPLE.sub(r"```pycon\n\g<0>\n```", inspect.getdoc(thing) or "")


def anchor(name):
    """Anchors have no case, and there is both a `release` and a `Release`."""
    return name if name.islower() else f"class-{name.lower()}"


def entry(name, thing):
    yield f"(api-{anchor(name)})=\n### `{name}`"
    if not inspect.isclass(thing):
        yield from (signature(name, thing), docstring(thing))
        return
    yield docstring(thing)
    if dataclasses.is_dataclass(thing):
        fields = [field.name for field in dataclasses.fields(thing) if field.name[0] != "_"]
        yield "Fields: " + ", ".join(f"`{field}`" for field in fields) + "."
    for member_name, member in inspect.getmembers(thing):
        if member_name in vars(thing) and member_name[0] != "_":
            if inspect.isroutine(member):
                yield from (signature(f"{name}.{member_name}", member), docstring(member))
            elif isinstance(member, property):
                yield from (f"```python\n{name}.{member_name}\n```", docstring(member))


def sections():
    for module in (maskshap, maskshap.report):
        yield f"## `{module.__name__}`"
        for name in sorted(module.__all__, key=str.lower):
            yield from entry(name, getattr(module, name))
    yield "## Commands"
    top = click.Context(main, info_name="maskshap", terminal_width=80)
    for name in main.list_commands(top):
        command = main.get_command(top, name)
        yield f"### `maskshap {name}`"
        yield f"```text\n{command.get_help(click.Context(command, top, name))}\n```"


def fill(app, page, source):
    if page == "specs/reference/api":
        for name in (*maskshap.__all__, *maskshap.report.__all__):
            source[0] = source[0].replace(f"`{name}`", f"[`{name}`](#api-{anchor(name)})")
        source[0] += "\n" + "\n\n".join(sections())


def setup(app):
    app.connect("source-read", fill)
