"""What this machine has to run a model with: cores, memory and GPUs."""

import ctypes
import math
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

_DISCRETE, _INTEGRATED = 1, 2
_CONTROL_GROUP = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Device:
    name: str
    kind: int
    free_bytes: int


@cache
def thread_count() -> int:
    """Threads beyond the physical cores, or a container's quota, slow llama.cpp many times over."""
    limits = [psutil.cpu_count(logical=False) or 1]
    if (asked := os.environ.get("OFFLINE_MI_THREADS", "")).isdecimal() and int(asked):
        limits.append(int(asked))
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    with suppress(OSError, ValueError):
        quota, period = (_CONTROL_GROUP / "cpu.max").read_text().split()
        limits.append(math.ceil(int(quota) / int(period)))
    return min(limits)


def free_memory() -> int:
    """The bytes that this process can still take before the system refuses or kills it."""
    used = psutil.Process().memory_info()
    limits = [psutil.virtual_memory().available + psutil.swap_memory().free]
    with suppress(OSError, ValueError):
        limits.append(int((_CONTROL_GROUP / "memory.max").read_text()) - used.rss)
    if hasattr(psutil, "RLIMIT_AS") and (cap := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) > 0:
        limits.append(cap - used.vms)
    return max(min(limits), 0)


def devices() -> list[Device]:
    """As ggml sees them. llama-cpp-python has no binding for this."""
    from llama_cpp import _ggml
    from llama_cpp._ctypes_extensions import load_shared_library

    registry, base = _ggml.libggml, load_shared_library("ggml-base", _ggml.libggml_base_path)
    registry.ggml_backend_dev_get.restype = ctypes.c_void_p
    base.ggml_backend_dev_description.restype = ctypes.c_char_p
    found = []
    for index in range(registry.ggml_backend_dev_count()):
        device = ctypes.c_void_p(registry.ggml_backend_dev_get(ctypes.c_size_t(index)))
        free, total = ctypes.c_size_t(), ctypes.c_size_t()
        base.ggml_backend_dev_memory(device, ctypes.byref(free), ctypes.byref(total))
        name = base.ggml_backend_dev_description(device).decode(errors="replace").strip()
        found.append(Device(name, base.ggml_backend_dev_type(device), free.value))
    return found


def gpus() -> list[Device]:
    """llama.cpp uses an integrated GPU only where there is no other."""
    found = devices()
    return [d for d in found if d.kind == _DISCRETE] or [d for d in found if d.kind == _INTEGRATED]
