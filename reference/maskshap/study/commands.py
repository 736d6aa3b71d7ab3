"""The shell commands that a study suggests. Users' text in them is quoted, and stays text."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from maskshap.maskings.registry import Setting
from maskshap.risk.gates import Gates
from maskshap.study.gating import block_size_for
from maskshap.study.settings import GATES, StudySettings

KEPT_FORMATS = {".xlsx": ".xlsx", ".xlsm": ".xlsx", ".parquet": ".parquet"}  # all else is CSV
WIDE_SPACES = re.compile("[\u2000-\u200a\u202f\u205f\u3000]")  # they are copied as they stand


def release_command(
    setting: Setting, settings: StudySettings, *, masks_target: bool, rows: int
) -> str:
    """The command that releases the studied file, of so many rows, under a setting."""
    source = settings.source or "FILE.csv"
    file = Path(source)
    out = file.with_name(f"{file.stem}.released{KEPT_FORMATS.get(file.suffix.lower(), '.csv')}")
    unmasked = [] if masks_target else [n for n in settings.target if n not in settings.keep]
    block_size = block_size_for(setting, rows)
    return shlex.join(
        [
            *("maskshap", "release", _path(source), *settings.reading, "--with", str(setting)),
            *_each("--target", settings.target),
            *_each("--sensitive", dict.fromkeys([*unmasked, *settings.sensitive])),
            *_each("--person", settings.person),
            *_each("--categorical", settings.categorical),
            *_each("--keep", settings.keep),
            *_each("--drop", [*settings.drop, *settings.unstudied]),
            *([] if setting.private else _gate_flags(settings)),
            *(["--block-size", str(block_size)] if block_size else []),
            *("-o", _path(out)),
        ]
    )


def study_command(settings: StudySettings) -> str | None:
    """The command that runs a study again; None if it was given objects from Python."""
    if settings.source is None or settings.custom:
        return None
    values = defaultdict(list)
    for setting in [] if settings.default_masks else settings.mask:
        first, plus, partner = setting.partition("+")
        name, _, value = first.partition(":")
        values[name, plus + partner].append(value)
    masks = [f"{name}:{','.join(given)}{rest}" for (name, rest), given in values.items()]
    words = ["maskshap", "study", _path(settings.source), *settings.reading]
    words += _each("--mask", masks)
    for option in ("target", "sensitive", "person", "categorical", "keep", "drop", "model"):
        words += _each(f"--{option}", settings[option])
    words += _valued(("weight", "task", "game", "samples", "repeats", "rows", "seed"), settings)
    words += _gate_flags(settings)
    words.append("--categories" if settings.categories else "--no-categories")
    if settings.mask_target:
        words.append("--mask-target")
    if settings.all_repeats:
        words.append("--all-repeats")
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


def _valued(options: Iterable[str], settings: StudySettings) -> list[str]:
    given = [option for option in options if settings[option] is not None]
    return [word for each in given for word in (f"--{each.replace('_', '-')}", str(settings[each]))]


def _gate_flags(settings: StudySettings) -> list[str]:
    """The gates that differ from their defaults. That of membership follows that of inference."""
    usual = vars(Gates().with_defaults()) | {"max_membership": settings.max_inference}
    return _valued([gate for gate in GATES if settings[gate] != usual[gate]], settings)


def _path(path: Path | str) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)
