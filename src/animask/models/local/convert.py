"""Safetensors of the llama and smollm3 architectures to GGUF, with numpy alone."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from animask.errors import InputError

INDEX = "model.safetensors.index.json"
SINGLE = "model.safetensors"
SMALL_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja", INDEX)

_ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
_STORED = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_TINY = 1_000_000_000
"""Models with fewer parameters lose too much at four bits, and are quick enough at eight."""
_BLOCK = 1 << 18
"""Values quantised at a time: few enough to stay in the processor's cache."""
_USE_GGUF = "Name a repository or a file that holds the model as GGUF instead."

_Type = gguf.GGMLQuantizationType
_Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class _Tensor:
    name: str
    file: Path
    offset: int
    dtype: str
    shape: tuple[int, ...]

    def stored(self) -> NDArray[Any]:
        return np.asarray(np.memmap(self.file, _STORED[self.dtype], "r", self.offset, self.shape))


def check_convertible(folder: Path) -> None:
    """Refuse a model from its small files, before its weights are downloaded."""
    config = _read(folder / "config.json")
    if config.get("model_type") not in _ARCHITECTURES:
        raise InputError(
            f"Only llama and smollm3 weights can be converted, not {config.get('model_type')}. {_USE_GGUF}"
        )
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    if rope.get("rope_type", rope.get("type", "default")) != "default" or config.get("quantization_config"):
        raise InputError(f"Weights with scaled positions or quantisation cannot be converted. {_USE_GGUF}")
    _pre_tokenizer(_read(folder / "tokenizer.json"))
    _chat_template(folder)


def shard_names(folder: Path) -> list[str]:
    """The weight files by the index: whatever lies in the folder may be half of a download."""
    if not (folder / INDEX).exists():
        return [SINGLE]
    return sorted(set(_read(folder / INDEX)["weight_map"].values()))


def convert(folder: Path, target: Path, progress: Callable[[int, int], None]) -> None:
    """Write the model in `folder` to `target`. `progress` gets values done and in all, and may raise."""
    check_convertible(folder)
    config = _read(folder / "config.json")
    tensors = [tensor for name in shard_names(folder) for tensor in _tensors(folder / name)]
    if config.get("tie_word_embeddings"):
        tensors = [tensor for tensor in tensors if tensor.name != "lm_head.weight"]
    total = sum(math.prod(tensor.shape) for tensor in tensors)
    tiny = total < _TINY
    names = gguf.get_tensor_name_map(_ARCHITECTURES[config["model_type"]], config["num_hidden_layers"])

    writer = gguf.GGUFWriter(target, config["model_type"])
    try:
        writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0 if tiny else gguf.LlamaFileType.MOSTLY_Q4_0)
        _describe_network(writer, config)
        _describe_tokenizer(writer, folder, config)
        for tensor in tensors:
            name = names.get_name(tensor.name, try_suffixes=(".weight", ".bias"))
            if name is None:
                raise InputError(f"The tensor {tensor.name} has no place in this architecture. {_USE_GGUF}")
            kind = _kind(tensor, tiny)
            size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kind))
            writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        done = 0
        for tensor in tensors:
            blocks = []
            for values in _blocks(tensor, config):
                blocks.append(gguf.quantize(values, _kind(tensor, tiny)))
                done += values.size
                progress(done, total)
            writer.write_tensor_data(np.concatenate(blocks))
    finally:
        writer.close()


def _read(path: Path) -> _Json:
    try:
        return dict(json.loads(path.read_text("utf-8")))
    except (FileNotFoundError, ValueError, TypeError) as error:
        raise InputError(f"The model has no readable {path.name}. {_USE_GGUF}") from error


def _tensors(file: Path) -> Iterator[_Tensor]:
    damaged = InputError(f"{file} is missing or damaged. Delete it, and it will be downloaded again.")
    try:
        size = file.stat().st_size
        with file.open("rb") as stream:
            length = int.from_bytes(stream.read(8), "little")
            header = json.loads(stream.read(min(length, size, 100_000_000)))
    except (FileNotFoundError, ValueError) as error:
        raise damaged from error
    for name, entry in header.items():
        if name == "__metadata__" or name.endswith("rotary_emb.inv_freq"):
            continue
        if entry["dtype"] not in _STORED:
            raise InputError(f"Weights stored as {entry['dtype']} cannot be converted. {_USE_GGUF}")
        start, end = entry["data_offsets"]
        if 8 + length + end > size:
            raise damaged
        yield _Tensor(name, file, 8 + length + start, entry["dtype"], tuple(entry["shape"]))


