"""Asking a Python function in a process of its own, which can exit, hang or print without harm.

`Worker` is this side. `serve` is the other, where the function is imported.
"""

import io
import os
import pickle
import pkgutil
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from maskshap.checks import InputError
from maskshap.conformance.answers import Fault
from maskshap.conformance.command import ending, stop
from maskshap.conformance.function import call, too_late
from maskshap.conformance.law import Case
from maskshap.conformance.operations import OPERATIONS
from maskshap.conformance.parameters import adapt

# With -P, a file of the user's cannot stand in for a module that maskshap needs.
START = [sys.executable, "-P", "-c", "from maskshap.conformance.worker import serve; serve()"]


class Worker:
    """Starts at the first question, and again after it was lost. Close it when done."""

    def __init__(self, name: str, operation: str, timeout: float) -> None:
        module, _, attribute = name.rpartition(":")
        if not module or not attribute or module.endswith(".py") or "/" in module:
            raise InputError(
                f'"{name}" is not of the form MODULE:FUNCTION.',
                "For the function f in mine.py, in the current folder, write mine:f.",
            )
        self.name, self.operation, self.timeout = name, operation, timeout
        self.renamed: dict[str, str] = {}
        self.process: subprocess.Popen[bytes] | None = None

    def __call__(self, cases: Sequence[Case], timeout: float) -> list[Any]:
        if not self.process:
            self.start()
        answers = []
        # A timer for the batch, as for a command. It ends the process, and so any wait on it.
        with Deadline(self.process, timeout) as deadline:
            for case in cases:
                answers.append(self.exchange(case, f"at work on {case.id}", deadline))
        return answers

    def start(self) -> None:
        path = os.pathsep.join(folder or str(Path.cwd()) for folder in sys.path)
        self.process = subprocess.Popen(
            [*START[:1], *(["-B"] if sys.dont_write_bytecode else []), *START[1:]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": path, "PYTHONUNBUFFERED": "1"},
            start_new_session=True,
        )
        self.echo = threading.Thread(target=echo, args=[self.process.stderr], daemon=True)
        self.echo.start()
        with Deadline(self.process, self.timeout) as deadline:
            reply = self.exchange((self.name, self.operation), "being imported", deadline)
        if isinstance(reply, InputError):
            raise reply
        self.renamed.update(reply)

    def exchange(self, message: Any, doing: str, deadline: "Deadline") -> Any:
        assert self.process
        assert self.process.stdin
        assert self.process.stdout
        try:
            send(message, self.process.stdin)
            return pickle.load(self.process.stdout)  # from our own code, in `serve`
        except (EOFError, OSError, pickle.UnpicklingError):
            status = self.close()
        if deadline.passed:
            raise too_late(doing, deadline.seconds)
        raise Fault(f"The function ended its process while {doing}, with {ending(status)}.")

    def close(self) -> int:
        """End the process and all that it started. Returns its exit status."""
        process, self.process = self.process, None
        if not process:
            return 0
        assert process.stdin
        assert process.stdout
        with suppress(OSError):
            process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(timeout=1)  # time to end by itself, and to tell its status
        stop(process)
        process.stdout.close()
        self.echo.join(timeout=1)
        return process.returncode


class Deadline:
    """Stops a process that takes too long."""

    def __init__(self, process: subprocess.Popen[bytes] | None, seconds: float) -> None:
        self.process, self.seconds, self.passed = process, seconds, False
        self.timer = threading.Timer(seconds, self.ring)

    def ring(self) -> None:
        self.passed = True
        if self.process:
            stop(self.process)

    def __enter__(self) -> "Deadline":
        self.timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.timer.cancel()


def echo(printed: IO[bytes]) -> None:
    """All that the function prints goes to our stderr."""
    with io.TextIOWrapper(printed, errors="replace") as text:
        while line := text.readline(10_000):
            sys.stderr.write(line)


def send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def serve() -> None:
    """Talk through copies of descriptors 0 and 1, out of the way of the function."""
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    name, operation = pickle.load(questions)
    op = OPERATIONS[operation]
    try:
        adapter = adapt(load(name), op.inputs)
    except InputError as error:
        send(error, answers)
        return
    send(adapter.renamed, answers)
    with suppress(EOFError), warnings.catch_warnings(action="ignore"):
        while True:
            case = pickle.load(questions)
            send(op.read(case, call(adapter, case)), answers)


def load(name: str) -> Callable[..., Any]:
    """The function that MODULE:FUNCTION names. The current folder is searched first."""
    sys.path.insert(0, str(Path.cwd()))
    try:
        function: Callable[..., Any] = pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:  # importing runs the user's code
        raise InputError(
            f"Cannot load {name} from {Path.cwd()}. {type(error).__name__}: {error}"
        ) from None
    if not callable(function):
        raise InputError(f"{name} is a {type(function).__name__}. Name a function.")
    return function
