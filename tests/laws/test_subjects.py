import pytest

from tests.laws.subject import all_subjects, hold_everywhere

TRIALS = [
    pytest.param(subject, implementation, id=f"{'+'.join(law.id for law in subject.laws)}-{name}")
    for subject in all_subjects()
    for name, implementation in subject.implementations.items()
]


@pytest.mark.parametrize(("subject", "implementation"), TRIALS)
def test_the_laws_hold_on_awkward_input(subject, implementation):
    hold_everywhere(subject.laws, implementation, subject.cases, subject.examples)
