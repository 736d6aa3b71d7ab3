"""Thirty subtly wrong implementations, written from the formulas' pages and not from the cases."""
