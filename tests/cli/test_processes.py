"""The real command, in processes of its own, against `animask mock`."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.studies import SMALL_FLAGS, figures, story

COMMAND = (sys.executable, "-m", "animask")
RUN = ("run", "ferry.txt", "--model", "compat:a", *SMALL_FLAGS)


@pytest.fixture(scope="module")
def address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*COMMAND, "mock", "--port", str(port), "--latency", "0.03"]) as server:
        try:
            while server.poll() is None and not listening(port):
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_study_over_http_keeps_out_a_second_process_and_survives_sigterm(animask, address):
    story(".")
    Path(".env").write_text(f"COMPAT_BASE_URL={address}\nCOMPAT_API_KEY=made-up-key-0123456789\n")
    with subprocess.Popen([*COMMAND, *RUN, "--out", "out"], stderr=subprocess.PIPE, text=True) as first:
        assert any("Round 1" in line for line in first.stderr)
        first.send_signal(signal.SIGSTOP)
        try:
            second = animask(*RUN, "--out", "out")
        finally:
            first.terminate()
            first.send_signal(signal.SIGCONT)
        rest = first.stderr.read()
    assert second.status == 2 and "in use by another animask run" in second.err
    assert first.returncode == 130
    assert rest.rstrip().endswith(" ".join([*RUN, "--out", "out"]))
    stopped = json.loads(Path("out/results.json").read_text("utf-8"))
    assert stopped["replays"][0]["status"] == "unfinished"

    resumed = json.loads(animask(*RUN, "--out", "out", "--json").out)
    unbroken = json.loads(animask(*RUN, "--out", "unbroken", "--json").out)
    assert resumed["rehearsal"] and resumed["replays"][0]["status"] == "done"
    assert stopped["usage"]["calls"] + resumed["usage"]["calls"] == unbroken["usage"]["calls"]
    assert figures("out") == figures("unbroken")
    stored = b"".join(path.read_bytes() for path in Path("out").rglob("*") if path.is_file())
    assert b"made-up-key" not in stored and address.encode() not in stored


def test_a_budget_stop_prints_the_command_that_resumes(animask, address):
    story(".")
    Path("my study.toml").write_text(
        'stories = ["ferry.txt"]\nmodel = "dear"\nout = "out"\n'
        f'[models.dear]\nname = "compat:a"\nbase_url = "{address}"\nprice = {{ input = 10, output = 10 }}\n'
    )
    ran = animask("run", "my study.toml", *SMALL_FLAGS, "--budget", "0.15", "--json")
    assert ran.status == 3
    assert 0 < json.loads(ran.out)["usage"]["cost"] <= 0.15
    _, *resume = shlex.split(ran.err.splitlines()[-1])
    resume[resume.index("0.15")] = "100"
    usage = json.loads(animask(*resume).out)["usage"]
    assert usage["reused"] > 0 and figures("out")["replays"][0]["status"] == "done"
