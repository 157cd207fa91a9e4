"""Where a model's layers go, and whether it fits at all."""

import glob
import re
from dataclasses import dataclass
from pathlib import Path

from ..vocabulary.errors import MemoryShortError
from . import devices, native
from .catalogue import chat_models

_GB = 1e9
_WORKING_BYTES = 200_000_000
_GPU_HEADROOM_BYTES = 700_000_000


@dataclass(frozen=True)
class Placement:
    # Negative means all of them, as in llama.cpp.
    gpu_layers: int
    device: str
    memory_bytes: float


def place(path: Path, cache_tokens: int, promised_bytes: float = 0) -> Placement:
    """As many layers on the GPUs as fit. A model that fits nowhere is refused, or the system would kill the program.

    `promised_bytes` are free now, but about to be taken by other models.
    """
    layers, bytes_per_token = _shape(path)
    needed, gpus = _size(path) + cache_tokens * bytes_per_token, devices.gpus()
    share = min(sum(max(gpu.free_bytes - _GPU_HEADROOM_BYTES, 0) for gpu in gpus) / needed, 1)
    memory = needed * (1 - share) + _WORKING_BYTES
    _check_memory(path, memory, max(devices.free_memory() - promised_bytes, 0))
    names, cpu = ", ".join(gpu.name for gpu in gpus), f"CPU, {devices.thread_count()} threads"
    if share == 1:
        return Placement(-1, names, memory)
    offloaded = int(share * layers)
    return Placement(offloaded, f"{cpu}, with {offloaded} of {layers} layers on {names}" if gpus else cpu, memory)


def _size(path: Path) -> int:
    """A large model may be split over files named such as 00001-of-00003."""
    shards = path.parent.glob(re.sub(r"\d{5}(?=-of-\d{5}\.gguf$)", "*", glob.escape(path.name)))
    return sum(shard.stat().st_size for shard in shards)


def _shape(path: Path) -> tuple[int, int]:
    """The layers, and the cache's bytes for each token, from the file's metadata alone."""
    weights = native.Weights(path, vocabulary_only=True)

    def number(key: str) -> int:
        value = weights.metadata(f"{weights.metadata('general.architecture')}.{key}")
        return int(value) if value.isdecimal() else 0

    layers, heads = number("block_count"), number("attention.head_count") or 1
    width = number("attention.key_length") or number("embedding_length") // heads
    # A key and a value, of two bytes each.
    return layers, 4 * layers * width * (number("attention.head_count_kv") or heads)


def _check_memory(path: Path, needed: float, free: float) -> None:
    if needed <= free:
        return
    smaller = [m for m in chat_models() if m.tested and m.memory_gb * _GB <= free and m.path != path]
    instead = f", or pass --model {max(smaller, key=lambda m: m.memory_gb).name}, which would fit" if smaller else ""
    raise MemoryShortError(
        f"{path.name} needs about {needed / _GB:.1f} GB of memory, and {free / _GB:.1f} GB is free. "
        f"Close other programs{instead}."
    )
