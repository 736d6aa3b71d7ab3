"""What each exercise must do. A module is a lesson, and its `check_NAME` tries the function NAME.

A check starts with small cases whose answers were worked out by hand. Random cases follow, so that
a list of known answers does not pass. A hint comes with a wrong function, and is shown only to a
student whose results equal that function's.
"""

import pkgutil
from collections.abc import Callable
from importlib import import_module

from numpy.random import Generator

from maskshap.lessons.answer import StudentFunction

EXERCISES: dict[str, Callable[[StudentFunction, Generator], None]] = {
    name.removeprefix("check_"): function
    for module in pkgutil.iter_modules(__path__, f"{__name__}.")
    for name, function in vars(import_module(module.name)).items()
    if name.startswith("check_")
}


def exercises_before(name: str) -> list[str]:
    """The earlier exercises of the same lesson.

    >>> exercises_before("shapley")
    ['gains', 'weight']
    """
    lesson = EXERCISES[name].__module__
    names = [each for each, check in EXERCISES.items() if check.__module__ == lesson]
    return names[: names.index(name)]
