from .drift_plots import plot_curves as plot_curves
from .drift_plots import plot_tradeoff as plot_tradeoff
from .feature_plots import plot_beeswarm as plot_beeswarm
from .feature_plots import plot_dependence as plot_dependence
from .feature_plots import plot_importances as plot_importances
