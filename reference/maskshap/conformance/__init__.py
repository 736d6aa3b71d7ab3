"""Hold any implementation to the laws.

- `operations/` has a file for each operation: its laws, its cases and its well-known mistakes.
  What several of them need is in `shared/`. `law.py` and `operation.py` define the terms.
- `special.py` lists the special kinds of input from which every operation draws cases.
- `runner.py` chooses laws and cases, `judge.py` tries each law on each case, `results.py` counts,
  and `verdict.py` words the outcome. `in_hand.py` judges one answer that exists already.
- `function.py`, `worker.py` and `command.py` are the three ways to call the code under test.

No law calls the code in `formulas/`, so that code is held to the laws like any other.
"""

import lazy_loader

# Loaded on first use, so that a worker process starts quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
