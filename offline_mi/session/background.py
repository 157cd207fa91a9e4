"""One event loop on a thread of its own, so that models can read ahead while a person types."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, wait
from functools import cache
from typing import Any, TypeVar

Result = TypeVar("Result")

_starting = threading.Lock()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="offline-mi", daemon=True).start()
    return loop


def start(work: Coroutine[Any, Any, Result]) -> Future[Result]:
    with _starting:
        return asyncio.run_coroutine_threadsafe(work, _loop())


def wait_for(future: Future[Result]) -> None:
    # On Windows, Ctrl-C doesn't interrupt a wait that has no timeout.
    while not future.done():
        wait([future], timeout=0.2)


def finish(work: Coroutine[Any, Any, Result]) -> Result:
    """Wait for the work. Ctrl-C cancels it."""
    future = start(work)
    try:
        wait_for(future)
        return future.result()
    finally:
        future.cancel()
