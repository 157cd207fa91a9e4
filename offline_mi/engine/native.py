"""Starting llama.cpp and loading a GGUF file into it."""

import ctypes
import os
import time
import weakref
from collections import deque
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np

from ..vocabulary.errors import ModelError
from .compute import interruptibly
from .devices import thread_count
from .gguf_file import check_gguf

_ERROR_LEVEL = 4
_BFLOAT16 = 30
_errors: deque[str] = deque(maxlen=3)


def _on_log(level: int, text: bytes, _: object) -> None:
    if level == _ERROR_LEVEL:
        _errors.append(text.decode(errors="replace").strip())


# llama.cpp holds only a pointer to the callback.
_log_callback = llama_cpp.llama_log_callback(_on_log)


@cache
def start() -> None:
    llama_cpp.llama_log_set(_log_callback, ctypes.c_void_p(0))
    llama_cpp.llama_backend_init()


def last_error() -> str:
    """What llama.cpp last complained of."""
    message = _errors[0] if _errors else "llama.cpp gave no reason"
    _errors.clear()
    return message


def cache_type(flash_attention: bool) -> int:
    """With bfloat16 instructions, a cache of that type makes plain attention a third cheaper."""
    has_bfloat = b"AVX512_BF16 = 1" in llama_cpp.llama_print_system_info()
    return _BFLOAT16 if has_bfloat and not flash_attention else llama_cpp.GGML_TYPE_F16


class Clock:
    """The time spent inside llama.cpp's passes, which `bench` compares with the whole."""

    seconds = 0.0


def timed(run: Callable[[Any, Any], int], context: Any, batch: "Batch") -> int:
    start = time.perf_counter()
    try:
        outcome = run(context, batch.native)
        # On a GPU the call returns before the work is done.
        llama_cpp.llama_synchronize(context)
        return outcome
    finally:
        Clock.seconds += time.perf_counter() - start


class Weights:
    """A loaded GGUF file and its tokenizer."""

    def __init__(self, path: Path, gpu_layers: int = 0, *, vocabulary_only: bool = False) -> None:
        start()
        check_gguf(path)
        self.path = path
        parameters = llama_cpp.llama_model_default_params()
        parameters.n_gpu_layers = gpu_layers
        parameters.vocab_only = vocabulary_only
        # The CPU kernels repack the weights, so a mapped file would be in memory twice.
        parameters.load_mode = llama_cpp.LLAMA_LOAD_MODE_NONE
        model = interruptibly(llama_cpp.llama_model_load_from_file, os.fsencode(path), parameters)
        if not model:
            raise ModelError(f"{path} could not be loaded: {last_error()}")
        self.model = model
        self.vocab: Any = llama_cpp.llama_model_get_vocab(model)
        weakref.finalize(self, llama_cpp.llama_model_free, model).atexit = False

    @property
    def can_rewind(self) -> bool:
        """Whether the end of a sequence can be dropped. A recurrent layer's state can't be taken back."""
        return not (llama_cpp.llama_model_is_recurrent(self.model) or llama_cpp.llama_model_is_hybrid(self.model))

    def metadata(self, key: str) -> str:
        buffer = ctypes.create_string_buffer(256)
        llama_cpp.llama_model_meta_val_str(self.model, key.encode(), buffer, len(buffer))
        return buffer.value.decode(errors="replace")

    def tokenize(self, text: str, *, special: bool = False) -> list[int]:
        content = text.encode()
        tokens = (llama_cpp.llama_token * (len(content) + 8))()
        count = llama_cpp.llama_tokenize(self.vocab, content, len(content), tokens, len(tokens), False, special)
        return list(tokens[:count])

    def piece(self, token: int, *, special: bool = False) -> bytes:
        """A token's bytes, which may end inside a character. Empty for a control token, unless asked for."""
        buffer = ctypes.create_string_buffer(512)
        size = llama_cpp.llama_token_to_piece(self.vocab, llama_cpp.llama_token(token), buffer, 512, 0, special)
        return buffer.raw[: max(size, 0)]

    def new_context(self, **settings: object) -> Any:
        parameters = llama_cpp.llama_context_default_params()
        parameters.n_threads = parameters.n_threads_batch = thread_count()
        for name, value in settings.items():
            setattr(parameters, name, value)
        context = llama_cpp.llama_init_from_model(self.model, parameters)
        if not context:
            raise ModelError(f"{self.path} could not be started: {last_error()}")
        return context

    def free_context(self, context: Any) -> None:
        """A method, so that a finalizer holding it keeps the weights alive until their context is gone."""
        llama_cpp.llama_free(context)


class Batch:
    """Tokens of several sequences, to be run in one pass."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.native = llama_cpp.llama_batch_init(capacity, 0, 1)
        weakref.finalize(self, llama_cpp.llama_batch_free, self.native).atexit = False
        self.clear()

    def __len__(self) -> int:
        return int(self.native.n_tokens)

    def clear(self) -> None:
        self.native.n_tokens = 0

    def add(self, sequence: int, position: int, tokens: list[int], outputs: int) -> None:
        """Append tokens, asking for the output of the last `outputs` of them."""
        native, start, end = self.native, len(self), len(self) + len(tokens)
        if end > self.capacity:
            raise OverflowError("llama.cpp aborts on a batch above n_batch")
        for row, token in enumerate(tokens, start):
            native.token[row] = token
            native.pos[row] = position + row - start
            native.n_seq_id[row] = 1
            native.seq_id[row][0] = sequence
            native.logits[row] = row >= end - outputs
        native.n_tokens = end


def floats(pointer: Any, *shape: int) -> np.ndarray:
    """A view of llama.cpp's output, valid until its next pass."""
    return np.ctypeslib.as_array(pointer, shape)
