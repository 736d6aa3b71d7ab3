"""Run the benchmarks on one thread, and print their results as Markdown tables."""

import os
import subprocess
import sys

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
SLOW_NUMPY_DOWN = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")

if __name__ == "__main__":
    clean = {k: v for k, v in os.environ.items() if k not in SLOW_NUMPY_DOWN} | ONE_THREAD
    if clean != dict(os.environ):  # BLAS reads these as it loads, so start afresh
        again = [sys.executable, "-m", "validation.benchmarks", *sys.argv[1:]]
        sys.exit(subprocess.run(again, env=clean).returncode)

    from validation.benchmarks.command import main

    main(prog_name="python -m validation.benchmarks")
