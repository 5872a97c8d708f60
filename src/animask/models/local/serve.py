"""The child process that runs llama.cpp: the wheel's within itself, or a native build as its own child.

It reads one line of settings, answers with its address, and lives until its input closes, which also
happens when the parent is killed. It imports nothing of animask, so that it starts at once.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

_NO_ORIGIN = "http://animask.invalid"
_HTTP_THREADS = 12
"""One for each slot, and more for requests that were cancelled, which the server notices a second later."""
_DAY = 86_400
_LISTENING = re.compile(rb"listening on (http://127\.0\.0\.1:[1-9]\d*)")


def _start_wheel(settings: dict[str, Any]) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = settings["model"]
    params.chat_template = settings["chat_template"]
    params.n_ctx = settings["context"]
    params.fit_params_min_ctx = settings["context"]
    params.n_gpu_layers = -1  # As many as fit, if this build has a GPU.
    params.fit_params = True
    params.warmup = False
    params.verbosity = 1
    if settings["threads"]:
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = settings["threads"]

    # The slots share one context, so that they take no more memory than one, and any may have all of it.
    params.n_parallel = settings["slots"]
    params.kv_unified = True
    params.cache_ram_mib = 0
    params.cache_idle_slots = False
    params.slot_save_path = settings["folder"] + os.sep

    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [settings["key"]]
    params.cors_origins = _NO_ORIGIN
    params.cors_credentials = False
    params.ui = False
    params.n_threads_http = _HTTP_THREADS
    params.timeout_read = params.timeout_write = _DAY
    return xllamacpp.Server(params)


def _start_native(settings: dict[str, Any]) -> subprocess.Popen[bytes]:
    """With the same settings as the wheel. A build that does not know one of them refuses to start."""
    folder = Path(settings["folder"])
    values = {
        "--model": settings["model"],
        "--ctx-size": settings["context"],
        "--fit-ctx": settings["context"],
        "--n-gpu-layers": "auto",
        "--parallel": settings["slots"],
        "--cache-ram": 0,
        "--slot-save-path": f"{folder}{os.sep}",
        "--host": "127.0.0.1",
        "--port": 0,
        "--threads-http": _HTTP_THREADS,
        "--timeout": _DAY,
    }
    if settings["threads"]:
        values["--threads"] = values["--threads-batch"] = settings["threads"]
    if settings["chat_template"]:
        (folder / "chat.jinja").write_text(settings["chat_template"], "utf-8")
        values["--chat-template-file"] = folder / "chat.jinja"
    switches = ["--jinja", "--kv-unified", "--no-warmup", "--no-webui"]
    # The user's own LLAMA_ variables could open the server up. Other users can read arguments, so the key is
    # not one. CORS is set in the same way, because builds without that setting would refuse its flag.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}
    environment |= {"LLAMA_API_KEY": settings["key"], "LLAMA_ARG_CORS_ORIGINS": _NO_ORIGIN}
    return subprocess.Popen(
        [settings["program"], *switches, *(str(word) for pair in values.items() for word in pair)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment,
    )


def _leave_with_parent(folder: str, native: subprocess.Popen[bytes] | None) -> None:
    sys.stdin.read()
    if native:
        native.kill()
        native.wait()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    # Whatever llama.cpp prints goes to the log, and the pipe carries the address alone.
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    native = _start_native(settings) if settings["program"] else None
    watcher = threading.Thread(target=_leave_with_parent, args=(settings["folder"], native), daemon=True)
    watcher.start()
    if native is None:
        server = _start_wheel(settings)
        print(server.listening_address, file=answer, flush=True)
        watcher.join()
        return
    assert native.stdout
    for line in native.stdout:
        os.write(2, line)
        if not answer.closed and (listening := _LISTENING.search(line)):
            print(listening[1].decode(), file=answer)
            answer.close()
    native.wait()
    os._exit(1)


if __name__ == "__main__":
    main()
