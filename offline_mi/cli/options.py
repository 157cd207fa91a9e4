"""Options that several commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

model = click.option("--model", metavar="NAME|PATH.gguf", help="The generating model.  [default: smollm3-3b]")
seed = click.option("--seed", type=int, help="The same seed and input give the same output.")
learner = click.option("--learner", metavar="NAME", envvar="OFFLINE_MI_LEARNER", help="Whose history this is.")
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


def output(name: str, *suffixes: str, **more: Any) -> Callable[[Command], Command]:
    """A file to write. A wrong name is refused before any work is done."""

    def check(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in suffixes:
            raise click.UsageError(f"{path} should end in {' or '.join(suffixes)}.")
        if path and not path.parent.is_dir():
            raise click.UsageError(f"There is no folder {path.parent}.")
        return path

    metavar = "FILE" + "|".join(suffixes)
    return click.option(name, type=click.Path(dir_okay=False, path_type=Path), metavar=metavar, callback=check, **more)


def check_apart(inputs: Iterable[str | Path], outputs: Iterable[Path | None]) -> None:
    from ..transcripts.files import files_in

    taken = {Path(file).resolve() for path in inputs for file in files_in(path)}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise click.UsageError(
                f"{path} is an input or another output, and would be overwritten. Choose another name."
            )
        taken.add(path.resolve())
