"""Literal formulas that are not from the two papers. Like the rest, they are plain numpy."""
