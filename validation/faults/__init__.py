"""Fifty subtly wrong implementations, written from the formulas' pages and not from the cases."""

from validation.faults import special, wrong

FAULTS = wrong.FAULTS  # importing `special` has added its own to this list

__all__ = ["FAULTS", "special"]
