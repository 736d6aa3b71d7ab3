"""The course. `maskshap lessons` writes it as notebooks, which import these names.

A lesson's text, starters and solutions stand in one file in `sources/`. What its exercises must
do stands in `exercises/`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
