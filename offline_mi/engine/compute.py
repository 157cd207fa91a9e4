"""The one thread on which models run. Each takes all the cores, so they take turns."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")

_thread = ThreadPoolExecutor(1, "llama")


async def compute(work: Callable[..., Result], *arguments: object) -> Result:
    return await asyncio.get_running_loop().run_in_executor(_thread, work, *arguments)


def interruptibly(work: Callable[..., Result], *arguments: object) -> Result:
    """Run a long call that logs. On the main thread, Ctrl-C would land in the log callback and be lost."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work, *arguments).result()
