"""The list of benchmarks, and the command that runs them."""

import platform
import sys
from contextlib import suppress
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import click
from tabulate import tabulate
from threadpoolctl import threadpool_info

from validation.benchmarks import auditing, explaining, grid, masking, mixed, reading, scale, trees
from validation.benchmarks.harness import Benchmark, Cost, Disagreement, MissingPeer, Race

DEFAULT: dict[str, Benchmark] = {
    "mdav": masking.mdav_against_sdcmicro,
    "mondrian": masking.mondrian_against_anonypy,
    "linkage": masking.linkage_against_cdist,
    "mixed": mixed.mixed_against_numeric,
    "mixed-sdcmicro": mixed.mixed_against_sdcmicro,
    "mixed-anonypyx": mixed.mixed_against_anonypyx,
    "awkward": scale.awkward_tables,
    "rbf": explaining.rbf_against_enumeration,
    "rbf-wide": explaining.rbf_at_100_features,
    "tree-path": explaining.tree_path_against_shap,
    "woodelf": explaining.tree_path_against_woodelf,
    "backgrounds": explaining.backgrounds_against_shap,
    "boosters": trees.boosters_against_their_own,
    "boosters-shap": trees.boosters_against_shap,
    "boosters-woodelf": trees.boosters_against_woodelf,
    "grown": trees.grown_forest_against_shap,
    "large-forests": trees.large_forests_against_shap,
    "interactions": trees.interactions,
    "shapiq": trees.against_shapiq,
    "fasttreeshap": trees.against_fasttreeshap,
    "grid": partial(grid.grid_against_shap, peer_settings=4),
}
ON_REQUEST: dict[str, Benchmark] = {
    "audit": auditing.audit_against_the_release,
    "threads": trees.on_every_core,
    "reading": reading.reading_at_scale,
    "million": scale.a_million_rows,
    "blocks": scale.price_of_blocks,
    "refined": scale.refinement,
    "forest-scale": explaining.forest_at_ten_times_the_rows,
    "grid-in-full": partial(grid.grid_against_shap, peer_settings=75),
}
LIBRARIES = (
    *("numpy", "scipy", "scikit-learn", "xgboost", "lightgbm", "catboost", "anonypy"),
    *("shap", "lightshap", "woodelf-explainer", "shapiq", "fasttreeshap-fixed"),
)


@click.command(epilog=f"By default: {', '.join(DEFAULT)}. On request: {', '.join(ON_REQUEST)}.")
@click.argument("names", nargs=-1, type=click.Choice([*DEFAULT, *ON_REQUEST]), metavar="[NAME]...")
def main(names: tuple[str, ...]) -> None:
    """Time maskshap and its peers. Exits with 1 if answers differ or a target is newly missed."""
    rows: list[Race | Cost] = []
    notes, failed = [], False
    for name in names or DEFAULT:
        try:
            for row in (DEFAULT | ON_REQUEST)[name]():
                click.echo(" | ".join(row.cells().values()), err=True)
                rows.append(row)
        except MissingPeer as error:
            notes.append(f"Skipped {name}: {error}.")
        except Disagreement as error:
            notes.append(f"FAILED {name}: {error}.")
            failed = True
    for row in rows:
        if isinstance(row, Race) and row.excuse:
            notes.append(f"Known shortfall: {row.work}, against {row.peer}. {row.excuse}")
        elif not row.met:
            notes.append(f"MISSED the target: {row.work}.")
            failed = True
    click.echo(_machine())
    for kind in (Race, Cost):
        if cells := [row.cells() for row in rows if isinstance(row, kind)]:
            click.echo("\n" + tabulate(cells, "keys", "github", disable_numparse=True))
    for note in notes:
        click.echo(f"\n{note}")
    sys.exit(int(failed))


def _machine() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        processor = Path("/proc/cpuinfo").read_text().split("model name\t: ")[1].splitlines()[0]
    kernels = {
        f"{pool['internal_api']} with the {pool.get('architecture', 'default')} kernel"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    versions = [f"Python {platform.python_version()}"]
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            versions.append(f"{library} {version(library)}")
    threads = "one thread unless a row names more"
    return f"{processor}, {threads}; {', '.join(sorted(kernels))}.\n{', '.join(versions)}."
