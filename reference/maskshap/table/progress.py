"""A bar on stderr for a step that turns out to be long."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

PATIENCE = 2  # seconds; a shorter step shows nothing


def tracked(
    items: Iterable[Item], doing: str, unit: str, total: int | None = None, *, shown: bool
) -> Iterable[Item]:
    if not shown:
        return items
    every = 0.2 if sys.stderr.isatty() else PATIENCE  # a log keeps each state of the bar
    return tqdm(items, doing, total, leave=False, unit=unit, delay=PATIENCE, mininterval=every)
