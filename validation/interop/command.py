"""Run every adapter, confirm what fails, and write specs/reference/peers.md."""

import json
import subprocess
import sys
from fnmatch import fnmatch
from importlib import metadata
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from maskshap.conformance.verdict import some
from validation.epsilon.peers import HEADING
from validation.interop.findings import REFUSED, Finding, r_value, rscript
from validation.interop.peers import PEERS, Peer
from validation.pages import render

SPECS = Path(__file__).parents[2] / "specs"


@click.command()
def command() -> None:
    """Exit with 1 if a failure has no direct confirmation, or the suite misses a confirmed one."""
    results, problems = [], []
    confirmed: dict[Finding, dict[str, str] | None] = {}
    for peer in PEERS:
        name, version = f"{peer.package} {peer.part}", version_of(peer.package)
        if not version:
            click.echo(f"{name}: not installed, and so not run", err=True)
            continue
        verdict = verdict_of(peer)
        results.append(result_row(peer, version, verdict))
        click.echo(f"{name}: {results[-1]['verdict']}", err=True)
        for finding in peer.findings:
            if finding not in confirmed:
                confirmed[finding] = confirmation(peer, finding)
        real = [finding for finding in peer.findings if confirmed[finding]]
        problems += [f"{name}: {problem}" for problem in mismatches(verdict, real)]
    findings = pd.DataFrame([row for row in confirmed.values() if row])
    page = render(
        Path(__file__).with_name("peers.md.jinja"), results=pd.DataFrame(results), findings=findings
    )
    if len(results) == len(PEERS) and not problems:
        file = SPECS / "reference" / "peers.md"
        _, heading, privacy = file.read_text(encoding="utf-8").partition(HEADING)
        file.write_text(f"{page}\n{heading}{privacy}", encoding="utf-8")
        click.echo("Wrote specs/reference/peers.md.")
    else:
        click.echo("\n".join([page, *problems, "specs/reference/peers.md is left as it was."]))
    raise SystemExit(1 if problems else 0)


def version_of(package: str) -> str | None:
    if package == "sdcMicro":
        return r_value("format(packageVersion('sdcMicro'))")[0] if rscript() else None
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def verdict_of(peer: Peer) -> Any:
    """As a user would get it, so that a peer's crash is not ours."""
    in_r = peer.adapter.endswith(".R")
    how = ["--", str(rscript()), peer.adapter] if in_r else ["--python", peer.adapter]
    words = [sys.executable, "-B", "-m", "maskshap", "verify", peer.operation, "--json"]
    words += ["--timeout", "600", *peer.flags.split(), *how]  # numba compiles at import
    done = subprocess.run(words, cwd=SPECS / "adapters", capture_output=True, text=True)
    if not done.stdout:
        raise click.ClickException(f"{peer.adapter} gave no verdict. {done.stderr[-500:]}")
    return json.loads(done.stdout)


def failed_cases(verdict: Any) -> set[str]:
    return {case for law in verdict["laws"] if law["level"] == "required" for case in law["failed"]}


def failed_conventions(verdict: Any) -> set[str]:
    """The conventions that got a wrong answer."""
    optional = [law for law in verdict["laws"] if law["level"] != "required"]
    return {law["id"] for law in optional if law["status"] == "failed"}


def departures(verdict: Any) -> list[str]:
    return [law["id"] for law in verdict["laws"] if law["status"] == "differs"]


def result_row(peer: Peer, version: str, verdict: Any) -> dict[str, str]:
    failed, first = failed_cases(verdict), verdict["laws"][0]
    cases = first["passed"] + len(first["failed"])
    skipped = f", {first['skipped']} skipped" if first["skipped"] else ""
    return {
        "library": f"{peer.package} {version}",
        "part": peer.part,
        "operation": f"`{peer.operation}`",
        "declared": peer.flags.replace("--covers ", "").replace("--", "").replace(" ", ", "),
        "verdict": "conforms" if verdict["conforms"] else "**does not conform**",
        "cases passed": f"{cases - len(failed)} of {cases}{skipped}",
        "fails on": some(
            tuple(sorted(id.rpartition("/")[2] for id in failed | failed_conventions(verdict)))
        ),
        "optional laws that differ": ", ".join(id.partition(".")[2] for id in departures(verdict)),
    }


def confirmation(peer: Peer, finding: Finding) -> dict[str, str] | None:
    """The finding's row, or None if the peer now gives the answer that was worked by hand."""
    try:
        got = np.ravel(finding.call())
    except ValueError as error:
        if finding.kind != REFUSED:
            raise
        gives = f"ValueError: {error}"
    else:
        if got.shape == np.shape(finding.by_hand) and np.allclose(got, finding.by_hand, atol=1e-6):
            return None
        gives = listed(got)
    return {
        "library": f"{peer.package} {peer.part.partition(',')[0]}",
        "kind": finding.kind,
        "direct call": finding.example,
        "by hand": listed(finding.by_hand),
        "it gives": gives,
        "why": finding.why,
    }


def listed(values: Any) -> str:
    return ", ".join(f"{value:.4g}" for value in values).replace("-", "−")


def mismatches(verdict: Any, confirmed: list[Finding]) -> list[str]:
    """Where the suite and the direct calls disagree."""
    patterns = {pattern for finding in confirmed for pattern in finding.covers}
    failed = failed_cases(verdict) | failed_conventions(verdict)
    unexplained = [id for id in failed if not any(fnmatch(id, pattern) for pattern in patterns)]
    problems = [f"{id} fails, and no direct call confirms it" for id in sorted(unexplained)]
    seen = [*failed, *departures(verdict)]
    missed = [pattern for pattern in patterns if not any(fnmatch(id, pattern) for id in seen)]
    problems += [f"{id} passes, though a direct call shows a fault" for id in sorted(missed)]
    if not verdict["conforms"] and not failed:
        problems.append(f"no case was judged: {verdict['laws'][0]['failure']}")
    return problems
