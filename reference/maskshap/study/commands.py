"""The shell commands that a study suggests. Users' text in them is quoted, and stays text."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from maskshap.risk.gates import Gates
from maskshap.study.gating import GATES

KEPT_FORMATS = {".xlsx": ".xlsx", ".xlsm": ".xlsx", ".parquet": ".parquet"}  # all else is CSV
WIDE_SPACES = re.compile("[\u2000-\u200a\u202f\u205f\u3000]")  # they are copied as they stand


def release_command(setting: str, settings: dict[str, Any], *, masks_target: bool) -> str | None:
    """The command that releases the studied file under a setting; None for a user's function."""
    if ":" not in setting:
        return None
    source = settings["source"] or "FILE.csv"
    file = Path(source)
    out = file.with_name(f"{file.stem}.released{KEPT_FORMATS.get(file.suffix.lower(), '.csv')}")
    kept = [] if masks_target else settings["target"]
    usual = Gates().with_defaults()
    gates = [gate for gate in GATES if settings[gate] != getattr(usual, gate)]
    return shlex.join(
        [
            *("maskshap", "release", _path(source), *settings["reading"], "--with", setting),
            *_each("--target", settings["target"]),
            *_each("--sensitive", dict.fromkeys([*kept, *settings["sensitive"]])),
            *_each("--person", settings["person"]),
            *_each("--categorical", settings["categorical"]),
            *_each("--drop", [*settings["drop"], *settings["unstudied"]]),
            *_valued(gates, settings),
            *("-o", _path(out)),
        ]
    )


def study_command(settings: dict[str, Any]) -> str | None:
    """The command that runs a study again; None if it was given objects from Python."""
    if settings["source"] is None or settings["custom"]:
        return None
    values = defaultdict(list)
    for setting in settings["mask"]:
        first, plus, partner = setting.partition("+")
        name, _, value = first.partition(":")
        values[name, plus + partner].append(value)
    masks = [f"{name}:{','.join(given)}{rest}" for (name, rest), given in values.items()]
    words = ["maskshap", "study", _path(settings["source"]), *settings["reading"]]
    words += _each("--mask", masks)
    for option in ("target", "sensitive", "person", "categorical", "drop", "model"):
        words += _each(f"--{option}", settings[option])
    words += _valued(("weight", "task", "game", "samples", "repeats", "rows", "seed"), settings)
    words += _valued(GATES, settings)
    words.append("--categories" if settings["categories"] else "--no-categories")
    if settings["mask_target"]:
        words.append("--mask-target")
    return shlex.join(words)


def as_shown(command: str, encoding: str = "utf-8") -> str:
    r"""The same command, in characters that can be seen, copied and written in this encoding.

    Any other character is spelt in bytes, which bash, zsh and ksh read inside `$'…'`.

    >>> print(as_shown("cat 'a b' 'a\tb' é", "ascii"))
    cat 'a b' $'a\011b' $'\303\251'
    """

    def shows(text: str) -> bool:
        visible = WIDE_SPACES.sub(" ", text).isprintable()
        return visible and text.encode(encoding, "ignore").decode(encoding) == text

    def spelt(character: str) -> str:
        if shows(character) and character not in "\\'!":
            return character
        return "".join(f"\\{byte:03o}" for byte in os.fsencode(character))

    return " ".join(
        shlex.quote(word) if shows(word) else f"$'{''.join(map(spelt, word))}'"
        for word in shlex.split(command)
    )


def _each(flag: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


def _valued(options: Iterable[str], settings: dict[str, Any]) -> list[str]:
    given = [option for option in options if settings[option] is not None]
    return [word for each in given for word in (f"--{each.replace('_', '-')}", str(settings[each]))]


def _path(path: Path | str) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)
