"""A debrief in the terminal."""

from typing import TYPE_CHECKING

import click

from .output import print_table
from .score import print_rated

if TYPE_CHECKING:
    from ..teaching.debrief import Debrief


def print_debrief(debrief: "Debrief") -> None:
    click.echo()
    print_rated(debrief.summary)
    _heading("Timeline")
    print_table(
        ["", "Your move", "State", "Engagement", "Their talk"],
        [
            (
                s.number,
                "\n".join(filter(None, (s.feedback.what, s.feedback.tip))),
                s.state,
                f"{s.engagement} of 4",
                s.talk,
            )
            for s in debrief.timeline
        ],
    )
    _heading(f"What {debrief.profile.name} kept back")
    click.echo(f'Motivation: "{debrief.profile.motivation.text}"\n{debrief.nearness}')
    for belief, fate in debrief.beliefs.items():
        click.echo(f'Belief, {fate}: "{belief}"')
    for title, moments in (("Your best moment", [debrief.best] if debrief.best else []), ("To redo", debrief.redo)):
        if moments:
            _heading(title)
        for moment in moments:
            click.echo(f'{moment.number}. "{debrief.timeline[moment.number - 1].said}"\n   {moment.why}')
            if moment.better:
                click.echo(f'   {moment.better.attribution}: "{moment.better.text}"')
    click.echo("\n" + " ".join(debrief.summary.notes))


def _heading(title: str) -> None:
    click.secho(f"\n{title}", bold=True)
