"""`offline-mi evaluate`"""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import options
from .output import print_json, print_table

if TYPE_CHECKING:
    from ..evaluation.results import Results
    from ..evaluation.statistics import Figure


@click.command()
@click.argument("paths", metavar="DIR|FILE...", nargs=-1, required=True)
@options.output("--report", ".html", help="Write a self-contained report, with plots.")
@options.output("--csv", ".csv", help="Write a row for each figure.")
@options.output("--annotations", ".jsonl", help="Write every session's labels, with emotions and Big Five.")
@click.option("--real", metavar="DIR|FILE", multiple=True, help="The real corpus that KL compares with.")
@click.option("--judge", metavar="NAME|PATH.gguf", help="A language model in place of the separate evaluator.")
@click.option("--counselor", "counselors", metavar="NAME", multiple=True, help="Who the counselor is, in transcripts.")
@options.as_json
def evaluate(
    paths: tuple[str, ...],
    report: Path | None,
    csv: Path | None,
    annotations: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """The papers' measures, for the sessions of a study and for real transcripts."""
    from ..coding.spreadsheet import write_rows
    from ..evaluation import evaluating
    from ..vocabulary.files import write_private
    from ..vocabulary.pages import page

    # In a study's folder only the logs are read.
    read = [path for path in (*paths, *choices["real"]) if not any(Path(path).glob("*.jsonl"))]
    options.check_apart(read, [report, csv, annotations])
    if annotations and any(annotations.resolve().is_relative_to(Path(path).resolve()) for path in paths):
        raise click.UsageError(f"{annotations} would be taken for a session's log. Put it outside the folder.")
    evaluation = evaluating.evaluate(*paths, on_progress=_count, **choices)
    results = evaluation.results
    if as_json:
        print_json(results.model_dump(mode="json"))
    else:
        _print(results)
    if csv:
        write_rows(csv, list(results.as_rows()))
    if annotations:
        write_private(annotations, "".join(f"{json.dumps(each)}\n" for each in evaluation.annotations()).encode())
    if report:
        from ..evaluation.plots import plots

        write_private(report, page("evaluation", results=results, plots=list(plots(evaluation))).encode())


def _count(done: int, total: int) -> None:
    if sys.stderr.isatty():
        click.echo(f"\rRead {done} of {total} sessions.", err=True, nl=done == total)


def _cell(figure: "Figure", sessions: int) -> str:
    return f"{figure}, n={figure.sessions}" if 0 < figure.sessions < sessions else str(figure)


def _print(results: "Results") -> None:
    """Methods go across, a few at a time, because a terminal is narrow."""
    for table in results.tables.values():
        click.secho(f"\n{table.title}", bold=True)
        for start in range(0, len(table.rows), 4):
            methods = list(table.rows)[start : start + 4]
            print_table(
                ["", *(f"{method} (n={results.sessions[method]})" for method in methods)],
                [
                    (table.heading(m), *(_cell(table.rows[way][m], results.sessions[way]) for way in methods))
                    for m in table.measures
                ],
            )
    click.echo("\n" + "\n".join(results.notes))
