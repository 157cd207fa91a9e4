"""From a Llama-family safetensors folder to a quantized GGUF file, without torch."""

import ctypes
import json
import math
import os
from collections.abc import Callable
from contextlib import chdir, nullcontext
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16, which safetensors needs)
import numpy as np
from safetensors import safe_open

from ..vocabulary.errors import ModelError
from . import native
from .catalogue import Conversion
from .compute import interruptibly
from .devices import thread_count


def convert(source: Path, target: Path, conversion: Conversion, advance: Callable[[int], None]) -> None:
    """Write an unquantized GGUF, holding one tensor in memory at a time."""
    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, conversion.architecture)
    _add_shape(writer, config)
    _add_tokenizer(writer, source, config["vocab_size"], conversion.pre_tokenizer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = []
    for shard in sorted(source.glob("*.safetensors")):
        with safe_open(shard, "numpy") as file:
            tensors += [(shard, key, file.get_slice(key).get_shape()) for key in sorted(file.keys())]
    for _, key, shape in tensors:
        kind, width = (gguf.GGMLQuantizationType.F32, 4) if len(shape) == 1 else (gguf.GGMLQuantizationType.BF16, 2)
        name = str(names.get_name(key, try_suffixes=(".weight",)))
        writer.add_tensor_info(name, shape, np.dtype(np.float32), math.prod(shape) * width, raw_dtype=kind)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for shard, key, _ in tensors:
            # Opened anew each time, so that the pages of the mapped shard don't pile up in memory.
            with safe_open(shard, "numpy") as file:
                tensor = file.get_tensor(key)
            writer.write_tensor_data(_as_llama_wants(key, tensor, config))
            advance(tensor.nbytes)
    finally:
        writer.close()


def quantize(source: Path, target: Path, quantization: str, embedding: str | None = None) -> None:
    native.start()
    parameters = llama_cpp.llama_model_quantize_default_params()
    parameters.ftype = gguf.LlamaFileType[f"MOSTLY_{quantization}"]
    parameters.nthread = thread_count()
    if embedding:
        parameters.token_embedding_type = gguf.GGMLQuantizationType[embedding]
    # On Windows the quantizer can't open a path with an accent in it, so it is given a bare name.
    paths = os.fsencode(source.absolute()), os.fsencode(target.name if os.name == "nt" else target)
    with chdir(target.parent) if os.name == "nt" else nullcontext():
        failed = interruptibly(llama_cpp.llama_model_quantize, *paths, ctypes.pointer(parameters))
    if failed:
        raise ModelError(f"Quantizing failed: {native.last_error()}. Check the free space in {target.parent}.")


def _as_llama_wants(key: str, tensor: np.ndarray, config: dict[str, Any]) -> np.ndarray:
    if tensor.ndim == 1:
        return tensor.astype(np.float32)
    for suffix, count in (("q_proj.weight", "num_attention_heads"), ("k_proj.weight", "num_key_value_heads")):
        if key.endswith(suffix):
            # llama.cpp rotates neighbouring rows of a head, where transformers pairs its two halves.
            tensor = tensor.reshape(config[count], 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
    return tensor.view(np.uint16)


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_BF16)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path, size: int, pre_tokenizer: str) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    tokens = [f"[PAD{index}]" for index in range(size)]
    kinds = [gguf.TokenType.UNUSED] * size
    for text, index in tokenizer["model"]["vocab"].items():
        tokens[index], kinds[index] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        is_control = added["special"] or added["content"].startswith("<|")
        tokens[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if is_control else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    special = gguf.SpecialVocab(source, load_merges=True)
    special.add_special_token.setdefault("bos", False)
    special.add_to_gguf(writer, quiet=True)
