"""Call a Python function in a process of its own, which can exit, hang or print without harm.

`Worker` is this side. `serve` is the other, where the function is imported.
"""

import io
import os
import pickle
import pkgutil
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from maskshap.checks import InputError
from maskshap.conformance.answers import Caller, Fault
from maskshap.conformance.function import adapt, call, too_late

if TYPE_CHECKING:
    from maskshap.conformance.law import Case

# With -P, a file of the user's cannot stand in for a module that maskshap needs.
START = [sys.executable, "-P", "-c", "from maskshap.conformance.worker import serve; serve()"]


class Worker(Caller):
    """Starts its process at the first batch, and again after it was lost or closed."""

    def __init__(self, name: str, inputs: Sequence[str], timeout: float) -> None:
        module, _, attribute = name.rpartition(":")
        if not module or not attribute or module.endswith(".py") or "/" in module:
            raise InputError(
                f'"{name}" is not of the form MODULE:FUNCTION.',
                "For the function f in mine.py, in the current folder, write mine:f.",
            )
        self.name, self.inputs, self.timeout = name, inputs, timeout
        self.process: subprocess.Popen[bytes] | None = None

    def ask(self, cases: Sequence["Case"], timeout: float) -> list[Any]:
        process = self.process or self.start()
        with Deadline(process, timeout) as deadline:
            self.send(process, [case.inputs for case in cases])
            return [self.receive(process, f"at work on {case.id}", deadline) for case in cases]

    def start(self) -> subprocess.Popen[bytes]:
        path = os.pathsep.join(folder or str(Path.cwd()) for folder in sys.path)
        self.process = process = subprocess.Popen(
            [*START[:1], *(["-B"] if sys.dont_write_bytecode else []), *START[1:]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": path, "PYTHONUNBUFFERED": "1"},
            start_new_session=True,
        )
        self.echo = threading.Thread(target=echo, args=[process.stderr], daemon=True)
        self.echo.start()
        with Deadline(process, self.timeout) as deadline:
            self.send(process, (self.name, self.inputs))
            reply = self.receive(process, "being imported", deadline)
        if isinstance(reply, InputError):
            raise reply
        self.renamed = reply
        return process

    def send(self, process: subprocess.Popen[bytes], message: Any) -> None:
        assert process.stdin
        with suppress(OSError):  # if the process has ended, `receive` says how
            send(message, process.stdin)

    def receive(self, process: subprocess.Popen[bytes], doing: str, deadline: "Deadline") -> Any:
        assert process.stdout
        try:
            return pickle.load(process.stdout)  # from our own code, in `serve`
        except (EOFError, OSError, pickle.UnpicklingError):
            self.close()
        if deadline.passed:
            raise too_late(doing, deadline.seconds)
        status = ending(process.returncode)
        raise Fault(f"The function ended its process while {doing}, with {status}.")

    def close(self) -> None:
        process, self.process = self.process, None
        if not process:
            return
        assert process.stdin
        assert process.stdout
        with suppress(OSError):
            process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(timeout=1)  # time to end by itself, and so to give its own exit status
        stop(process)
        process.stdout.close()
        self.echo.join(timeout=1)


class Deadline:
    """Stops a process that takes too long, which also ends any wait for its output."""

    def __init__(self, process: subprocess.Popen[bytes], seconds: float) -> None:
        self.process, self.seconds, self.passed = process, seconds, False
        self.timer = threading.Timer(seconds, self.expire)

    def expire(self) -> None:
        self.passed = True
        stop(self.process)

    def __enter__(self) -> "Deadline":
        self.timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.timer.cancel()


def ending(status: int) -> str:
    return f"signal {-status}" if status < 0 else f"exit status {status}"


def stop(process: subprocess.Popen[bytes]) -> None:
    """End the process and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for zombies
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def echo(printed: IO[bytes]) -> None:
    """Copy all that the function prints to our stderr."""
    with io.TextIOWrapper(printed, errors="replace") as text:
        while line := text.readline(10_000):
            sys.stderr.write(line)


def send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def serve() -> None:
    """Answer batches until stdin ends. The function itself can reach neither stdin nor stdout."""
    batches, outputs = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    name, input_names = pickle.load(batches)
    try:
        adapter = adapt(load(name), input_names)
    except InputError as error:
        send(error, outputs)
        return
    send(adapter.renamed, outputs)
    with suppress(EOFError), warnings.catch_warnings(action="ignore"):
        while True:
            for inputs in pickle.load(batches):
                send(call(adapter, inputs), outputs)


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
