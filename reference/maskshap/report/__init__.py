"""Plots, terminal tables and the HTML page."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from maskshap.report.drift_plots import plot_curves, plot_tradeoff
    from maskshap.report.feature_plots import plot_beeswarm, plot_dependence, plot_importances

__all__ = ["plot_beeswarm", "plot_curves", "plot_dependence", "plot_importances", "plot_tradeoff"]

if not TYPE_CHECKING:  # a plot loads matplotlib on first use, so that the commands start quickly

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'maskshap.report' has no attribute {name!r}")
        home = "drift_plots" if name in ("plot_curves", "plot_tradeoff") else "feature_plots"
        return getattr(import_module(f"maskshap.report.{home}"), name)

    def __dir__() -> list[str]:
        return __all__
