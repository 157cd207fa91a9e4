"""What a turn cost, stage by stage."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class Cost:
    calls: float = 0
    tokens_read: float = 0
    tokens_reused: float = 0
    tokens_written: float = 0
    seconds: float = 0.0


_ledger: ContextVar[dict[str, Cost]] = ContextVar("ledger")
_stage: ContextVar[Cost] = ContextVar("stage")
_prefix = ContextVar("prefix", default="")


@contextmanager
def ledger() -> Iterator[dict[str, Cost]]:
    """Collect the costs of the stages that run inside, in this task and the tasks that it starts."""
    token = _ledger.set({})
    try:
        yield _ledger.get()
    finally:
        _ledger.reset(token)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """The time of a stage inside another counts toward the inner one alone."""
    cost, outer = _ledger.get({}).setdefault(_prefix.get() + name, Cost()), current_cost()
    token = _stage.set(cost)
    start = time.perf_counter()
    try:
        yield
    finally:
        seconds = time.perf_counter() - start
        cost.seconds += seconds
        outer.seconds -= seconds
        _stage.reset(token)


@contextmanager
def stages_named(prefix: str) -> Iterator[None]:
    token = _prefix.set(prefix)
    try:
        yield
    finally:
        _prefix.reset(token)


def current_cost() -> Cost:
    return _stage.get(Cost())
