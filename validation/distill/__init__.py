"""Distillation, measured: its targets, two other synthesisers, an attack, and its cost."""
