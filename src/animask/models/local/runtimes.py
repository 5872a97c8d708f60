"""Which runtime runs a model: the one that its file needs, or the user's, or the quickest on this machine.

OpenVINO is chosen only for processors with VNNI, since without it OpenVINO is no faster than llama.cpp.
"""

import os
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from animask.core.errors import InputError
from animask.models.local.llama_cpp.runtime import LlamaCpp
from animask.models.local.openvino.runtime import OpenVino
from animask.models.local.runtime import Runtime
from animask.models.local.source import Repository

SETTING = "ANIMASK_RUNTIME"
LLAMA_CPP: Runtime = LlamaCpp()
OPENVINO: Runtime = OpenVino()
RUNTIMES = {runtime.name: runtime for runtime in (OPENVINO, LLAMA_CPP)}

_BY_PACKAGE = {"llama-server": LLAMA_CPP} | {runtime.package: runtime for runtime in RUNTIMES.values()}
"""Journals of animask 0.1 may name a native `llama-server`."""
_FINDS_A_GPU = """
import sys, xllamacpp
sys.exit(10 if any("GPU" in device["type"].name for device in xllamacpp.get_device_info()) else 0)
"""


def runtime_for(source: Path | Repository) -> Runtime:
    named = named_runtime()
    if isinstance(source, Path) or source.is_gguf:
        return LLAMA_CPP
    return named or (OPENVINO if is_installed(OPENVINO) and _has_vnni() and not _has_gpu() else LLAMA_CPP)


def named_runtime() -> Runtime | None:
    """What the user set in ANIMASK_RUNTIME."""
    name = os.environ.get(SETTING, "").strip().lower()
    if name in ("", "auto"):
        return None
    if name not in RUNTIMES:
        raise InputError(f"{SETTING} is {name!r}. Set it to {' or '.join(RUNTIMES)}, or unset it.")
    if not is_installed(runtime := RUNTIMES[name]):
        raise InputError(
            f"{SETTING} is {name}, which needs the package {runtime.package}. Install it, or unset it."
        )
    return runtime


def is_installed(runtime: Runtime) -> bool:
    return find_spec(runtime.package.replace("-", "_")) is not None


def fingerprint(runtime: Runtime) -> str:
    return f"{runtime.package} {version(runtime.package)}"


def described(fingerprint: str) -> str:
    """A reply's fingerprint as results give it, such as `openvino (openvino-genai 2026.4.1.0)`."""
    runtime = _behind(fingerprint)
    return f"{runtime.name} ({fingerprint})" if runtime else ""


def begun_on(name: str, servers: Iterable[tuple[str, str]]) -> Runtime | None:
    """The runtime on which this `local:` model has answered, by a journal's `servers()`."""
    own = (_behind(mark) for served, mark in sorted(servers) if served == name.removeprefix("local:"))
    return next(filter(None, own), None)


def _behind(fingerprint: str) -> Runtime | None:
    return _BY_PACKAGE.get(fingerprint.partition(" ")[0])


@cache
def _has_vnni() -> bool:
    """Whether the processor has x86's int8 instructions. Without them, OpenVINO is no faster."""
    from archspec.cpu.detect import detected_info

    return not {"avx_vnni", "avx512_vnni"}.isdisjoint(detected_info().features)


@cache
def _has_gpu() -> bool:
    """Whether llama.cpp was built for a GPU and finds one. Asking starts its driver, so a child does it."""
    return subprocess.run([sys.executable, "-P", "-c", _FINDS_A_GPU], capture_output=True).returncode == 10
