"""A command that misbehaves gets a clear message, never a traceback or a pass."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from maskshap import InputError, verify

ADAPTER = Path(__file__).parents[2] / "specs" / "adapters" / "plain_command.py"
PRELUDE = """
import json, os, subprocess, sys, time
requests = [json.loads(line) for line in sys.stdin]
def say(**answer):
    for request in requests:
        print(json.dumps({"id": request["id"], **answer}))
"""


def script(code):
    return [sys.executable, "-S", "-c", PRELUDE + code]


def test_a_right_command_conforms():
    verdict = verify("sse", [sys.executable, "-S", ADAPTER], require="refusal")
    assert verdict.conforms, verdict


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("1 / 0", "crashed, with exit status 1. Its stderr ends:"),
        ("1 / 0", "ZeroDivisionError"),
        ("os.kill(os.getpid(), 9)", "crashed, with signal 9"),
        ("say(output=0); sys.exit(3)", "exit status 3"),
        ("while True: print('x' * 10**6)", "flooded its output"),
        ("while True: print('x' * 10**6, file=sys.stderr)", "flooded its output"),
        ("print('Welcome to R'); say(output=0)", "'Welcome to R'. Send banners and logs to stderr"),
        ("sys.stdout.buffer.write(b'\\xff\\xfe')", "not a JSON object"),
        ("print('[' * 10**5)", "not a JSON object"),
        ("print('[1, 2]')", "not a JSON object"),
        ("requests.reverse(); say(output=0)", "Answer every request, in order"),
        ("pass", "wrote 0 lines for"),
        ("requests.pop(); say(output=0)", "Answer each line of stdin with one line"),
        ("say(output=0); say(output=0)", "Answer each line of stdin with one line"),
        ("say(result=0)", 'needs "id" and one of'),
        ("say(output=0, error='')", 'needs "id" and one of'),
        ("say(output=float('nan'))", 'bare NaN, which is not JSON. Write the string "NaN"'),
        ("say(output='NaN')", "The output has NaN"),
        ("say(output='NA')", "The output has NaN"),
        ("say(output='-Infinity')", "The output has -inf"),
        ("say(output=[1, 2])", "must be a number, but it is a list of length 2"),
        ("say(output=[[1], [2, 3]])", "must be a number, but it is [[1], [2, 3]]"),
        ("say(output='2.0')", "must be a number, but it is '2.0'"),
        ("say(output=True)", "must be a number, but it is True"),
        ("say(output=10**400)", "must be a number"),
        ("say(output=None)", "Nothing came back"),
        ("say(error='no licence')", "It reported an error: no licence"),
        ("say(skipped='not today')", "Skipped, and so not passed: not today"),
    ],
)
def test_misbehaviour_is_named(code, message):
    verdict = verify("sse", script(code))
    assert not verdict.conforms
    assert message in str(verdict)


def test_a_missing_command_is_bad_input():
    with pytest.raises(InputError, match='Cannot start "no-such-program"'):
        verify("sse", ["no-such-program"])


def test_no_shell_is_involved(tmp_path):
    witness = tmp_path / "witness"
    verify("sse", [*script("say(skipped='')"), ";", "touch", str(witness), f"$(touch {witness})"])
    assert not witness.exists()


def test_a_command_that_never_reads_a_large_batch_cannot_block_the_runner():
    verdict = verify("laplace_noise", [sys.executable, "-S", "-c", "print('x' * 10**6)"])
    assert "not a JSON object" in str(verdict)


def test_a_batch_goes_to_one_process_and_bad_input_and_hard_cases_to_one_each(tmp_path):
    starts = tmp_path / "starts"
    code = f"open({str(starts)!r}, 'a').write('.'); exec(open({str(ADAPTER)!r}).read())"
    assert verify("sse", [sys.executable, "-S", "-c", code]).conforms
    assert starts.read_text() == "..."


def test_a_crash_on_bad_input_costs_only_the_refusal_laws():
    code = ADAPTER.read_text().replace("except ValueError", "except KeyError")
    assert verify("sse", [sys.executable, "-S", "-c", code]).conforms
    strict = verify("sse", [sys.executable, "-S", "-c", code], require="refusal")
    assert strict.failed == ["sse.refusals"]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@pytest.fixture
def family(tmp_path):
    """Code that starts a sleeping child, and a test of whether both have ended.

    They hold a pipe open, which reads as ended only once no process is left to write to it.
    """
    fifo = tmp_path / "alive"
    os.mkfifo(fifo)
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    code = f"""
pipe = open({str(fifo)!r}, "w")
subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(90)"], stdout=pipe)
open({str(tmp_path / "started")!r}, "w").close()
"""

    def ended():
        try:
            return (tmp_path / "started").exists() and os.read(reader, 1) == b""
        except BlockingIOError:
            return False

    yield code, ended
    os.close(reader)


def test_a_hung_command_is_stopped_with_its_children(family):
    code, ended = family
    verdict = verify("sse", script(code + "time.sleep(90)"), timeout=3)
    assert "did not end within 3 s" in str(verdict)
    assert not verdict.conforms
    assert eventually(ended)


def test_a_child_does_not_outlive_a_command_that_ends(family):
    code, ended = family
    verify("sse", script(code + "say(skipped='')"))
    assert eventually(ended)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stop", "last_words"),
    [(signal.SIGINT, "Interrupted.\n"), (signal.SIGTERM, "Stopped by SIGTERM.\n")],
)
def test_an_interrupted_run_leaves_nothing_running(family, tmp_path, stop, last_words):
    code, ended = family
    # A shell makes its background jobs ignore SIGINT, and they hand that on.
    main = (
        "import signal, maskshap.cli as c; signal.signal(2, signal.default_int_handler); c.main()"
    )
    words = [sys.executable, "-c", main, "verify", "sse", "--", *script(code + "time.sleep(90)")]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        assert eventually((tmp_path / "started").exists)
        process.send_signal(stop)
        assert process.communicate()[1] == last_words
    assert eventually(ended)
