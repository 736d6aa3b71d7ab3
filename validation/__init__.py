"""Replication of both papers, checks against peers, and benchmarks."""
