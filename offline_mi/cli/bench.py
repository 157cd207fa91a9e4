"""`offline-mi bench`"""

from typing import Any

import click

from ..vocabulary.terminal import tell
from . import options
from .output import print_json, print_table


@click.command()
@click.option("--turns", default=10, type=click.IntRange(1, 40), show_default=True, help="Turns for `fast`.")
@click.option("--paper-turns", default=1, type=click.IntRange(0, 40), show_default=True, help="Turns for `paper`.")
@options.as_json
@options.generation
def bench(turns: int, paper_turns: int, as_json: bool, **choices: Any) -> None:
    """Measure the cost of a turn on this machine, stage by stage. `--preset` runs that preset alone."""
    from ..bench.turns import measure

    chosen = options.given(choices)
    only = chosen.pop("preset", None)
    counts = {preset: n for preset, n in (("fast", turns), ("paper", paper_turns)) if n and only in (None, preset)}
    results = measure(counts, {"seed": 0} | chosen, tell)
    if as_json:
        print_json(results.model_dump(mode="json"))
        return
    click.echo(f"{results.model} on {results.device}. Means per turn, reading ahead included.")
    for name, run in results.runs.items():
        click.secho(
            f"\n{name}: {results.seconds_per_turn[name]:.2f} s a turn; a person waits {run.wait_seconds:.2f} s",
            bold=True,
        )
        rows = [
            (
                stage,
                *(f"{n:.1f}" for n in (c.calls, c.tokens_read, c.tokens_reused, c.tokens_written)),
                f"{c.seconds:.2f}",
            )
            for stage, c in run.stages.items()
        ]
        print_table(["Stage", "Calls", "Tokens read", "Reused", "Written", "Seconds"], rows)
        click.echo(f"Tokens read, turn by turn: {' '.join(map(str, run.tokens_read))}")
    click.echo(f"\nPeak memory: {results.peak_memory_gb:.2f} GB")
