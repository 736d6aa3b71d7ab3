"""The shell commands that a study suggests. Users' text in them is quoted, and stays text."""

import shlex
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from maskshap.study.data import BUNDLED


def mask_command(setting: str, settings: dict[str, Any]) -> str | None:
    """The command that applies a setting to the studied file; None for a user's own function."""
    if ":" not in setting:
        return None
    source = settings["source"]
    file = Path("FILE.csv" if source is None or source in BUNDLED else source)
    suffix = ".xlsx" if file.suffix.lower() in (".xlsx", ".xlsm") else ".csv"
    return shlex.join(
        [
            *("maskshap", "mask", _path(file), *settings["reading"], "--with", setting),
            *_each("--keep", [] if settings["mask_target"] else settings["target"]),
            *_each("--drop", settings["drop"]),
            *("-o", _path(file.with_name(f"{file.stem}.masked{suffix}"))),
        ]
    )


def study_command(settings: dict[str, Any]) -> str | None:
    """The command that runs a study again; None if it was given objects from Python."""
    if settings["source"] is None or settings["custom"]:
        return None
    values = defaultdict(list)
    for setting in settings["mask"]:
        name, _, value = setting.partition(":")
        values[name].append(value)
    words = ["maskshap", "study", _path(settings["source"]), *settings["reading"]]
    words += _each("--mask", (f"{name}:{','.join(given)}" for name, given in values.items()))
    for option in ("target", "drop", "model"):
        words += _each(f"--{option}", settings[option])
    for option in ("task", "game", "samples", "repeats", "seed", "max_linkage"):
        if settings[option] is not None:
            words += [f"--{option.replace('_', '-')}", str(settings[option])]
    return shlex.join(words + ["--mask-target"] * settings["mask_target"])


def _each(flag: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


def _path(path: Path | str) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)
