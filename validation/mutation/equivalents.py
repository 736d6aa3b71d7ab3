"""The mutants of formulas/ that no test can kill, because they change no answer."""

import tomllib
from collections.abc import Collection
from pathlib import Path

FILE = Path(__file__).with_suffix(".toml")


def listed() -> set[str]:
    entries = tomllib.loads(FILE.read_text(encoding="utf-8"))["equivalent"]
    return {name for entry in entries if entry["reason"] for name in entry["mutants"]}


def complaints(survivors: Collection[str], excused: Collection[str]) -> list[str]:
    unlisted = [f"Kill it, or list it in {FILE.name}: {n}" for n in survivors if n not in excused]
    stale = [f"Listed, but killed or gone: {n}" for n in excused if n not in survivors]
    return sorted(unlisted + stale)
