"""Runs whatever is waiting in shared batches, reading each common prefix once."""

import asyncio
import os
from typing import Any

import llama_cpp

from ..vocabulary.errors import ModelError
from . import native
from .batching import MOST_PADDING_ROWS, Run, add_guesses, all_that_fit, equal_runs, padding_for, waiting_runs
from .cache import Cache, Sequence, Tokens
from .compute import compute, settled
from .jobs import Job

# A fork costs a pass of its own, which is worth it only for a few tokens or more.
_WORTH_SHARING = 6


class Scheduler:
    def __init__(self, context: Any, vocabulary_size: int, *, in_equal_runs: bool, can_rewind: bool) -> None:
        self._choose_runs = equal_runs if in_equal_runs else all_that_fit
        self._can_rewind = can_rewind
        self._context = context
        self._vocabulary_size = vocabulary_size
        self._batch = native.Batch(llama_cpp.llama_n_batch(context))
        self._memory = llama_cpp.llama_get_memory(context)
        # The last sequences are kept for padding.
        sequences = llama_cpp.llama_n_seq_max(context) - MOST_PADDING_ROWS
        self._padding = range(sequences, sequences + MOST_PADDING_ROWS)
        self._cache = Cache(self._memory, llama_cpp.llama_n_ctx(context) - MOST_PADDING_ROWS, sequences)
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
            if all(other.place != starting.place for other in self._running):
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
        runs = self._choose_runs(waiting_runs(self._running), self._batch.capacity)
        if self._can_rewind:
            add_guesses(runs)
        self._batch.clear()
        ends = []
        for run in runs:
            sequence = self._running[run.jobs[0]]
            self._batch.add(sequence.id, sequence.length, run.tokens + run.guessed, run.outputs)
            ends.append(len(self._batch))
        padding = self._padding[: padding_for(len(self._batch))]
        for row in padding:
            self._batch.add(row, 0, [0], outputs=0)
        failed = await compute(native.timed, llama_cpp.llama_decode, self._context, self._batch)
        for row in padding:
            llama_cpp.llama_memory_seq_rm(self._memory, row, -1, -1)
        if failed:
            raise ModelError(f"The model failed while running: {native.last_error()}")
        for run, end in zip(runs, ends, strict=True):
            rows = range(end - run.outputs, end)
            self._cache.extend([self._running[job] for job in run.jobs], len(run.tokens) + len(run.guessed))
            for job in run.jobs:
                job.unread = job.unread[len(run.tokens) :]
                if not job.unread:
                    self._advance(job, run, rows)

    def _advance(self, job: Job, run: Run, rows: range) -> None:
        """Each token is drawn from its own logits. A guess that was right has had the next logits worked out."""
        if not job.continuation:
            self._cache.keep(job.tokens, self._running.pop(job), job.marks)
            return
        for used, row in enumerate(rows):
            logits = native.floats(llama_cpp.llama_get_logits_ith(self._context, row), self._vocabulary_size)
            if job.done.done() or not (following := job.continuation(logits)):
                break
            job.tokens += tuple(following)
            if following != run.guessed[used : used + 1]:
                self._cache.rewind(self._running[job], len(run.guessed) - used)
                job.unread = following
                return
        self._cache.release(self._running.pop(job))
        if not job.done.done():
            job.done.set_result(None)
