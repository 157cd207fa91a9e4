"""`offline-mi score`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..vocabulary.terminal import tell
from . import options
from .output import print_json, print_table

if TYPE_CHECKING:
    from ..coding.scoring import Score
    from ..coding.summary import Summary


@click.command()
@click.argument("paths", metavar="FILE|FOLDER...", nargs=-1, required=True)
@click.option(
    "--counselor", "counselors", metavar="NAME", multiple=True, help="Who the counselor is. Repeat for a batch."
)
@click.option("--client", "clients", metavar="NAME", multiple=True, help="Who the client is, if others speak too.")
@click.option("--behavior", help="The target of change, such as smoking.")
@options.output("--report", ".html", ".htm", help="Write a self-contained report.")
@click.option("--no-text", is_flag=True, help="Leave the conversation and the file names out of the report.")
@options.output("--spreadsheet", ".xlsx", ".csv", help="Write a row for each session.")
@options.output("--codes", ".xlsx", ".csv", help="Write a row for each volley, to correct and score again.")
@click.option(
    "--coder",
    type=click.Choice(["readers", "cami", "model"]),
    help="`cami`: a language model picks from the readers' top five. `model`: it does it all.  [default: readers]",
)
@options.model
@options.as_json
def score(
    paths: tuple[str, ...],
    report: Path | None,
    no_text: bool,
    spreadsheet: Path | None,
    codes: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Code transcripts of real sessions by MITI 4."""
    from ..coding import sheets
    from ..coding.report import as_html
    from ..coding.scoring import Score, score_each
    from ..coding.spreadsheet import write_rows
    from ..vocabulary.files import write_private

    options.check_apart(paths, [report, spreadsheet, codes])
    if codes and codes.exists():
        raise click.UsageError(f"{codes} exists, and may hold corrections. Delete it, or choose another name.")
    scores, failures = [], 0
    for result in score_each(paths, **options.given(choices)):
        if not isinstance(result, Score):
            tell(f"Error: {result}")
            failures += 1
            continue
        scores.append(result)
        if as_json:
            print_json(result.model_dump(mode="json"))
        else:
            _print_summary(result)
    if scores and report:
        write_private(report, as_html(scores, with_text=not no_text))
    for path, rows in ((spreadsheet, sheets.summary_rows), (codes, sheets.code_rows)):
        if scores and path:
            write_rows(path, rows(scores))
    if failures:
        raise click.exceptions.Exit(1)


def _number(value: float | None) -> str:
    return "undefined" if value is None else f"{value:g}"


def print_rated(summary: "Summary") -> None:
    rows = [(name, _number(r.value), r.level or "", f"{r.fair:g}", f"{r.good:g}") for name, r in summary.rated.items()]
    print_table(["MITI 4 summary", "Score", "Level", "Fair", "Good"], rows)


def _print_summary(score: "Score") -> None:
    summary = score.summary
    click.secho(
        f"{score.name}: {summary.counselor_volleys} counselor and {summary.client_volleys} client volleys\n", bold=True
    )
    print_rated(summary)
    click.echo()
    counts = [(code, n, "unreliable" if code in summary.unreliable_codes else "") for code, n in summary.counts.items()]
    print_table(
        ["Code", "Count", ""],
        [*counts, ("MI-adherent", summary.adherent, ""), ("MI-non-adherent", summary.non_adherent, "")],
    )
    if summary.globals:
        click.echo()
        evidence = {
            name: "\n".join(f"{e.count} of {e.out_of} {e.what}" for e in g.evidence)
            for name, g in summary.globals.items()
        }
        print_table(
            ["Global", "Estimate", "Evidence"],
            [(name, f"{g.estimate:.1f}", evidence[name]) for name, g in summary.globals.items()],
        )
    click.echo("\nCAMI's measures: " + ", ".join(f"{name} {_number(value)}" for name, value in summary.cami.items()))
    stretches = (f"{change}:{sustain}" for change, _, sustain in (counts.values() for counts in summary.talk_over_time))
    click.echo("Change against sustain talk, start to end: " + "  ".join(stretches))
    if flagged := [f"{risk} in volley {n}" for n, v in enumerate(score.turns, 1) if (risk := getattr(v, "risk", None))]:
        click.secho(f"Risk screen: {', '.join(flagged)}. Read those volleys.", bold=True)
    click.echo("\n".join((*summary.notes, "")))
