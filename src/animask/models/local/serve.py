"""The child process that runs llama.cpp.

It reads one line of settings, answers with its address, and lives until its input closes, which also
happens when the parent is killed. It imports nothing of animask, so that it starts at once.
"""

import json
import os
import shutil
import sys
import threading
from typing import Any


def _start(settings: dict[str, Any]) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = settings["model"]
    params.chat_template = settings["chat_template"]
    params.n_ctx = settings["context"]
    params.fit_params_min_ctx = settings["context"]
    params.warmup = False
    params.verbosity = 1
    if settings["threads"]:
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = settings["threads"]

    # One slot, so that attention covers one prompt alone. `Prefixes` keeps the others.
    params.n_parallel = 1
    params.cache_ram_mib = 0
    params.cache_idle_slots = False
    params.slot_save_path = settings["folder"] + os.sep

    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [settings["key"]]
    params.cors_origins = "http://animask.invalid"
    params.cors_credentials = False
    params.ui = False
    params.n_threads_http = 2
    params.timeout_read = params.timeout_write = 86_400
    return xllamacpp.Server(params)


def _leave_with_parent(folder: str) -> None:
    sys.stdin.read()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    # Whatever llama.cpp prints goes to the log, and the pipe carries the address alone.
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    watcher = threading.Thread(target=_leave_with_parent, args=(settings["folder"],), daemon=True)
    watcher.start()
    server = _start(settings)
    print(server.listening_address, file=answer, flush=True)
    watcher.join()


if __name__ == "__main__":
    main()
