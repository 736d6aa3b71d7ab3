import os

# Before numpy loads: a fork does not inherit threads. And one score, with or without the data.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MASKSHAP_DATA="")
os.environ.pop("MASKSHAP_NO_SKIPS", None)

from validation.mutation.command import main

main(prog_name="python -m validation.mutation")
