import gguf
import numpy as np
import pytest

from animask.errors import InputError
from animask.models.local import convert


def tensors_of(file):
    return {tensor.name: tensor for tensor in gguf.GGUFReader(file).tensors}


def values(tensor):
    return gguf.dequantize(tensor.data, tensor.tensor_type)


def test_weights_keep_their_values_and_only_queries_and_keys_are_reordered(tiny, weights):
    tensors = tensors_of(tiny)
    within_a_head = [row + half for row in range(16) for half in (0, 16)]
    orders = {
        "v": list(range(32)),
        "k": within_a_head,
        "q": within_a_head + [row + 32 for row in within_a_head],
    }
    for name, order in orders.items():
        original = weights[f"model.layers.1.self_attn.{name}_proj.weight"]
        np.testing.assert_allclose(values(tensors[f"blk.1.attn_{name}.weight"]), original[order], atol=0.005)
    assert len(tensors) == len(weights)
    assert "output.weight" not in tensors


def test_a_large_model_gets_four_bits_and_its_vocabulary_eight(folder, monkeypatch):
    monkeypatch.setattr(convert, "_TINY", 1)
    convert.convert(folder, folder / "large.gguf", lambda *_: None)
    kinds = {name: tensor.tensor_type.name for name, tensor in tensors_of(folder / "large.gguf").items()}
    names = ("blk.0.ffn_up.weight", "token_embd.weight", "output_norm.weight")
    assert [kinds[name] for name in names] == ["Q4_0", "Q8_0", "F32"]


@pytest.mark.parametrize("kept", [None, 4, 5000])
def test_a_missing_or_half_written_shard_is_never_converted(folder, kept):
    shard = folder / "model-2.safetensors"
    if kept:
        shard.write_bytes(shard.read_bytes()[:kept])
    else:
        shard.unlink()
    with pytest.raises(InputError, match=r"model-2\.safetensors"):
        convert.convert(folder, folder / "out.gguf", lambda *_: None)
