"""Asking a command: a batch of JSON Lines on its stdin, and as many on its stdout."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, Any, NoReturn

from maskshap.checks import InputError
from maskshap.conformance import wire
from maskshap.conformance.answers import Fault, Late, NoAnswer, Skipped
from maskshap.conformance.law import Case
from maskshap.conformance.model import as_text

MOST_BYTES = 32_000_000  # the answers to the largest batch take about 15 MB
KINDS = {"output", "error", "skipped"}


def ask_command(
    words: Sequence[str], operation: str, model_as: str, cases: Sequence[Case], timeout: float
) -> list[Any]:
    """One answer for each case, from one process."""
    ids = [f"{case.id}#{number}" for number, case in enumerate(cases, 1)]
    requests = "".join(
        wire.dumps({"id": id, "operation": operation, "inputs": inputs_of(case, model_as)}) + "\n"
        for id, case in zip(ids, cases, strict=True)
    )
    lines = [line for line in run(words, requests, timeout).split("\n") if line.strip()]
    answers = [read_answer(line, id) for line, id in zip(lines, ids, strict=False)]
    if len(lines) != len(ids):
        raise Fault(
            f"The command wrote {len(lines)} lines for {len(ids)} requests. "
            "Answer each line of stdin with one line on stdout."
        )
    return answers


def inputs_of(case: Case, model_as: str) -> dict[str, Any]:
    inputs = dict(case.inputs)
    if model_as:
        inputs["model"] = as_text(case.model, model_as, case.data.shape[1])
    return inputs


def run(words: Sequence[str], requests: str, timeout: float) -> str:
    """The command's stdout. Files stand in for pipes, so neither side can block the other."""
    with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
        stdin.write(requests.encode())
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                words, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
            )
        except OSError as error:
            raise InputError(
                f'Cannot start "{words[0]}": {error.strerror}. Name a program on PATH, and give '
                "each argument as a word of its own: no shell is involved."
            ) from None
        try:
            watch(process, [stdout, stderr], timeout)
        except Fault as fault:
            raise type(fault)(f"{fault}{last_words(stderr)}") from None
        finally:
            stop(process)
        stdout.seek(0)
        return stdout.read().decode("utf-8-sig", errors="replace")


def watch(process: subprocess.Popen[bytes], outputs: list[IO[bytes]], timeout: float) -> None:
    """Wait for the end. Raises Fault if anything goes wrong."""
    deadline = time.monotonic() + timeout
    while True:
        status = process.poll()
        if sum(os.fstat(file.fileno()).st_size for file in outputs) > MOST_BYTES:
            raise Fault(f"The command flooded its output with over {MOST_BYTES // 10**6} MB.")
        if status:
            raise Fault(f"The command crashed, with {ending(status)}.")
        if status == 0:
            return
        if time.monotonic() > deadline:
            raise Late(
                f"The command did not end within {timeout:.3g} s. "
                "It must exit when stdin ends. If it is only slow, raise the timeout."
            )
        time.sleep(0.005)


def ending(status: int) -> str:
    return f"signal {-status}" if status < 0 else f"exit status {status}"


def stop(process: subprocess.Popen[bytes]) -> None:
    """End the command and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for zombies
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def last_words(stderr: IO[bytes]) -> str:
    stderr.seek(max(0, stderr.seek(0, os.SEEK_END) - 1000))
    lines = stderr.read(1000).decode(errors="replace").strip().splitlines()[-6:]
    return "\n".join([" Its stderr ends:", *lines]) if lines else ""


def read_answer(line: str, id: str) -> Any:
    start = repr(line[:80]) + ("..." if len(line) > 80 else "")
    try:
        answer = json.loads(line, parse_constant=refuse_bare)
        kinds = KINDS & answer.keys()
        output = wire.numbers(answer.get("output"))
    except (ValueError, AttributeError, RecursionError):
        raise Fault(
            f"The command wrote a line that is not a JSON object: {start}. "
            "Send banners and logs to stderr, and keep each answer on one line."
        ) from None
    if "id" not in answer or len(kinds) != 1:
        raise Fault(
            f'An answer needs "id" and one of "output", "error" and "skipped", but it is {start}.'
        )
    if answer["id"] != id:
        raise Fault(
            f'The answer to "{id}" was due, but the id is {json.dumps(answer["id"])[:80]}. '
            "Answer every request, in order, and copy its id."
        )
    if "error" in kinds:
        return NoAnswer(f"It reported an error: {str(answer['error'])[:500]}", refused=True)
    return Skipped(str(answer["skipped"])[:500]) if "skipped" in kinds else output


def refuse_bare(word: str) -> NoReturn:
    raise Fault(f'The command wrote a bare {word}, which is not JSON. Write the string "{word}".')
