"""Write a tuned checkpoint as a reader's files: python -m training.export RUN FOLDER [--evaluator]"""

import argparse
import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch

from offline_mi.engine.convert import quantize
from offline_mi.engine.convert_encoder import finish, tensor_name, write_encoder
from offline_mi.readers import heads

from .tune import EVALUATOR, READER, Adapted, Network, Recipe, tokenizer


def _write_adapter(encoder: Any, path: Path) -> None:
    writer = gguf.GGUFWriter(path, "bert")
    writer.add_type(gguf.GGUFType.ADAPTER)
    writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
    for key, layer in encoder.named_modules():
        if isinstance(layer, Adapted):
            name = tensor_name(f"{key}.weight", encoder.config.num_hidden_layers)
            writer.add_tensor(f"{name}.lora_a", layer.down.weight.detach().half().numpy())
            writer.add_tensor(f"{name}.lora_b", layer.up.weight.detach().half().numpy())
    finish(writer)


def export(run: Path, folder: Path, recipe: Recipe) -> None:
    network = Network(recipe)
    network.load_state_dict(torch.load(run / "checkpoint.pt")["network"])
    folder.mkdir(parents=True, exist_ok=True)
    if recipe.rank:
        _write_adapter(network.encoder, folder / "adapter.gguf")
    else:
        tensors = {key: tensor.numpy() for key, tensor in network.encoder.state_dict().items()}
        vocabulary = json.loads(tokenizer().backend_tokenizer.to_str())
        write_encoder(run / "encoder-f32.gguf", network.encoder.config.to_dict(), vocabulary, tensors)
        quantize(run / "encoder-f32.gguf", folder / "encoder.gguf", "Q8_0", embedding="Q5_0")
    state = {name: tensor.float().numpy() for name, tensor in network.state_dict().items()}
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
    parser.add_argument("--evaluator", dest="recipe", action="store_const", const=EVALUATOR, default=READER)
    export(**vars(parser.parse_args()))
