"""A tiny llama with random weights, which llama.cpp really runs, and a hub on loopback to serve it."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub import constants

from animask.models.local.convert import INDEX, convert

WIDTH, VOCABULARY = 64, 259
CHATML = (
    "{% for m in messages %}{{ '<|im_start|>' + m.role + '\\n' + m.content + '<|im_end|>\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)


def make_weights():
    random = np.random.default_rng(0)
    shapes = {"model.embed_tokens": (VOCABULARY, WIDTH), "model.norm": (WIDTH,)}
    for layer in range(2):
        parts = {
            "input_layernorm": (WIDTH,),
            "post_attention_layernorm": (WIDTH,),
            **{f"self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qo"},
            **{f"self_attn.{name}_proj": (WIDTH // 2, WIDTH) for name in "kv"},
            **{f"mlp.{name}_proj": (WIDTH, WIDTH) for name in ("gate", "up", "down")},
        }
        shapes |= {f"model.layers.{layer}.{name}": shape for name, shape in parts.items()}
    return {
        f"{name}.weight": (random.normal(0, 0.1, shape) if shape[1:] else np.ones(shape)).astype("<f4")
        for name, shape in shapes.items()
    }


def safetensors(tensors):
    header, data = {}, b""
    for name, values in tensors.items():
        halves = (values.view("<u4") >> 16).astype("<u2").tobytes()
        header[name] = {
            "dtype": "BF16",
            "shape": values.shape,
            "data_offsets": [len(data), len(data + halves)],
        }
        data += halves
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def make_files():
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    letters = [*map(chr, visible), *(chr(256 + number) for number in range(256 - len(visible))), "zq"]
    tensors = list(make_weights().items())
    shards = {"model-1.safetensors": dict(tensors[:9]), "model-2.safetensors": dict(tensors[9:])}
    small = {
        "config.json": {
            "model_type": "llama",
            "hidden_size": WIDTH,
            "intermediate_size": WIDTH,
            "num_hidden_layers": 2,
            "num_attention_heads": 2,
            "num_key_value_heads": 1,
            "max_position_embeddings": 2048,
            "rms_norm_eps": 1e-5,
            "vocab_size": VOCABULARY,
            "tie_word_embeddings": True,
        },
        "tokenizer.json": {
            "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
            "model": {
                "type": "BPE",
                "vocab": {text: at for at, text in enumerate(letters)},
                "merges": ["z q"],
            },
            "added_tokens": [
                {"id": 257, "content": "<|im_start|>", "special": True},
                {"id": 258, "content": "<|im_end|>", "special": True},
            ],
        },
        "tokenizer_config.json": {"eos_token": "<|im_end|>", "chat_template": CHATML},
        INDEX: {"weight_map": {name: shard for shard, held in shards.items() for name in held}},
    }
    return {name: json.dumps(value).encode() for name, value in small.items()} | {
        name: safetensors(held) for name, held in shards.items()
    }


def write_files(folder):
    for name, content in make_files().items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """Threads that wait for each other are very slow on a machine that is busy with other tests."""
    monkeypatch.setenv("ANIMASK_THREADS", "1")


@pytest.fixture(autouse=True)
def no_native_build(monkeypatch):
    monkeypatch.setenv("ANIMASK_LLAMA_SERVER", "off")


@pytest.fixture
def weights():
    return make_weights()


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The GGUF file. Each byte of a prompt is one token."""
    folder = write_files(tmp_path_factory.mktemp("tiny"))
    convert(folder, folder / "tiny.gguf", lambda *_: None)
    return folder / "tiny.gguf"


class Hub(BaseHTTPRequestHandler):
    """Serves `server.files` as the repository test/tiny, which has one revision."""

    REVISION = "a" * 40

    def do_GET(self):
        hub, path = self.server, self.path.split("?")[0]
        listing = "/api/models/test/tiny"
        if path in (listing, f"{listing}/revision/{self.REVISION}"):
            files = [{"rfilename": name, "size": len(content)} for name, content in hub.files.items()]
            return self.answer(
                200, json.dumps({"id": "test/tiny", "sha": self.REVISION, "siblings": files}).encode()
            )
        name = path.removeprefix(f"/test/tiny/resolve/{self.REVISION}/")
        if name not in hub.files:
            return self.answer(404, b"{}")
        if self.command == "GET":
            hub.events.append(f"sent {name}")
            if name in hub.broken:
                return self.answer(200, hub.files[name], cut=True)
        return self.answer(200, hub.files[name])

    do_HEAD = do_GET

    def answer(self, status, body, cut=False):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body) // 2 if cut else len(body)))
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", self.REVISION)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.files, server.events, server.broken = make_files(), [], set()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("ANIMASK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
    )
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    huggingface_hub.close_session()
    yield server
    huggingface_hub.close_session()
    server.shutdown()
    server.server_close()
