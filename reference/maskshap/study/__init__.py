"""The loop: split, mask, fit, explain, compare."""
