"""Write a tuned checkpoint as the reader's files: python -m training.export RUN FOLDER"""

import argparse
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch

from offline_mi.engine.convert import quantize
from offline_mi.readers import heads

from .tune import Network, tokenizer


def _write_encoder(encoder: Any, path: Path) -> None:
    config, writer = encoder.config, gguf.GGUFWriter(path, "bert")
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_layer_norm_eps(config.layer_norm_eps)
    writer.add_causal_attention(False)
    writer.add_token_type_count(config.type_vocab_size)
    vocabulary, special = tokenizer().get_vocab(), tokenizer().all_special_tokens
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("bert")
    # llama.cpp marks the tokens that start a word, where BERT marks those that don't.
    writer.add_token_list([t if t in special else t[2:] if t.startswith("##") else f"\u2581{t}" for t in tokens])
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config.num_hidden_layers)
    for key, tensor in encoder.state_dict().items():
        if not key.startswith("pooler"):
            writer.add_tensor(str(names.get_name(key, try_suffixes=(".weight", ".bias"))), tensor.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def export(run: Path, folder: Path) -> None:
    network = Network()
    network.load_state_dict(torch.load(run / "checkpoint.pt")["network"])
    folder.mkdir(parents=True, exist_ok=True)
    _write_encoder(network.encoder, run / "encoder-f32.gguf")
    quantize(run / "encoder-f32.gguf", folder / "encoder.gguf", "Q8_0", embedding="Q5_0")
    state = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    np.savez_compressed(
        folder / "heads.npz",
        heads=state["heads.weight"],
        bias=state["heads.bias"],
        meaning=state["meaning"],
        scale=np.ones(heads.WIDTH),
        shift=np.zeros(heads.WIDTH),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("folder", type=Path)
    export(**vars(parser.parse_args()))
