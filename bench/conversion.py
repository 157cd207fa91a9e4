"""Compare our conversion with llama.cpp's own, tensor by tensor: python -m bench.conversion MODEL SOURCE THEIRS.gguf

SOURCE is the safetensors folder. THEIRS comes from `convert_hf_to_gguf.py SOURCE --outtype bf16`, which needs torch.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import gguf
import numpy as np

from offline_mi.engine.catalogue import listed
from offline_mi.engine.convert import convert

# docs/speed.md says why these change no token.
_INERT = {"tokenizer.ggml.add_bos_token", "tokenizer.ggml.clean_spaces", "smollm3.attention.rope_pattern"}


def differences(model: str, source: Path, theirs: Path) -> list[str]:
    conversion = listed(model).conversion
    assert conversion, f"{model} is not converted"
    with tempfile.TemporaryDirectory() as folder:
        convert(source, Path(folder) / "ours.gguf", conversion, lambda _: None)
        files = gguf.GGUFReader(Path(folder) / "ours.gguf"), gguf.GGUFReader(theirs)
        tensors = [{tensor.name: tensor.data for tensor in file.tensors} for file in files]
        fields = [
            {k: f.contents() for k, f in file.fields.items() if not k.startswith(("general", "GGUF"))} for file in files
        ]
        print(f"Compared {len(tensors[1])} tensors and {len(fields[1])} settings.")
        return [
            *(
                name
                for name in tensors[0] | tensors[1]
                if not np.array_equal(tensors[0].get(name, []), tensors[1].get(name, []))
            ),
            *(name for name in fields[0] | fields[1] if fields[0].get(name) != fields[1].get(name)),
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("source", type=Path)
    parser.add_argument("theirs", type=Path)
    found = differences(**vars(parser.parse_args()))
    print(f"Different: {', '.join(found)}" if found else "Identical.")
    sys.exit(bool(set(found) - _INERT))
