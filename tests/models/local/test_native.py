"""A native build, played by a script that speaks as llama-server does."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from animask.errors import InputError
from animask.models.local import runtimes
from animask.models.local.embedded import Embedded, check
from animask.models.model import Message, Request

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The fake is a script.")

GO = Request("test", (Message("user", ("Go",)),), max_tokens=2)
FAKE = """
import json, os, sys
from http.server import BaseHTTPRequestHandler, HTTPServer

flags = dict(zip(sys.argv, sys.argv[1:]))
with open(sys.argv[0] + ".json", "w") as file:
    settings = {name: value for name, value in os.environ.items() if name.startswith("LLAMA_")}
    json.dump({"pid": os.getpid(), "words": sys.argv, "settings": settings}, file)
if FLAW == "flags":
    sys.exit("error: invalid argument: --kv-unified")

class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        known = FLAW == "key" or self.headers["Authorization"] == "Bearer " + os.environ["LLAMA_API_KEY"]
        slots = int(flags["--parallel"])
        answer = {
            "total_slots": slots, "build_info": "b1-fake", "prompt": "Go", "tokens": [1], "content": "Native.",
            "default_generation_settings": {"n_ctx": int(flags["--ctx-size"]) // (slots if FLAW == "split" else 1)},
            "stop_type": "eos", "tokens_predicted": 1, "timings": {"prompt_n": 1},
            "completion_probabilities": [{} if FLAW == "odds" else {"top_logprobs": [{"logprob": 0}]}],
        }
        self.send_response(200 if known else 401)
        origin = self.headers["Origin"] if FLAW == "cors" else os.environ["LLAMA_ARG_CORS_ORIGINS"]
        self.send_header("Access-Control-Allow-Origin", origin)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST

server = HTTPServer((flags["--host"], int(flags["--port"])), Handler)
print("main: server is listening on http://%s:%d" % server.server_address, flush=True)
server.serve_forever()
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    def write(flaw="", named=True):
        program = tmp_path / "my bin" / "llama-server"
        program.parent.mkdir()
        program.write_text(f"#!{sys.executable} -S\nFLAW = {flaw!r}\n{FAKE}")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
        monkeypatch.setenv("ANIMASK_LLAMA_SERVER", str(program) if named else "")
        monkeypatch.setenv("ANIMASK_CACHE", str(tmp_path / "cache"))
        return Path(f"{program}.json")

    return write


async def answer(tiny):
    notices = []
    model = Embedded(f"local:{tiny}", notify=notices.append)
    try:
        return await model.complete(GO), " ".join(notices)
    finally:
        await model.aclose()


def assert_gone(record):
    with pytest.raises(ProcessLookupError):
        os.kill(json.loads(record.read_text())["pid"], 0)


async def test_a_named_build_answers_on_our_settings_alone_and_is_stopped(tiny, install, monkeypatch):
    monkeypatch.setenv("LLAMA_ARG_TOOLS", "all")
    record = install()
    reply, _ = await answer(tiny)
    assert (reply.text, reply.fingerprint) == ("Native.", "llama-server b1-fake")
    started = json.loads(record.read_text())
    assert set(started["settings"]) == {"LLAMA_API_KEY", "LLAMA_ARG_CORS_ORIGINS"}
    assert "--host 127.0.0.1" in " ".join(started["words"])
    assert started["settings"]["LLAMA_API_KEY"] not in " ".join(started["words"])
    assert_gone(record)


@pytest.mark.parametrize(
    ("flaw", "reason"),
    [
        ("flags", "invalid argument: --kv-unified"),
        ("key", "without the key"),
        ("cors", "any web page"),
        ("split", "whole context"),
        ("odds", "top_logprobs"),
    ],
)
async def test_an_unfit_build_gives_way_to_the_wheel_with_a_notice(tiny, install, flaw, reason):
    record = install(flaw)
    reply, notices = await answer(tiny)
    assert reply.fingerprint.startswith("xllamacpp 2") and reason in notices
    assert_gone(record)


@pytest.mark.parametrize(("seconds", "runtime"), [(1, "llama-server"), (6, "xllamacpp")])
async def test_a_build_on_the_path_is_timed_once_and_used_if_no_slower(
    tiny, install, monkeypatch, seconds, runtime
):
    install(named=False)
    times, measure = [seconds, 2], runtimes._seconds

    async def rigged(server):
        assert await measure(server) > 0
        return times.pop(0)

    monkeypatch.setattr(runtimes, "_seconds", rigged)
    for _ in range(2):
        reply, notices = await answer(tiny)
        assert reply.fingerprint.startswith(runtime)
        assert ("3.0 times as long" in notices) == (runtime == "xllamacpp")


async def test_a_build_can_be_turned_off_and_a_wrong_name_is_bad_input(tiny, install, monkeypatch):
    record = install()
    monkeypatch.setenv("ANIMASK_LLAMA_SERVER", "Off")
    assert (await answer(tiny))[1] == "" and not record.exists()
    monkeypatch.setenv("ANIMASK_LLAMA_SERVER", str(record.parent))
    with pytest.raises(InputError, match=r"ANIMASK_LLAMA_SERVER is .* not a program"):
        check(f"local:{tiny}")


def test_a_build_ends_with_a_parent_that_dies(tiny, install):
    record = install()
    script = f"""
import asyncio, os, sys
from pathlib import Path
from animask.models.local.server import Server
server = Server(Path({str(tiny)!r}), 512, "", Path({str(record.with_suffix(""))!r}))
asyncio.run(server.start())
os._exit(0)
"""
    # The pipe closes once the child that watches the parent has ended too.
    held = "import subprocess as s, functools as f; s.Popen = f.partial(s.Popen, pass_fds=[%d])\n"
    reading, writing = os.pipe()
    header = "import animask.models.local.server\n" + held % writing
    subprocess.run([sys.executable, "-c", header + script], pass_fds=[writing], check=True)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        pipe.read()
    assert_gone(record)
