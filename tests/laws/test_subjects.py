import pytest

from tests.laws.subject import all_subjects, hold_everywhere

TRIALS = [
    pytest.param(subject, law, implementation, id=f"{law.id}-{name}")
    for subject in all_subjects()
    for law in subject.laws
    for name, implementation in subject.implementations.items()
]


@pytest.mark.parametrize(("subject", "law", "implementation"), TRIALS)
def test_the_law_holds_on_awkward_input(subject, law, implementation):
    hold_everywhere(law, implementation, subject.cases, subject.examples)
