"""Benchmarks against peers: `python -m validation.benchmarks [NAME...]`."""
