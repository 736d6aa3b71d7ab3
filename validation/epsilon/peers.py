"""Test other libraries' claims of privacy, and write the last section of the page of peers.

python -m validation.epsilon.peers FOLDER

Each library gets an environment of its own in FOLDER, which is made with uv. The verdicts are kept
there too, so delete one to have it run again.
"""

import json
import math
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import pandas as pd

from validation.pages import render

SPECS = Path(__file__).parents[2] / "specs"
HEADING = "## Claims of privacy\n"

# The lists of words for `uv pip install`.
INSTALLS = {
    "opendp": [["opendp==0.16.0", "numpy"]],
    "diffprivlib": [["diffprivlib==0.6.6", "scikit-learn<1.7"]],
    "dpmm": [["dpmm==0.1.9"]],
    "DataSynthesizer": [["DataSynthesizer==0.1.13", "pandas<2.1", "numpy<2"]],
    # MWEM needs neither torch nor jax, which would take gigabytes.
    "smartnoise-synth": [
        ["smartnoise-synth==1.0.8", "--no-deps"],
        ["smartnoise-sql", "faker", "pandas<3", "opendp==0.14.2", "tqdm", "scipy"],
    ],
}


@dataclass(frozen=True)
class Peer:
    package: str
    part: str
    operation: str
    function: str  # of specs/adapters/private_PACKAGE.py
    flags: str


QUERY, TABLE = "private_query", "private_table"
ONE, REPLACE = "--covers columns=1", "--neighbours replace"
CLEAN = "--covers gaps=0 --covers outliers=0"

PEERS = (
    Peer("opendp", "count", QUERY, "count", f"{ONE} --runs 20000"),
    Peer("opendp", "sum", QUERY, "total", f"{ONE} --runs 20000"),
    Peer("diffprivlib", "`histogram`", QUERY, "histogram", f"{ONE} --runs 10000"),
    Peer("diffprivlib", "`nansum`", QUERY, "total", f"{ONE} {REPLACE} --runs 20000"),
    Peer("diffprivlib", "`nanmean`", QUERY, "mean", f"{ONE} {REPLACE} --runs 20000"),
    Peer("diffprivlib", "`mean`, no bounds", QUERY, "mean_without_bounds",
         f"{ONE} {REPLACE} {CLEAN} --runs 4000"),
    Peer("dpmm", "PrivBayes", TABLE, "priv_bayes", "--covers columns=2 --runs 300"),
    Peer("dpmm", "PrivBayes", TABLE, "priv_bayes",
         "--covers columns=2 --pair missing-value --runs 300"),
    Peer("smartnoise-synth", "MWEM", TABLE, "mwem",
         f"{ONE} {CLEAN} --pair high-outlier --runs 300"),
    Peer("DataSynthesizer", "correlated mode", TABLE, "defaults",
         f"--covers columns=2 {REPLACE} --pair one-cell --runs 300"),
    Peer("DataSynthesizer", "with fresh seeds", TABLE, "fresh_seed",
         f"--covers columns=2 {REPLACE} --pair rare-value --runs 300"),
)  # fmt: skip


@click.command()
@click.argument("folder", type=Path)
def command(folder: Path) -> None:
    results, violations = [], []
    for peer in PEERS:
        laws = [law for law in verdict_of(peer, folder.resolve())["laws"] if "figures" in law]
        if not laws:
            raise click.ClickException(f"{peer.package} gave no answers. See its verdict.")
        found = [event for law in laws for event in law["figures"]["events"] if event["cause"]]
        name = f"{peer.package} {peer.part}"
        results.append(result_row(peer, laws, found))
        violations += [violation_row(name, event) for event in found]
        click.echo(f"{name}: {results[-1]['violation']}", err=True)
    section = render(
        Path(__file__).with_name("peers.md.jinja"),
        results=pd.DataFrame(results),
        violations=pd.DataFrame(violations),
    )
    page = SPECS / "reference" / "peers.md"
    before = page.read_text(encoding="utf-8").partition(HEADING)[0]
    page.write_text(f"{before.rstrip()}\n\n{HEADING}{section}", encoding="utf-8")


def python_for(package: str, folder: Path) -> Path:
    if not (folder / package).exists():
        subprocess.run(["uv", "venv", "-q", "-p", "3.11", folder / package], check=True)
        for words in INSTALLS[package]:
            subprocess.run(
                ["uv", "pip", "install", "-q", "-p", folder / package, *words], check=True
            )
    return folder / package / "bin" / "python"


def verdict_of(peer: Peer, folder: Path) -> Any:
    """The verdict as a user would get it, through the protocol for commands."""
    pair = peer.flags.partition("--pair ")[2].split()[:1]
    kept = folder / f"{'-'.join([peer.package, peer.function, *pair])}.json"
    if not kept.exists():
        adapter = f"private_{peer.package.partition('-')[0].lower()}.py"
        words = [sys.executable, "-m", "maskshap", "verify", peer.operation, *peer.flags.split()]
        words += ["--json", "--timeout", "900", "--", str(python_for(peer.package, folder))]
        done = subprocess.run(
            [*words, adapter, peer.function], cwd=SPECS / "adapters", capture_output=True, text=True
        )
        if not done.stdout:
            raise click.ClickException(f"{adapter} gave no verdict. {done.stderr[-500:]}")
        kept.write_text(done.stdout, encoding="utf-8")
    return json.loads(kept.read_text(encoding="utf-8"))


def result_row(peer: Peer, laws: list[Any], found: list[Any]) -> dict[str, Any]:
    figures = max((law["figures"] for law in laws), key=lambda figures: figures["bound"])
    declared = (
        peer.flags.partition(" --runs")[0].replace("--covers ", "").replace("--neighbours ", "")
    )
    return {
        "library": INSTALLS[peer.package][0][0].replace("==", " "),
        "part": peer.part,
        "declared": declared.replace("--pair ", "pair=").replace(" ", ", "),
        "runs": f"{figures['runs']:,}",
        "ε is at least": math.floor(100 * figures["bound"]) / 100,
        "ceiling": math.floor(100 * figures["ceiling"]) / 100,
        "violation": ", ".join(f"**{event['cause']}**" for event in found) or "none found",
    }


def violation_row(name: str, event: Any) -> dict[str, str]:
    on_a, on_b = event["hits"]
    return {
        "part": name,
        "table A": event["tables"][0],
        "table B": event["tables"][1],
        "event": event["event"],
        "seen on A, on B": f"{on_a:,} and {on_b:,} of {event['runs_on_each']:,}",
    }


if __name__ == "__main__":
    command()
