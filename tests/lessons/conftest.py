"""The lessons' own starters and solutions."""

import pytest

from validation.course import all_exercises


@pytest.fixture(scope="session")
def exercises():
    return all_exercises()
