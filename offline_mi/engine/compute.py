"""The one thread on which models run. Each takes all the cores, so they take turns."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")

_SETTLING_TICKS = 16

_thread = ThreadPoolExecutor(1, "llama")
_unfinished: set[asyncio.Future[Any]] = set()
_finished = 0


async def compute(work: Callable[..., Result], *arguments: object) -> Result:
    global _finished
    future = asyncio.get_running_loop().run_in_executor(_thread, work, *arguments)
    _unfinished.add(future)
    try:
        return await future
    finally:
        _unfinished.remove(future)
        _finished += 1


async def settled() -> None:
    """Wait until every task has asked for what it is about to, so that batches don't depend on timing."""
    loop = asyncio.get_running_loop()
    while True:
        finished = _finished
        for _ in range(_SETTLING_TICKS):
            await asyncio.sleep(0)
        if unfinished := [future for future in list(_unfinished) if future.get_loop() is loop]:
            await asyncio.wait(unfinished)
        elif finished == _finished:
            return


def interruptibly(work: Callable[..., Result], *arguments: object) -> Result:
    """Run a long call that logs. On the main thread, Ctrl-C would land in the log callback and be lost."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work, *arguments).result()
