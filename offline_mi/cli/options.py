"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

model = click.option("--model", metavar="NAME|PATH.gguf", help="The generating model.  [default: smollm3-3b]")
seed = click.option("--seed", type=int, help="The same seed and input give the same output.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_GENERATION = (
    model,
    click.option(
        "--preset", type=click.Choice(["fast", "paper"]), help="`paper` is the papers' exact method.  [default: fast]"
    ),
    click.option(
        "--decide", type=click.Choice(["readers", "model"]), help="Who labels and ranks.  [default: by preset]"
    ),
    seed,
    click.option("--writers", type=int, help="The client's writers in each debate step."),
    click.option("--steps", type=int, help="Debate steps in each attempt."),
    click.option("--judges", type=int, help="Judges who vote on each draft."),
    click.option("--attempts", type=int, help="Attempts before the best so far is taken."),
    click.option("--writer-model", "writer_models", multiple=True, metavar="NAME|PATH", help="Repeat to mix writers."),
    click.option("--judge-model", "judge_models", multiple=True, metavar="NAME|PATH", help="Repeat to mix judges."),
)


def generation(command: Command) -> Command:
    """The arguments of `Settings.of`. Each is None or empty unless the user gave it."""
    for option in reversed(_GENERATION):
        command = option(command)
    return command


def given(choices: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in choices.items() if value is not None and value != ()}
