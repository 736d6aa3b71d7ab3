"""What a command needs of the process that it runs in, on anybody's machine."""

import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Terminated(KeyboardInterrupt):
    """The process was told to stop. It unwinds as for Ctrl-C, and so leaves no part file."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


def stopped(interruption: KeyboardInterrupt) -> tuple[str, int]:
    """The last words and the exit status of a command that was interrupted."""
    if isinstance(interruption, Terminated):
        return f"Stopped by {signal.Signals(interruption.number).name}.", 128 + interruption.number
    return "Interrupted.", 128 + signal.SIGINT


@contextmanager
def command_process() -> Iterator[None]:
    """Inside, a signal to stop raises `Terminated`, and neither printing nor drawing can fail."""
    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():  # no other may set a handler
            for number in STOPS:
                if signal.getsignal(number) == signal.SIG_DFL:  # nohup ignores SIGHUP on purpose
                    undo.callback(signal.signal, number, signal.signal(number, _terminate))
        if isinstance(sys.stdout, io.TextIOWrapper):  # stderr does this by itself
            sys.stdout.reconfigure(errors="backslashreplace")
        # Commands draw into files, and matplotlib cannot be imported with a backend that it lacks.
        if (backend := os.environ.pop("MPLBACKEND", None)) is not None:
            undo.callback(os.environ.update, MPLBACKEND=backend)
        yield


def _terminate(number: int, frame: object) -> None:
    raise Terminated(number)
