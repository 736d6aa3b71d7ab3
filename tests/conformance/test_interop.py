"""The run over the peers blames nobody without proof. No peer is needed to see that."""

import sys

import pytest

from validation.interop.command import confirmation, mismatches, result_row, verdict_of
from validation.interop.findings import WRONG, Finding
from validation.interop.peers import PEERS
from validation.rscript import find_rscript


def finding(answer, *covers):
    return Finding(WRONG, covers, "an example", [0.5], lambda: answer, "a reason")


def failing(*cases):
    law = {"id": "sse.pairs", "level": "required", "status": "failed", "failed": cases}
    return {"conforms": False, "laws": [law | {"failure": "a crash"}]}


def test_a_finding_stands_only_while_the_direct_call_is_wrong():
    assert confirmation(PEERS[0], finding([[-0.5]]))["it gives"] == "−0.5"
    assert confirmation(PEERS[0], finding([[0.5]])) is None


def test_the_suite_and_the_direct_calls_must_agree():
    assert mismatches(failing("sse/a"), [finding(0, "sse/a")]) == []
    assert mismatches(failing("sse/a"), [finding(0, "sse/b")]) == [
        "sse/a fails, and no direct call confirms it",
        "sse/b passes, though a direct call shows a fault",
    ]
    assert mismatches(failing(), []) == ["no case was judged: a crash"]


@pytest.mark.slow
def test_an_adapter_is_run_as_a_user_would_run_it():
    peer = next(peer for peer in PEERS if peer.adapter == "with_scipy:svd")
    row = result_row(peer, "1", verdict_of(peer))
    assert (row["verdict"], row["optional laws that differ"]) == ("conforms", "refusals")


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Writes a stand-in for a program, into the only folder on PATH."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("MASKSHAP_RSCRIPT", raising=False)

    def write(name, code=""):
        (tmp_path / name).write_text(f"#!{sys.executable} -S\n{code}")
        (tmp_path / name).chmod(0o755)
        return tmp_path / name

    return write


def test_the_setting_comes_before_path_and_is_never_passed_over(program, monkeypatch):
    on_path = program("Rscript")
    assert find_rscript() == on_path
    monkeypatch.setenv("MASKSHAP_RSCRIPT", str(named := program("other")))
    assert find_rscript() == named
    program("other", "raise SystemExit(1)")
    assert find_rscript() is None


def test_micromamba_installs_r_if_the_one_on_path_lacks_the_packages(program, tmp_path):
    program("Rscript", "raise SystemExit(1)")
    code = f"""
import pathlib, shutil, sys
folder = pathlib.Path(sys.argv[sys.argv.index("--prefix") + 1], "bin")
folder.mkdir(parents=True)
shutil.copy({str(program("packaged"))!r}, folder / "Rscript")
"""
    program("micromamba", code)
    assert find_rscript() == tmp_path / "cache" / "maskshap" / "r" / "bin" / "Rscript"


def test_without_r_or_micromamba_the_run_says_so_and_goes_on(program, capsys):
    assert find_rscript() is None
    assert "Going on without R" in capsys.readouterr().err
