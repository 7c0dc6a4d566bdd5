"""Downloads a Llama-architecture model from Hugging Face and writes it as an f16 GGUF file.

Usage: convert.py REPOSITORY FILE
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import deserialize

Json = dict[str, Any]


def fetch(repository: str, name: str) -> bytes:
    return Path(hf_hub_download(repository, name)).read_bytes()


def add_settings(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def add_tokenizer(writer: gguf.GGUFWriter, tokenizer: Json) -> None:
    vocabulary: dict[str, int] = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_add_bos_token(False)


def widen(tensor: Json) -> NDArray[np.float32]:
    """numpy has no bfloat16, which is the upper half of a float32."""
    if tensor["dtype"] != "BF16":
        sys.exit(f"convert.py reads BF16 weights, not {tensor['dtype']}")
    halves = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32)
    return np.left_shift(halves, np.uint32(16)).view(np.float32).reshape(tensor["shape"])


def interleave(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Hugging Face rotates each half of a head against the other, and llama.cpp neighbors."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_weights(writer: gguf.GGUFWriter, config: Json, safetensors: bytes) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = deserialize(safetensors)  # type: ignore[no-untyped-call]
    for name, tensor in sorted(tensors, key=lambda item: item[0]):
        weights = widen(tensor)
        if name.endswith("q_proj.weight"):
            weights = interleave(weights, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            weights = interleave(weights, config["num_key_value_heads"])
        known = names.get_name(name, try_suffixes=(".weight",))
        if known is None:
            sys.exit(f"llama.cpp has no tensor for {name}")
        writer.add_tensor(known, weights.astype(np.float16) if weights.ndim > 1 else weights)


def main(repository: str, path: str) -> None:
    config = json.loads(fetch(repository, "config.json"))
    writer = gguf.GGUFWriter(path, "llama")
    add_settings(writer, config)
    add_tokenizer(writer, json.loads(fetch(repository, "tokenizer.json")))
    add_weights(writer, config, fetch(repository, "model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
