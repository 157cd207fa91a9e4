"""What goes into a pass. No model runs."""

import asyncio
from itertools import islice, pairwise

from hypothesis import given
from hypothesis import strategies as st

from offline_mi.engine.batching import add_guesses, all_that_fit, equal_runs, padding_for, rows_in, waiting_runs
from offline_mi.engine.guessing import guesses
from offline_mi.engine.jobs import Job
from offline_mi.engine.tokenizer import Marks

TOKENS = st.lists(st.integers(0, 3), min_size=1, max_size=40)


def writers(texts, lines=(), unread=1):
    async def made():
        return [
            Job(tuple(text), Marks(0, 0, 0, 0), list, guesses=lambda t=text: guesses(t, lines), unread=text[-unread:])
            for text in texts
        ]

    return asyncio.run(made())


def test_a_guess_follows_the_line_that_matches_longest_and_ends_with_it():
    assert [guess.token for guess in guesses([1, 2], [[9, 2, 7, 7], [1, 2, 3, 4]])] == [3, 4]
    assert not list(guesses([5], [[1, 2, 3]]))


@given(TOKENS, st.lists(TOKENS, max_size=3))
def test_each_guess_is_less_likely_than_the_last(written, lines):
    chances = [1, *(guess.chance for guess in islice(guesses(written, lines), 8))]
    assert all(earlier > later > 0 for earlier, later in pairwise(chances))


def test_a_weak_match_fills_only_the_spare_row_and_a_long_one_fills_a_large_batch():
    lines = [list(range(start, start + 30)) for start in (100, 200, 300)]
    for texts, rows in (([[0, line[0]] for line in lines], 4), ([line[:10] for line in lines], 16)):
        runs = waiting_runs(writers(texts, lines))
        add_guesses(runs)
        assert rows_in(runs) == rows


@given(st.lists(TOKENS, min_size=1, max_size=20), st.integers(1, 40), st.sampled_from([all_that_fit, equal_runs]))
def test_a_pass_makes_progress_fits_its_batch_and_holds_each_text_once(texts, unread, choose):
    runs = choose(waiting_runs(writers(texts, texts, unread)), 32)
    add_guesses(runs)
    assert 0 < rows_in(runs) + padding_for(rows_in(runs)) <= 32
    assert all(job.unread[: len(run.tokens)] == run.tokens for run in runs for job in run.jobs)
    assert all(len({job.tokens for job in run.jobs}) == 1 and (run.outputs or not run.guessed) for run in runs)
    assert len({run.jobs[0].tokens for run in runs}) == len(runs)
