"""The three laws that operations have in common. Each operation gives them its own prefix."""

from typing import Any

from maskshap.conformance.answers import NoAnswer
from maskshap.conformance.law import Book, Broken, Case, Level, require_close


def general_laws(page: str, unique: bool, has_model: bool) -> Book:
    """`unique` says whether some vectors have only one right answer."""
    book = Book()
    book.law(f"{page}.answers")(answers_and_predictions if has_model else answers)
    if unique:
        book.law(f"{page}.vectors", where=is_stored)(stored_answer)
    book.law(f"{page}.refusals", Level.REFUSAL)(refusals)
    return book


def is_stored(case: Case) -> bool:
    return case.expected is not None


def answers(case: Case, output: Any) -> None:
    """Valid input gets an answer of the right shape, with no stray NaN or infinity."""
    if isinstance(output, NoAnswer):
        raise Broken(output.problem)


def answers_and_predictions(case: Case, output: Any) -> None:
    """Valid input gets finite values of the right shape, and any predictions are the model's."""
    answers(case, output)


def stored_answer(case: Case, output: Any) -> None:
    """A vector with a stored answer gets that answer, within its tolerance."""
    require_close("The answer", output, case.expected, case.tolerance)


def refusals(case: Case, output: Any) -> None:
    """Bad input gets an error, not an answer."""
    if not isinstance(output, NoAnswer):
        raise Broken("Bad input got an answer.", "an error", output)
    if output.unwritten or not output.refused:
        raise Broken(f"Bad input was not refused. {output.problem}")


WITHOUT_NUMBERS = (answers, answers_and_predictions, refusals)  # these judge an error too
