"""From a BERT or RoBERTa model to a GGUF file, without torch."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from safetensors.numpy import load_file


def convert_encoder(source: Path, target: Path) -> None:
    config, tokenizer = (json.loads((source / f"{name}.json").read_bytes()) for name in ("config", "tokenizer"))
    write_encoder(target, config, tokenizer, load_file(source / "model.safetensors"))


def tensor_name(key: str, layers: int) -> str | None:
    """llama.cpp's name for one of the weights of a transformers model."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, layers)
    return names.get_name(key.removeprefix("roberta."), try_suffixes=(".weight", ".bias"))


def write_encoder(
    target: Path, config: Mapping[str, Any], tokenizer: Mapping[str, Any], tensors: Mapping[str, np.ndarray]
) -> None:
    # RoBERTa's positions start after its padding token's.
    skipped = config["pad_token_id"] + 1 if config["model_type"] == "roberta" else 0
    writer = gguf.GGUFWriter(target, "bert")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"] - skipped)
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_token_type_count(config["type_vocab_size"])
    if "id2label" in config:
        writer.add_classifier_output_labels(list(config["id2label"].values()))
    _add_tokenizer(writer, tokenizer)
    for key, tensor in tensors.items():
        if not key.startswith("pooler") and not key.endswith("position_ids"):
            kept = tensor[skipped:] if "position_embeddings" in key else tensor
            writer.add_tensor(str(tensor_name(key, config["num_hidden_layers"])), kept)
    finish(writer)


def finish(writer: gguf.GGUFWriter) -> None:
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _add_tokenizer(writer: gguf.GGUFWriter, tokenizer: Mapping[str, Any]) -> None:
    model, special = tokenizer["model"], {added["content"] for added in tokenizer["added_tokens"]}
    tokens = sorted(model["vocab"], key=model["vocab"].get)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    if "merges" in model:
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre("roberta-bpe")
        writer.add_token_list(tokens)
        writer.add_token_merges(model["merges"])
    else:
        writer.add_tokenizer_model("bert")
        # llama.cpp marks the tokens that start a word, where BERT marks those that don't.
        writer.add_token_list([t if t in special else t[2:] if t.startswith("##") else f"\u2581{t}" for t in tokens])
