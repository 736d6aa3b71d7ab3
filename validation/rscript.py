"""Find an R that has sdcMicro and jsonlite, or make one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

PACKAGES = ("r-sdcmicro", "r-jsonlite")  # as conda-forge names them
HAS_PACKAGES = "quit(status = !all(c('sdcMicro', 'jsonlite') %in% .packages(TRUE)))"


def find_rscript() -> Path | None:
    """The Rscript that MASKSHAP_RSCRIPT names, or the one on PATH, or one from conda-forge.

    Where there is none, a note on stderr says why, so that the caller can go on without R.
    """
    if named := os.environ.get("MASKSHAP_RSCRIPT"):
        if rscript := usable(named):
            return rscript
        return note(f"MASKSHAP_RSCRIPT = {named} is not an Rscript with sdcMicro and jsonlite.")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = cache / "maskshap" / "r"
    return usable("Rscript") or usable(prefix / "bin" / "Rscript") or install(prefix)


def usable(name: str | Path) -> Path | None:
    found = shutil.which(name)
    if not found or subprocess.run([found, "-e", HAS_PACKAGES], capture_output=True).returncode:
        return None
    return Path(found).absolute()


def install(prefix: Path) -> Path | None:
    micromamba = shutil.which("micromamba")
    if not micromamba:
        return note("No R with sdcMicro and jsonlite. Set MASKSHAP_RSCRIPT, or install micromamba.")
    print(f"Installing R and sdcMicro from conda-forge into {prefix}.", file=sys.stderr)
    channel = ["--override-channels", "--channel", "conda-forge"]
    command = [micromamba, "create", "--yes", "--prefix", str(prefix), *channel, *PACKAGES]
    done = subprocess.run(command, capture_output=True, text=True)
    return usable(prefix / "bin" / "Rscript") or note(f"micromamba failed: {done.stderr[-500:]}")


def note(reason: str) -> Path | None:
    print(f"{reason} Going on without R.", file=sys.stderr)
    return None