def _kind(tensor: _Tensor, tiny: bool) -> _Type:
    if len(tensor.shape) == 1:
        return _Type.F32
    if tensor.shape[-1] % 32:
        return _Type.F16
    # The vocabulary's matrices give the probabilities that labels are read from.
    vocabulary = tensor.name in ("model.embed_tokens.weight", "lm_head.weight")
    return _Type.Q8_0 if tiny or vocabulary else _Type.Q4_0


def _blocks(tensor: _Tensor, config: _Json) -> Iterator[NDArray[np.float32]]:
    stored = tensor.stored()
    if ".q_proj." in tensor.name:
        stored = _interleave(stored, config["num_attention_heads"])
    elif ".k_proj." in tensor.name:
        stored = _interleave(stored, _key_heads(config))
    rows = max(1, _BLOCK // math.prod(tensor.shape[1:]))
    for start in range(0, len(stored), rows):
        block = stored[start : start + rows]
        if tensor.dtype == "BF16":
            yield (block.astype(np.uint32) << 16).view(np.float32)
        else:
            yield block.astype(np.float32)


def _interleave(rows: NDArray[Any], heads: int) -> NDArray[Any]:
    """Transformers rotates the two halves of a head against each other; llama.cpp rotates neighbours."""
    return rows.reshape(heads, 2, -1, *rows.shape[1:]).swapaxes(1, 2).reshape(rows.shape)


def _key_heads(config: _Json) -> int:
    return int(config.get("num_key_value_heads") or config["num_attention_heads"])


def _describe_network(writer: gguf.GGUFWriter, config: _Json) -> None:
    head = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(_key_heads(config))
    writer.add_key_length(head)
    writer.add_value_length(head)
    writer.add_rope_dimension_count(head)
    writer.add_rope_freq_base((config.get("rope_parameters") or config).get("rope_theta", 10_000.0))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _pre_tokenizer(tokenizer: _Json) -> str:
    """llama.cpp's name for the way that text is split before merging."""
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    kinds = [step["type"] for step in steps]
    if tokenizer["model"].get("type") == "BPE":
        if kinds == ["Digits", "ByteLevel"]:
            return "smollm"
        if kinds == ["Split", "ByteLevel"] and r"\p{N}{1,3}| ?[^\s" in steps[0]["pattern"].get("Regex", ""):
            return "llama-bpe" if _opens_with_token(tokenizer) else "smaug-bpe"
    raise InputError(f"This model's tokenizer cannot be converted. {_USE_GGUF}")


def _opens_with_token(tokenizer: _Json) -> bool:
    last = tokenizer.get("post_processor") or {}
    return any("SpecialToken" in step.get("single", [{}])[0] for step in last.get("processors", [last]))


def _chat_template(folder: Path) -> str:
    file = folder / "chat_template.jinja"
    settings = _read(folder / "tokenizer_config.json")
    template = file.read_text("utf-8") if file.exists() else settings.get("chat_template")
    if not isinstance(template, str):
        raise InputError("This model has no chat template. Name its instruction-tuned version instead.")
    return template


def _describe_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: _Json) -> None:
    tokenizer = _read(folder / "tokenizer.json")
    tokens = [f"[PAD{number}]" for number in range(config["vocab_size"])]
    kinds = [gguf.TokenType.UNUSED] * len(tokens)
    for text, number in tokenizer["model"]["vocab"].items():
        tokens[number], kinds[number] = text, gguf.TokenType.NORMAL
    for added in tokenizer.get("added_tokens", []):
        tokens[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_pre_tokenizer(tokenizer))
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_add_bos_token(_opens_with_token(tokenizer))
    if config.get("bos_token_id") is not None:
        writer.add_bos_token_id(config["bos_token_id"])
    # The tokenizer names the token that ends a chat turn; the config may list several, or the wrong one.
    end = _read(folder / "tokenizer_config.json").get("eos_token")
    end = end["content"] if isinstance(end, dict) else end
    if end not in tokens:
        raise InputError(f"This model's tokenizer names no token that ends a reply. {_USE_GGUF}")
    writer.add_eos_token_id(tokens.index(end))
    writer.add_chat_template(_chat_template(folder))
