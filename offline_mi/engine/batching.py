"""Which tokens go into the next pass."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import merge
from itertools import islice, repeat

from .jobs import Job

# The CPU kernels take rows in fours and in sixteens: four cost less than three, and sixteen no more than twelve.
_GOOD_SIZES = (1, 4, 16)
# What a pass costs before its first row, in rows.
_OVERHEAD_ROWS = 3
MOST_PADDING_ROWS = 3


@dataclass(eq=False)
class Run:
    """Consecutive rows of a batch, for all the jobs that are at one place."""

    jobs: list[Job]
    tokens: list[int]
    guessed: list[int] = field(default_factory=list)

    @property
    def outputs(self) -> int:
        first = self.jobs[0]
        return 1 + len(self.guessed) if first.continuation and len(self.tokens) == len(first.unread) else 0


def waiting_runs(jobs: Iterable[Job]) -> list[Run]:
    by_place = defaultdict(list)
    for job in jobs:
        by_place[job.place].append(job)
    return [Run(together, together[0].unread) for together in by_place.values()]


def all_that_fit(runs: list[Run], capacity: int) -> list[Run]:
    """Sequences that are writing go first, so that a long prompt doesn't hold them up."""
    fitting = []
    for run in sorted(runs, key=lambda run: len(run.tokens)):
        if tokens := run.tokens[:capacity]:
            fitting.append(Run(run.jobs, tokens))
            capacity -= len(tokens)
    return fitting


def equal_runs(runs: list[Run], capacity: int) -> list[Run]:
    """The fullest batch in which every sequence has as many tokens.

    Only in such a batch does llama.cpp have each sequence attend to its own cells, and not to every session's.
    """
    lengths = {1, *(min(len(run.tokens), capacity) // 4 * 4 or 1 for run in runs)}
    batches = (
        [Run(run.jobs, run.tokens[:length]) for run in runs if len(run.tokens) >= length][: capacity // length]
        for length in sorted(lengths)
    )
    return max(batches, key=rows_in)


def add_guesses(runs: list[Run]) -> None:
    """Fill a small batch with the likeliest guesses, to the size that promises the most tokens for its cost."""
    rows = rows_in(runs)
    if rows >= _GOOD_SIZES[-1]:
        return
    # Each run's guesses come likeliest first, so only those that could fit are worked out.
    by_run = (zip(run.jobs[0].guesses(), repeat(run)) for run in runs if run.outputs)
    offers = list(islice(merge(*by_run, key=lambda offer: -offer[0].chance), _GOOD_SIZES[-1] - rows))

    def worth(size: int) -> float:
        return (rows + sum(guess.chance for guess, _ in offers[: size - rows])) / (size + _OVERHEAD_ROWS)

    size = max((size for size in (*_GOOD_SIZES, rows + -rows % 4) if size >= rows), key=worth)
    for guess, run in offers[: size - rows]:
        run.guessed.append(guess.token)


def padding_for(rows: int) -> int:
    """Up to a multiple of four. A single row left over is cheaper unpadded, unless padding completes a sixteen."""
    missing = -rows % 4
    return missing if missing < MOST_PADDING_ROWS or (rows + missing) % _GOOD_SIZES[-1] == 0 else 0


def rows_in(runs: list[Run]) -> int:
    return sum(len(run.tokens) + len(run.guessed) for run in runs)
