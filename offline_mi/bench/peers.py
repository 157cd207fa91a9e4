"""What we are timed against: llama-server at its best, and plain `llama_cpp.Llama` calls."""

import json
import os
import secrets
import socket
import subprocess
import time
import urllib.request
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.error import HTTPError

import llama_cpp
from llama_cpp.llama_grammar import LlamaGrammar

from ..engine import devices, native
from ..engine.tokenizer import Tokenizer
from ..vocabulary.errors import ModelError
from .calls import Call, Wave

_SLOTS = 20
_SLOT_TOKENS = 2816
_STARTING_SECONDS = 300


@dataclass(frozen=True)
class _Request:
    tokens: list[int]
    # The instructions, which are read before the clock starts, as ours are.
    standing: tuple[int, ...]
    # Speech has none, which favours the peer: it can't both obey one and be held to our reply's length.
    grammar: str
    length: int


class Peer(ABC):
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    def seconds_for(self, waves: Sequence[Wave]) -> float:
        requests = [[request for call in wave if (request := self._request(call))] for wave in waves]
        self._prepare(requests)
        start = time.perf_counter()
        for wave in requests:
            self._run(wave)
        return time.perf_counter() - start

    @abstractmethod
    def _prepare(self, waves: Sequence[Sequence[_Request]]) -> None: ...

    @abstractmethod
    def _run(self, wave: Sequence[_Request]) -> None: ...

    def _request(self, call: Call) -> _Request | None:
        """What the grammar forces at the start is put in the prompt, so the peer need not write it."""
        known, plain = self._tokenizer.prompt(call.prompt), self._tokenizer.plain
        forced = call.opening or call.grammar.forced(call.grammar.start)[0].decode()
        tokens, standing = [*known.tokens, *plain(forced)], known.tokens[: known.marks.head]
        length = max(len(plain(call.text.removeprefix(forced.lstrip()).removesuffix('"}'))), 1)
        if not call.text.startswith("{") or call.grammar.name == "topic_probabilities":
            return _Request(tokens, standing, "", length)
        labels = [json.dumps(text.decode().removeprefix(forced).removesuffix('"}')) for text in call.grammar.texts]
        return _Request(tokens, standing, f"root ::= {' | '.join(labels)}", length) if len(labels) > 1 else None


class LlamaServer(Peer):
    """Each kind of prompt keeps a slot of its own, so its cache is never lost to another."""

    def __init__(self, tokenizer: Tokenizer, program: Path, model: Path, *, flash_attention: bool) -> None:
        super().__init__(tokenizer)
        self.flash_attention = flash_attention
        self._slots: dict[tuple[tuple[int, ...], int], int] = {}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self._key = secrets.token_hex()
        cache = (
            "f16" if native.cache_type(flash_attention or bool(devices.gpus())) == llama_cpp.GGML_TYPE_F16 else "bf16"
        )
        options = {
            "-m": model,
            "--host": "127.0.0.1",
            "--port": self._port,
            "-t": devices.thread_count(),
            "-np": _SLOTS,
        }
        options |= {
            "-c": _SLOTS * _SLOT_TOKENS,
            "-fa": "on" if flash_attention else "off",
            "-ctk": cache,
            "-ctv": cache,
        }
        # Without flash attention, a shared cache would have every slot attend to all the others' cells.
        sharing = "--kv-unified" if flash_attention else "--no-kv-unified"
        arguments = [*(str(part) for option in options.items() for part in option), sharing, "--offline", "--no-webui"]
        try:
            self._process = subprocess.Popen(
                [program.absolute(), *arguments, "--cache-ram", "0"],
                env=os.environ | {"LLAMA_API_KEY": self._key},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        except OSError as error:
            raise ModelError(f"{program} can't be run: {error.strerror}.") from error

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def wait_until_up(self) -> None:
        deadline = time.monotonic() + _STARTING_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(ModelError):
                self._ask("health")
                return
            time.sleep(0.2)
        raise ModelError("The peer did not start. It has to be a llama-server that can load this model.")

    def _prepare(self, waves: Sequence[Sequence[_Request]]) -> None:
        for wave in waves:
            for kind in _kinds(wave):
                if kind not in self._slots:
                    slot = len(self._slots) if len(self._slots) < _SLOTS else self._slots.pop(next(iter(self._slots)))
                    self._ask("completion", {"prompt": kind[0], "n_predict": 0, "id_slot": slot, "cache_prompt": True})
                    self._slots[kind] = slot
                self._slots[kind] = self._slots.pop(kind)

    def _run(self, wave: Sequence[_Request]) -> None:
        def complete(request: _Request, kind: tuple[tuple[int, ...], int]) -> None:
            body = {"prompt": request.tokens, "n_predict": request.length, "grammar": request.grammar}
            body["ignore_eos"] = not request.grammar
            self._ask("completion", body | {"id_slot": self._slots.get(kind, -1), "cache_prompt": True})

        with ThreadPoolExecutor(max(len(wave), 1)) as senders:
            list(senders.map(complete, wave, _kinds(wave)))

    def _ask(self, path: str, body: Any = None) -> None:
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
        request = urllib.request.Request(
            f"http://127.0.0.1:{self._port}/{path}", body and json.dumps(body).encode(), headers
        )
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
                response.read()
        except HTTPError as error:
            raise ModelError(f"The peer refused a request: {error.read().decode(errors='replace')}") from error
        except OSError as error:
            raise ModelError(f"The peer failed: {error}") from error


def _kinds(wave: Sequence[_Request]) -> list[tuple[tuple[int, ...], int]]:
    """Writers work side by side in a slot each. A judge's votes on three drafts share one, and its history."""
    writers: Counter[tuple[int, ...]] = Counter()
    kinds = []
    for request in wave:
        kinds.append((request.standing, writers[request.standing]))
        writers[request.standing] += not request.grammar
    return kinds


class PlainLlama(Peer):
    """One sequence, which keeps only what a call shares with the last. Like calls are made one after another."""

    def __init__(self, tokenizer: Tokenizer, model: Path) -> None:
        super().__init__(tokenizer)
        threads = devices.thread_count()
        self._llama = llama_cpp.Llama(
            str(model), n_ctx=4096, n_threads=threads, n_threads_batch=threads, n_gpu_layers=-1, verbose=False
        )

    def _prepare(self, waves: Sequence[Sequence[_Request]]) -> None:
        """It has one cache, so nothing can be read ahead."""

    def _run(self, wave: Sequence[_Request]) -> None:
        for request in sorted(wave, key=lambda request: request.tokens):
            grammar = LlamaGrammar.from_string(request.grammar) if request.grammar else None
            never_ends = {} if request.grammar else {self._llama.token_eos(): -100.0}
            self._llama.create_completion(
                request.tokens, max_tokens=request.length, grammar=grammar, logit_bias=never_ends
            )
