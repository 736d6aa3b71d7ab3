"""Disclosure risk: what a masked table gives away."""
