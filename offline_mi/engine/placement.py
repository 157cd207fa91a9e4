"""Where a model's layers go, and whether it fits at all."""

from dataclasses import dataclass
from pathlib import Path

from ..vocabulary.errors import MemoryShortError
from . import devices, native
from .catalogue import chat_models

_GB = 1e9
# Estimates. The cache of a model of 3B to 14B parameters takes 70 to 160 KB a token.
_CACHE_BYTES_PER_TOKEN = 80_000
_WORKING_BYTES = 200_000_000
_GPU_HEADROOM_BYTES = 700_000_000


@dataclass(frozen=True)
class Placement:
    # Negative means all of them, as in llama.cpp.
    gpu_layers: int
    device: str


def place(path: Path, cache_tokens: int) -> Placement:
    """As many layers on the GPUs as fit. A model that fits nowhere is refused, or the system would kill the program."""
    native.start()
    needed, gpus = path.stat().st_size + cache_tokens * _CACHE_BYTES_PER_TOKEN, devices.gpus()
    share = min(sum(max(gpu.free_bytes - _GPU_HEADROOM_BYTES, 0) for gpu in gpus) / needed, 1)
    _check_memory(path, needed * (1 - share) + _WORKING_BYTES)
    names, cpu = ", ".join(gpu.name for gpu in gpus), f"CPU, {devices.thread_count()} threads"
    if share == 1:
        return Placement(-1, names)
    if not gpus:
        return Placement(0, cpu)
    layers = native.layer_count(path)
    offloaded = int(share * layers)
    return Placement(offloaded, f"{cpu}, with {offloaded} of {layers} layers on {names}")


def _check_memory(path: Path, needed: float) -> None:
    if needed <= (free := devices.free_memory()):
        return
    smaller = [m for m in chat_models() if m.tested and m.memory_gb * _GB <= free and m.path != path]
    instead = f", or pass --model {max(smaller, key=lambda m: m.memory_gb).name}, which would fit" if smaller else ""
    raise MemoryShortError(
        f"{path.name} needs about {needed / _GB:.1f} GB of memory, and {free / _GB:.1f} GB is free. "
        f"Close other programs{instead}."
    )
