"""A suggested command runs as printed."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from maskshap.study.commands import as_shown
from tests.cli.steward import run
from tests.study.tables import mixed_table

WORDS = st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]), max_size=6)


def as_read_by(shell, command):
    """The words that a real shell hands to the program."""
    if os.name != "posix" or not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    done = subprocess.run([shell, "-c", f"printf '%s\\0' {command}"], stdout=subprocess.PIPE)
    return done.stdout.decode().split("\0")[:-1]


@given(st.lists(WORDS, min_size=1, max_size=4), st.sampled_from(["utf-8", "cp1252", "ascii"]))
@example(["$(exit 1)\n'\\1", "名", "~", "a\u00a0b", "\x1b[2J!"], "cp1252")
def test_a_shell_reads_back_any_words_in_any_encoding(words, encoding):
    shown = as_shown(shlex.join(words), encoding)
    assert shown.encode(encoding).decode(encoding) == shown
    assert "".join(shown.split(" ")).translate(dict.fromkeys(range(0x2000, 0x3001))).isprintable()
    assert as_read_by("bash", shown) == words


@pytest.mark.slow
def test_the_printed_command_releases_what_was_studied(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, target = "-名\u3000it's.csv", "--high; $y"
    table = mixed_table()
    table[target] = np.where(table.pop("y") > 20, "yes", "no")
    table.assign(one=1).to_csv(name, index=False, sep=";")
    options = "--separator ';' --mask mdav:5 --mask-target --max-inference 1 --model linear"
    study = run(f"study {shlex.join([f'./{name}', '--target', target])} {options} --repeats 2")
    program, *words = as_read_by("sh", study.stdout.splitlines()[-1])
    assert (program, run(shlex.join(words)).exit_code) == ("maskshap", 0)
    released = pd.read_csv(Path(words[-1]), sep=";")
    released.columns = released.columns.str.removeprefix("'")  # a guard against spreadsheets
    assert list(released) == ["x", "plan", "joined", target]
    assert set(released[target]) == {"yes", "no"}
    assert released.value_counts().min() >= 5  # with the target, so it was masked too
