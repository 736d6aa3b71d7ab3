"""Call a command: a batch of JSON Lines on its stdin, and as many on its stdout."""

import json
import os
import subprocess
import time
from collections.abc import Sequence
from tempfile import TemporaryFile
from typing import IO, Any, NoReturn
from unittest import SkipTest

from maskshap.checks import InputError
from maskshap.conformance import wire
from maskshap.conformance.answers import Caller, Fault, Late, NoAnswer, Skipped, copied
from maskshap.conformance.law import Case
from maskshap.conformance.worker import ending, stop

MOST_BYTES = 32_000_000  # the answers to the largest batch take about 15 MB
FIELDS = {"output", "error", "skipped"}  # an answer has one of them


class Command(Caller):
    """Starts the command once for each batch."""

    starts_each_batch = True

    def __init__(self, words: Sequence[str], operation: str) -> None:
        self.words, self.operation = words, operation

    def ask(self, cases: Sequence[Case], timeout: float) -> list[Any]:
        inputs = {case: inputs_as_json(case) for case in dict.fromkeys(cases)}
        asked = [case for case in cases if isinstance(inputs[case], str)]
        ids = [f"{case.id}#{number}" for number, case in enumerate(asked, 1)]
        requests = "".join(
            f'{{"id": {json.dumps(id)}, "operation": "{self.operation}", "inputs": {inputs[c]}}}\n'
            for id, c in zip(ids, asked, strict=True)
        )
        lines = [line for line in run(self.words, requests, timeout).split("\n") if line.strip()]
        outputs = [read_answer(line, id) for line, id in zip(lines, ids, strict=False)]
        if len(lines) != len(ids):
            raise Fault(
                f"The command wrote {len(lines)} lines for {len(ids)} requests. "
                "Answer each line of stdin with one line on stdout."
            )
        answered = iter(outputs)
        return [next(answered) if isinstance(inputs[c], str) else inputs[c] for c in cases]


def inputs_as_json(case: Case) -> str | Skipped:
    """The inputs of a request. The case is skipped if its model does not fit the format."""
    inputs = dict(case.inputs)
    if library := case.declared.model_as:
        try:
            inputs["model"] = case.model.as_text(library, case.data.shape[1])
        except SkipTest as skip:
            return Skipped(str(skip))
    return wire.dumps(inputs)


def run(words: Sequence[str], requests: str, timeout: float) -> str:
    """Run the command and return its stdout. With files for pipes, neither side can block."""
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
            raise type(fault)(f"{fault}{end_of(stderr)}") from None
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


def end_of(stderr: IO[bytes]) -> str:
    """The last lines of stderr, as a sentence of a message."""
    stderr.seek(max(0, stderr.seek(0, os.SEEK_END) - 1000))
    lines = stderr.read(1000).decode(errors="replace").strip().splitlines()[-6:]
    return "\n".join([" Its stderr ends:", *lines]) if lines else ""


def read_answer(line: str, id: str) -> Any:
    """The output in one line of stdout. Raises Fault if the line breaks the protocol."""
    start = repr(line[:80]) + ("..." if len(line) > 80 else "")
    try:
        answer = json.loads(line, parse_constant=refuse_bare)
        found = FIELDS & answer.keys()
        output = answer.get("output")
        if any(f'"{word}"' in line for word in wire.SPELT):  # or a long table is walked in vain
            output = wire.numbers(output)
    except (ValueError, AttributeError, RecursionError):
        raise Fault(
            f"The command wrote a line that is not a JSON object: {start}. "
            "Send banners and logs to stderr, and keep each answer on one line."
        ) from None
    if "id" not in answer or len(found) != 1:
        raise Fault(
            f'An answer needs "id" and one of "output", "error" and "skipped", but it is {start}.'
        )
    if answer["id"] != id:
        raise Fault(
            f'The answer to "{id}" was due, but the id is {json.dumps(answer["id"])[:80]}. '
            "Answer every request, in order, and copy its id."
        )
    if "error" in found:
        return NoAnswer(f"It reported an error: {str(answer['error'])[:500]}", refused=True)
    return Skipped(str(answer["skipped"])[:500]) if "skipped" in found else copied(output)


def refuse_bare(word: str) -> NoReturn:
    raise Fault(f'The command wrote a bare {word}, which is not JSON. Write the string "{word}".')
