"""Plots, terminal tables and the HTML page."""

import lazy_loader

# A plot loads matplotlib on first use, so that the commands start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
