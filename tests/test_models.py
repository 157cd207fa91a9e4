"""The catalogue, pulling and converting."""

import errno
import hashlib
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import gguf
import huggingface_hub
import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

from offline_mi.engine.catalogue import CatalogueModel, Conversion, catalogue
from offline_mi.engine.convert import convert
from offline_mi.engine.model_files import verify
from offline_mi.engine.pull import pull
from offline_mi.vocabulary.errors import ModelError, StorageError

CONTENT = b"GGUF and so on"


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setenv("OFFLINE_MI_MODELS", str(tmp_path / "modèles"))
    file = {"name": "toy.gguf", "bytes": len(CONTENT), "sha256": hashlib.sha256(CONTENT).hexdigest()}
    return CatalogueModel(
        name="toy", repository="a/b", licence="MIT", tested=False, size_gb=1, memory_gb=1, files=[file]
    )


@pytest.fixture
def serve(monkeypatch):
    def serving(content, then=None):
        def download(repository, name, *, local_dir, **_):
            Path(local_dir).mkdir(parents=True, exist_ok=True)
            (Path(local_dir) / (f"{name}.incomplete" if then else name)).write_bytes(content)
            if then:
                raise then

        monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)

    return serving


def leftovers(model):
    return [path.name for path in model.path.parent.rglob("*") if path.suffix != ".lock"]


def test_a_pull_states_its_size_and_can_be_verified(model, serve, capsys):
    serve(CONTENT)
    assert pull(model).read_bytes() == CONTENT
    assert "GB" in capsys.readouterr().err
    assert sorted(leftovers(model)) == ["toy.gguf", "toy.gguf.sha256"]
    verify(model)
    model.path.write_bytes(b"GGUF but changed")
    with pytest.raises(ModelError, match="checksum"):
        verify(model)


@pytest.mark.parametrize(
    ("fault", "error", "message"),
    [
        (None, ModelError, "checksum"),
        (KeyboardInterrupt(), KeyboardInterrupt, None),
        (RuntimeError("no route"), ModelError, "check the network"),
        (OSError(errno.ENOSPC, "No space left on device"), StorageError, "No space left"),
    ],
)
def test_a_failed_pull_leaves_no_half_file(model, serve, fault, error, message):
    serve(CONTENT[:5], then=fault)
    with pytest.raises(error, match=message):
        pull(model)
    assert leftovers(model) == []


def test_a_full_disk_is_found_before_downloading(model, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=3))
    with pytest.raises(StorageError, match="too full"):
        pull(model)


def test_every_tested_model_is_pinned():
    tested = [model for model in catalogue().values() if model.tested and model.chats]
    assert [model.name for model in tested] == ["smollm3-3b", "smollm2-1.7b", "smollm2-360m", "smollm2-135m"]
    assert all(len(model.revision) == 40 and all(file.sha256 for file in model.files) for model in tested)


def test_conversion_interleaves_the_halves_of_each_query_head(tmp_path):
    sizes = dict(vocab_size=2, num_hidden_layers=1, max_position_embeddings=8, hidden_size=8, intermediate_size=8)  # noqa: C408
    config = sizes | {"num_attention_heads": 2, "num_key_value_heads": 1, "rope_theta": 1e4, "rms_norm_eps": 1e-5}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "tokenizer.json").write_text(
        json.dumps({"model": {"vocab": {"a": 0}, "merges": ["a a"]}, "added_tokens": []})
    )
    rows = np.repeat(np.arange(8), 8).reshape(8, 8).astype(ml_dtypes.bfloat16)
    save_file({f"model.layers.0.self_attn.{name}_proj.weight": rows for name in "qv"}, tmp_path / "model.safetensors")
    convert(
        tmp_path,
        tmp_path / "out.gguf",
        Conversion(architecture="llama", pre_tokenizer="smollm", quantization="Q8_0"),
        int,
    )
    order = {
        t.name: gguf.dequantize(t.data, t.tensor_type)[:, 0].tolist()
        for t in gguf.GGUFReader(tmp_path / "out.gguf").tensors
    }
    assert order == {"blk.0.attn_q.weight": [0, 2, 1, 3, 4, 6, 5, 7], "blk.0.attn_v.weight": list(range(8))}
