"""What each exercise must do. `check_NAME` tries the student's function NAME.

A check starts with small cases whose answers were worked out by hand, each with a hint at the
usual mistake. Random cases follow, so that a list of known answers does not pass.
"""

import pkgutil
from collections.abc import Callable
from importlib import import_module

from numpy.random import Generator

from maskshap.lessons.answer import Answer

EXERCISES: dict[str, Callable[[Answer, Generator], None]] = {
    name.removeprefix("check_"): function
    for module in pkgutil.iter_modules(__path__, f"{__name__}.")
    for name, function in vars(import_module(module.name)).items()
    if name.startswith("check_")
}
