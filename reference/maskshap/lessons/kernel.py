"""Run a notebook's cells in a Python of their own, which may hang or crash."""

import os
import subprocess
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from maskshap.checks import InputError

INSTALL = 'Install maskshap with its extra "lessons". In its checkout: pip install ".[lessons]"'

# A loop that prints would fill the teacher's memory. And a notebook's own `exit` stops Python a
# moment later, when an innocent cell would get the blame.
PRELUDE = """
import os, sys
sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")
exit = quit = sys.exit
del os, sys
"""


class Stopped(Exception):
    """The cell at `place` never ended. The message says how."""

    def __init__(self, place: int, how: str) -> None:
        super().__init__(how)
        self.place = place


def library(name: str) -> Any:
    """One of Jupyter's libraries, which only grading needs."""
    try:
        return import_module(name)
    except ImportError:
        raise InputError(
            f"Grading needs {name}, which is not installed.", INSTALL, code="missing-extra"
        ) from None


def run_cells(setup: str, sources: list[str], timeout: int) -> list[list[Any]]:
    """Run `setup` and then the cells in a new, empty folder, and return each cell's outputs.

    An error ends only its own cell. The timeout is for each cell, and does not apply to `setup`.
    """
    v4, nbclient = library("nbformat").v4, library("nbclient")
    cells = [v4.new_code_cell(source) for source in [PRELUDE + setup, *sources]]
    notebook = v4.new_notebook(cells=cells)
    started: list[int] = []
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        client = nbclient.NotebookClient(
            notebook,
            km=_manager(Path(folder)),
            timeout_func=lambda cell: None if cell.id == cells[0].id else timeout,
            allow_errors=True,
            shutdown_kernel="immediate",
            on_cell_start=lambda cell, cell_index: started.append(cell_index - 1),
        )
        client.log.disabled = True  # what it would log is raised too
        work = Path(folder, "work")
        work.mkdir()
        try:
            client.execute(
                cleanup_kc=True,
                cwd=work,
                env=os.environ | {"MPLBACKEND": "agg", "IPYTHONDIR": folder},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        except nbclient.exceptions.CellTimeoutError:
            raise Stopped(started[-1], f"ran for over {timeout} s") from None
        except nbclient.exceptions.DeadKernelError:
            raise Stopped(started[-1], "crashed Python") from None
    return [cell.outputs for cell in notebook.cells[1:]]


def _manager(folder: Path) -> Any:
    """A kernel of this Python, whichever others are installed. On POSIX it opens no port."""
    library("ipykernel")
    jupyter = library("jupyter_client")
    only_ours = jupyter.kernelspec.KernelSpecManager(kernel_dirs=[])
    manager = jupyter.AsyncKernelManager(kernel_name="python3", kernel_spec_manager=only_ours)
    if os.name == "posix":
        manager.transport, manager.ip = "ipc", str(folder / "kernel")
    return manager
