"""`offline-mi bench`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..vocabulary.terminal import tell
from . import options
from .output import print_json, print_table

if TYPE_CHECKING:
    from ..bench.measuring import Results


@click.command()
@click.option("--turns", default=8, type=click.IntRange(1, 40), show_default=True, help="Turns for `fast`.")
@click.option("--paper-turns", default=3, type=click.IntRange(0, 40), show_default=True, help="Turns for `paper`.")
@click.option(
    "--peer",
    metavar="LLAMA_SERVER",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Also time the papers' calls on this llama-server program.",
)
@click.option("--llama", "plain_llama", is_flag=True, help="Also time them as plain llama_cpp.Llama calls.")
@click.option("--sweep", is_flag=True, help="Instead, vary the writers, steps and judges.")
@options.output("--plot", ".png", ".svg", help="Sweep, and plot cost against target match.")
@options.as_json
@options.generation
def bench(
    turns: int,
    paper_turns: int,
    peer: Path | None,
    plain_llama: bool,
    sweep: bool,
    plot: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Measure the cost of a turn on this machine, stage by stage. `--preset` runs that preset alone."""
    from ..bench.measuring import Benchmark

    chosen = {"seed": 0} | options.given(choices)
    if sweep or plot:
        _sweep(turns, chosen, plot, as_json)
        return
    only = chosen.pop("preset", None)
    counts: Any = {preset: n for preset, n in (("fast", turns), ("paper", paper_turns)) if n and only in (None, preset)}
    if not counts:
        raise click.UsageError("There is nothing to time with --paper-turns 0.")
    results = Benchmark(chosen, tell).run(counts, peer, plain_llama)
    if as_json:
        print_json(results.model_dump(mode="json"))
    else:
        _print(results)


def _print(results: "Results") -> None:
    click.echo(f"{results.model} on {results.device}. Means per turn, reading ahead included.")
    for name, run in results.runs.items():
        click.secho(
            f"\n{name}: {results.seconds_per_turn[name]:.2f} s a turn, {run.share_outside_llama:.0%} of it outside "
            f"llama.cpp; a person waits {run.wait_seconds:.2f} s",
            bold=True,
        )
        print_table(
            ["Stage", "Calls", "Tokens read", "Reused", "Written", "Seconds", "Median", "95th"],
            [
                (stage, *(f"{n:.{2 if 'seconds' in field else 1}f}" for field, n in cost))
                for stage, cost in run.stages.items()
            ],
        )
    click.echo()
    peers = [
        (name, f"{seconds:.2f} s") for name, seconds in results.seconds_per_turn.items() if name not in results.runs
    ]
    print_table(["Compared", ""], [*peers, *((name, f"{ratio:.2f}") for name, ratio in results.ratios.items())])
    for preset, share in results.target_match.items():
        click.echo(f"{preset} met {share:.0%} of its targets, by the separate evaluator.")
    if results.peak_memory_gb:
        click.echo(f"\nPeak memory: {results.peak_memory_gb:.2f} GB")


def _sweep(turns: int, choices: dict[str, Any], plot: Path | None, as_json: bool) -> None:
    from ..bench import sweep
    from ..vocabulary.files import write_private

    points = sweep.sweep(turns, choices, tell)
    if as_json:
        print_json({"sweep": [point.model_dump() for point in points]})
    else:
        rows = [
            (p.writers, p.steps, p.judges, f"{p.seconds:.2f}", f"{p.match:.0%}", f"{p.action_match:.0%}")
            for p in points
        ]
        print_table(["Writers", "Steps", "Judges", "Seconds", "Targets met", "Action met"], rows)
    if plot:
        write_private(plot, sweep.plot(points, plot.suffix[1:].lower()))
