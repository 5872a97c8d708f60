"""llama.cpp's server in a child process, on loopback and behind a key that only this process knows.

A child can be stopped in the middle of a long prompt, keeps its log off the terminal, and cannot take a
study down with it.
"""

import asyncio
import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import weakref
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import httpx2

from animask.errors import InputError, Stopped
from animask.models.local.prefixes import SLOTS
from animask.models.local.threads import chosen_threads, core_quota

_PATIENCE = 600
"""Seconds for a native build to load the model, which may be large and on a slow disk."""
_STRANGER = "http://stranger.invalid"


class Server:
    def __init__(self, model: Path, context: int, chat_template: str, program: Path | None = None) -> None:
        """`program` is a native llama-server, to run in place of the wheel's."""
        self._model, self._context, self._program = model, context, program
        self.runtime = f"xllamacpp {version('xllamacpp')}"
        """Which build answers, since builds round differently."""
        self._words: dict[str, tuple[int, ...]] = {}
        threads = chosen_threads() or core_quota()
        scratch = tempfile.TemporaryDirectory(prefix="animask-", ignore_cleanup_errors=True)
        self.folder = Path(scratch.name)
        """Private to this user, and removed with the server."""
        key = secrets.token_urlsafe()
        with (self.folder / "log").open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("serve.py"))],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                # Ctrl-C is the parent's to handle.
                process_group=0,
            )
        self._stop = weakref.finalize(self, _stop, self._process, scratch, bool(program))
        self._settings = {
            "model": str(model),
            "program": str(program or ""),
            "context": context,
            "slots": SLOTS,
            "chat_template": chat_template,
            "threads": threads,
            "folder": str(self.folder),
            "key": key,
        }
        self._http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {key}"},
            timeout=None,
            # No proxy may see the story, and plain HTTP on loopback needs no certificates loaded.
            trust_env=False,
            verify=False,
            # The server drops idle connections, and a new one costs nothing beside a token.
            limits=httpx2.Limits(max_keepalive_connections=0),
        )

    async def start(self) -> None:
        try:
            async with asyncio.timeout(_PATIENCE if self._program else None):
                address = await asyncio.to_thread(self._handshake)
                if not address:
                    raise self._failure_to_start()
                self._http.base_url = httpx2.URL(address)
                if self._program:
                    await self._examine()
        except TimeoutError:
            raise Stopped(f"It was not ready within {_PATIENCE} seconds.") from None

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    async def post(self, path: str, **body: object) -> dict[str, Any]:
        try:
            # Half of a surrogate pair, which a reply may hold, is not UTF-8.
            content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
            response = await self._http.post(path, content=content)
        except httpx2.HTTPError as error:
            raise Stopped(
                "The embedded model stopped answering, perhaps for lack of memory. "
                f"Run the same command again to go on. {self._last_words()}".strip()
            ) from error
        text = response.content.decode(errors="replace")
        if response.status_code != 200:
            raise Stopped(f"The embedded model could not answer: {text[:400]}")
        return dict(json.loads(text))

    async def tokens(self, text: str) -> tuple[int, ...]:
        """Of a short text that is asked for again and again."""
        if text not in self._words:
            answer = await self.post("/tokenize", content=text, parse_special=False)
            self._words[text] = tuple(answer["tokens"])
        return self._words[text]

    async def aclose(self) -> None:
        self._stop()
        await self._http.aclose()

    async def _examine(self) -> None:
        """Raise unless a native build is as closed as the wheel, and does all that the engine asks of it."""
        try:
            while (answer := await self._http.get("/props")).status_code == 503:  # noqa: ASYNC110 (loading)
                await asyncio.sleep(0.1)
            facts = answer.json()
            keyless = await self._http.post(
                "/completion", json={}, headers={"Authorization": "Bearer none", "Origin": _STRANGER}
            )
            if keyless.status_code != 401:
                raise Stopped("It answers without the key.")
            if keyless.headers.get("access-control-allow-origin") in ("*", _STRANGER):
                raise Stopped("It lets any web page call it. Install a newer build.")
            if facts["total_slots"] < SLOTS or facts["default_generation_settings"]["n_ctx"] < self._context:
                raise Stopped(f"It does not give each of {SLOTS} slots the whole context.")
            await self.post("/apply-template", messages=[{"role": "user", "content": "a"}])
            plain = (await self.tokens("a"))[0]
            tried = await self.post(
                "/completion", prompt=[plain], id_slot=0, n_predict=1, n_probs=1, logit_bias=[[plain, 1000]]
            )
            _ = tried["completion_probabilities"][0]["top_logprobs"][0]["logprob"], tried["stop_type"]
            await self.post("/slots/0?action=erase")
            self.runtime = f"llama-server {facts['build_info']}"
        except httpx2.HTTPError as error:
            raise self._failure_to_start() from error
        except (LookupError, TypeError, ValueError) as error:
            raise Stopped(f"Its answers lack what is needed ({error}). Install a newer build.") from error

    def _handshake(self) -> str:
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(json.dumps(self._settings).encode() + b"\n")
            self._process.stdin.flush()
            return str(self._process.stdout.readline().decode().strip())
        except (OSError, ValueError):  # The child has gone, or was stopped meanwhile.
            return ""

    def _failure_to_start(self) -> InputError | Stopped:
        words = self._last_words()
        if self._program:
            return Stopped(f"It did not start. {words}".strip())
        if "libgomp" in words:
            return InputError(
                "The embedded model needs the system library libgomp. Install it (Debian and Ubuntu: "
                "apt install libgomp1; Fedora: dnf install libgomp), or name a hosted model."
            )
        if "alloc" in words or not words:
            return Stopped(
                f"{self._model} did not load, perhaps for lack of memory. Free some, lower the model's "
                f"`context` in study.toml, or name a smaller model. {words}".strip()
            )
        return InputError(f"{self._model} did not load. Replace the file, or name another model. {words}")

    def _last_words(self) -> str:
        try:
            lines = (self.folder / "log").read_text("utf-8", errors="replace").splitlines()
        except OSError:
            return ""
        # Indented lines are the frames of a traceback.
        return " ".join([line for line in lines if line[:1].strip()][-6:])[-700:]


def _stop(process: subprocess.Popen[bytes], scratch: tempfile.TemporaryDirectory[str], native: bool) -> None:
    if native and process.stdin:
        # The child stops the native build, and waits for it, when its input closes.
        with suppress(OSError, subprocess.TimeoutExpired):
            process.stdin.close()
            process.wait(5)
        if process.returncode != 0 and sys.platform != "win32":
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
    for pipe in (process.stdin, process.stdout):
        with suppress(OSError):
            if pipe:
                pipe.close()
    scratch.cleanup()
