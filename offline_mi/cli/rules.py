"""`offline-mi rules`"""

import click

from ..vocabulary.errors import InputError
from ..vocabulary.terminal import tell
from . import options

_MOMENTS_AT_ONCE = 8


@click.group()
def rules() -> None:
    """The rules that the DIIR counselor follows."""


@rules.command()
def export() -> None:
    """Print the default, model-written rules as TOML."""
    from ..vocabulary.rules import default_rules

    click.echo(default_rules().as_toml(), nl=False)


@rules.command()
@click.argument("paths", metavar="FILE|FOLDER...", nargs=-1, required=True)
@click.option("--count", default=60, type=click.IntRange(1, 2000), show_default=True, help="Stop at this many rules.")
@click.option("--counselor", "counselors", metavar="NAME", multiple=True, help="Who the counselor is.")
@options.model
@options.seed
def induce(
    paths: tuple[str, ...], count: int, counselors: tuple[str, ...], model: str | None, seed: int | None
) -> None:
    """Induce rules from transcripts of good counseling, as TOML for `simulate --rules`."""
    import random

    from ..counselor import baselines
    from ..engine.loading import load_model
    from ..readers.network import shipped_network
    from ..session.background import finish
    from ..transcripts.files import read_transcripts
    from ..vocabulary.rules import Rule, RuleBook
    from ..vocabulary.settings import Settings

    moments, settings = [], Settings.of(model=model, seed=seed)
    for transcript in read_transcripts(paths, counselors):
        if isinstance(transcript, InputError):
            raise transcript
        moments += baselines.teachable_moments(transcript.volleys)
    random.Random(settings.seed).shuffle(moments)
    writer, found = load_model(settings.model, settings.context_tokens), dict[Rule, None]()
    while moments and len(found) < count:
        batch, moments = moments[:_MOMENTS_AT_ONCE], moments[_MOMENTS_AT_ONCE:]
        found |= dict.fromkeys(finish(baselines.induce(writer, shipped_network(), batch, settings.seed)))
        tell(f"{min(len(found), count)} of {count} rules; {len(moments)} turns are left to learn from.")
    if not found:
        raise InputError("No rule could be induced. Give longer transcripts, or use a larger model.")
    click.echo(RuleBook(credit="model-written", rule=tuple(found)[:count]).as_toml(), nl=False)
    tell("Read the rules before you share them: one may hold a detail of a transcript.")
