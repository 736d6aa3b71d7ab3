"""Do the Shapley explanations of a model survive when its training table is masked?"""

import lazy_loader

__version__ = "0.2.0"

# `__init__.pyi` lists the public names. Each loads its module on first use, so that masking an
# array needs no pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
