"""Checks of `assess` against other libraries."""
