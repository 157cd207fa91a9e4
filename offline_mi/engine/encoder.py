"""A BERT-like GGUF model that gives a vector for each token, or a classifier's scores for the whole text."""

import ctypes
import os
import threading
import weakref
from pathlib import Path

import llama_cpp
import numpy as np

from ..vocabulary.errors import ModelError
from . import native

MAX_TOKENS = 192


class Encoder:
    def __init__(self, path: Path, adapter: Path | None = None, *, classifies: bool = False) -> None:
        self._weights = native.Weights(path)
        self.tokenize = self._weights.tokenize
        self.width: int = llama_cpp.llama_model_n_embd(self._weights.model)
        self._lock = threading.Lock()
        self._batch = native.Batch(MAX_TOKENS)
        self._context = self._weights.new_context(
            n_ctx=MAX_TOKENS,
            n_batch=MAX_TOKENS,
            n_ubatch=MAX_TOKENS,
            embeddings=True,
            pooling_type=llama_cpp.LLAMA_POOLING_TYPE_RANK if classifies else llama_cpp.LLAMA_POOLING_TYPE_NONE,
            # With heads this narrow, it halves the time of a pass.
            flash_attn_type=llama_cpp.LLAMA_FLASH_ATTN_TYPE_ENABLED,
            op_offload=False,
        )
        weakref.finalize(self, self._weights.free_context, self._context).atexit = False
        if adapter:
            self._adapt(adapter)

    def encode(self, tokens: list[int]) -> np.ndarray:
        """Each text gets a pass to itself, so its vectors don't depend on its neighbours."""
        with self._lock:
            self._run(tokens)
            return native.floats(llama_cpp.llama_get_embeddings(self._context), len(tokens), self.width).copy()

    def classify(self, tokens: list[int]) -> np.ndarray:
        with self._lock:
            self._run(tokens)
            classes = llama_cpp.llama_model_n_cls_out(self._weights.model)
            return native.floats(llama_cpp.llama_get_embeddings_seq(self._context, 0), classes).copy()

    def _run(self, tokens: list[int]) -> None:
        self._batch.clear()
        self._batch.add(0, 0, tokens, len(tokens))
        if native.timed(llama_cpp.llama_encode, self._context, self._batch):
            raise ModelError(f"The reader failed: {native.last_error()}")

    def _adapt(self, path: Path) -> None:
        # The model owns the adapter, and frees it.
        if not (adapter := llama_cpp.llama_adapter_lora_init(self._weights.model, os.fsencode(path))):
            raise ModelError(f"{path} could not be loaded: {native.last_error()}")
        adapters, scales = (llama_cpp.llama_adapter_lora_p_ctypes * 1)(adapter), (ctypes.c_float * 1)(1.0)
        llama_cpp.llama_set_adapters_lora(self._context, adapters, 1, scales)
