"""Runs whatever is waiting in shared batches, reading each common prefix once."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import llama_cpp
import numpy as np

from ..vocabulary.costs import Cost, current_cost
from ..vocabulary.errors import ModelError
from . import native
from .cache import Cache, Sequence, Tokens
from .compute import compute, settled
from .tokenizer import Marks

# At most this many rows of padding join a batch.
_PADDING_ROWS = 2
# A fork costs a pass of its own, which is worth it only for a few tokens or more.
_WORTH_SHARING = 6

# Given the logits after the tokens so far, the tokens to read next. None ends the job.
Continuation = Callable[[np.ndarray], list[int] | None]


@dataclass(eq=False)
class Job:
    """Tokens to read. Without a continuation they are a prefix, which is cached for others."""

    tokens: Tokens
    marks: Marks
    continuation: Continuation | None = None
    growth: int = 0
    cost: Cost = field(default_factory=current_cost)
    done: asyncio.Future[None] = field(default_factory=asyncio.Future)
    unread: list[int] = field(default_factory=list)
    paid_for: int = 0

    @property
    def shareable(self) -> Tokens:
        # A job needs the logits of its last token, and the cache holds none.
        return self.tokens[:-1] if self.continuation else self.tokens


class Scheduler:
    def __init__(self, context: Any, vocabulary_size: int, *, in_equal_runs: bool) -> None:
        self._in_equal_runs = in_equal_runs
        self._context = context
        self._vocabulary_size = vocabulary_size
        self._batch = native.Batch(llama_cpp.llama_n_batch(context))
        self._memory = llama_cpp.llama_get_memory(context)
        # The last sequences are kept for padding.
        sequences = llama_cpp.llama_n_seq_max(context) - _PADDING_ROWS
        self._padding = range(sequences, sequences + _PADDING_ROWS)
        self._cache = Cache(self._memory, llama_cpp.llama_n_ctx(context) - _PADDING_ROWS, sequences)
        self._waiting: list[Job] = []
        self._running: dict[Job, Sequence] = {}
        self._pump: asyncio.Task[None] | None = None

    async def run(self, job: Job) -> None:
        self._waiting.append(job)
        if self._pump is None or self._pump.done():
            self._pump = asyncio.create_task(self._run_all())
        await job.done

    async def _run_all(self) -> None:
        while self._waiting or self._running:
            try:
                await settled()
                self._drop_cancelled()
                self._admit()
                if self._running:
                    await self._step()
            except Exception as error:
                self._fail_all(error)

    def _drop_cancelled(self) -> None:
        self._waiting = [job for job in self._waiting if not job.done.done()]
        for job in [job for job in self._running if job.done.done()]:
            self._cache.release(self._running.pop(job))

    def _fail_all(self, error: Exception) -> None:
        for job in [*self._waiting, *self._running]:
            if job in self._running and not job.continuation:
                job.done.cancel()
            elif not job.done.done():
                job.done.set_exception(error)
        self._drop_cancelled()

    def forget(self) -> None:
        self._cache.clear()

    def _admit(self) -> None:
        if not self._running:
            self._cache.drop_forks([job.tokens for job in self._waiting])
        for job in list(self._waiting):
            cached = self._cache.longest(job.shareable)
            if self._is_being_read(job.shareable, len(cached)):
                continue
            if not job.continuation and cached == job.tokens:
                self._waiting.remove(job)
                job.done.set_result(None)
                continue
            fork_at = self._next_fork(job, len(cached))
            starting = Job(job.tokens[:fork_at], job.marks, cost=job.cost) if fork_at else job
            sequence = self._cache.fork(cached, len(starting.tokens) - len(cached) + starting.growth)
            if sequence is None:
                if not self._running:
                    self._waiting.remove(job)
                    job.done.set_exception(ModelError("The prompt is too long for the model's context."))
                return
            starting.unread = list(starting.tokens[len(cached) :])
            job.paid_for += len(starting.unread)
            job.cost.tokens_read += len(starting.unread)
            self._running[starting] = sequence
            if starting is job:
                job.cost.tokens_reused += max(len(job.tokens) - job.paid_for, 0)
                self._waiting.remove(job)

    def _is_being_read(self, tokens: Tokens, cached: int) -> bool:
        prefixes = (job.tokens for job in self._running if not job.continuation)
        return any(len(prefix) > cached and tokens[: len(prefix)] == prefix for prefix in prefixes)

    def _next_fork(self, job: Job, cached: int) -> int | None:
        """The length of the job's next prefix that later turns or other waiting jobs will want."""
        if marked := [length for length in job.marks if cached < length <= len(job.shareable)]:
            return min(marked)
        rest = job.shareable[cached:]
        shared = [
            cached + len(os.path.commonprefix([rest, other.shareable[cached:]]))
            for other in self._waiting
            if other is not job and other.tokens[:cached] == job.tokens[:cached]
        ]
        return min((length for length in shared if length >= cached + _WORTH_SHARING), default=None)

    async def _step(self) -> None:
        self._batch.clear()
        last_rows, shares = {}, self._equal_runs() if self._in_equal_runs else self._all_that_fit()
        for job, count in shares.items():
            sequence, tokens = self._running[job], job.unread[:count]
            del job.unread[:count]
            self._batch.add(sequence.id, sequence.length, tokens, int(bool(job.continuation and not job.unread)))
            sequence.length += count
            if not job.unread:
                last_rows[job] = len(self._batch) - 1
        # The CPU kernels take rows in fours: four cost less than two or three.
        padding = self._padding[:missing] if (missing := -len(self._batch) % 4) <= _PADDING_ROWS else ()
        for row in padding:
            self._batch.add(row, 0, [0], outputs=0)
        failed = await compute(native.timed, llama_cpp.llama_decode, self._context, self._batch)
        for row in padding:
            llama_cpp.llama_memory_seq_rm(self._memory, row, -1, -1)
        if failed:
            raise ModelError(f"The model failed while running: {native.last_error()}")
        for job, row in last_rows.items():
            self._advance(job, row)

    def _all_that_fit(self) -> dict[Job, int]:
        """Sequences that are writing go first, so that a long prompt doesn't hold them up."""
        shares, room = {}, self._batch.capacity
        for job in sorted(self._running, key=lambda job: len(job.unread)):
            if count := min(len(job.unread), room):
                shares[job], room = count, room - count
        return shares

    def _equal_runs(self) -> dict[Job, int]:
        """The fullest batch in which every sequence has as many tokens.

        Only in such a batch does llama.cpp have each sequence attend to its own cells, and not to every session's.
        """
        capacity = self._batch.capacity
        runs = {1, *(min(len(job.unread), capacity) // 4 * 4 or 1 for job in self._running)}
        batches = ({job: run for job in self._running if len(job.unread) >= run} for run in sorted(runs))
        fitting = (dict(islice(batch.items(), capacity // max(batch.values()))) for batch in batches)
        return max(fitting, key=lambda batch: sum(batch.values()))

    def _advance(self, job: Job, row: int) -> None:
        if not job.continuation:
            self._cache.keep(job.tokens, self._running.pop(job), job.marks)
            return
        logits = native.floats(llama_cpp.llama_get_logits_ith(self._context, row), self._vocabulary_size)
        if not job.done.done() and (following := job.continuation(logits)):
            job.unread = following
            return
        self._cache.release(self._running.pop(job))
        if not job.done.done():
            job.done.set_result(None)
