"""How often the command that a study prints passes its own gates.

Run `python -m validation.advice DATA [OPTIONS]`, with the arguments of `maskshap study`. The exit
status is 1 if fewer than 19 of 20 releases pass. A release takes no seed, so the count varies.
"""

import shlex
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

from maskshap.cli import main

RUNS, LEAST = 20, 19


def advised(arguments: list[str]) -> str:
    study = CliRunner().invoke(main, ["study", *arguments], catch_exceptions=False)
    command = study.stdout.strip().rpartition("\n")[2].strip()
    if not command.startswith("maskshap release"):
        sys.exit(f"The study gave no command.\n{study.output}")
    return command


def passes(command: str) -> int:
    """How many runs of the command write their file, which is sent to a temporary folder."""
    _, *words, out = shlex.split(command)
    with TemporaryDirectory() as folder:
        words += [str(Path(folder) / Path(out).name), "--force"]
        runs = [CliRunner().invoke(main, words, catch_exceptions=False) for _ in range(RUNS)]
    return sum(run.exit_code == 0 for run in runs)


if __name__ == "__main__":
    printed = advised(sys.argv[1:])
    passed = passes(printed)
    print(f"{printed}\npassed in {passed} of {RUNS} runs.")
    sys.exit(passed < LEAST)
