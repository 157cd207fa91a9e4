"""`offline-mi topics`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..vocabulary.errors import InputError
from ..vocabulary.terminal import tell
from . import options

if TYPE_CHECKING:
    from ..vocabulary.topics import TopicTree

_own_tree = click.option("--topics", "file", type=click.Path(path_type=Path), help="A tree of your own.")


@click.group()
def topics() -> None:
    """The tree of motivations that the counselor explores."""


def _tree(file: Path | None) -> "TopicTree":
    from ..vocabulary.topics import TopicTree, default_tree

    return TopicTree.load(file) if file else default_tree()


@topics.command("list")
@_own_tree
def list_(file: Path | None) -> None:
    """List the topics."""
    for topic in _tree(file).topic:
        click.echo(topic)


@topics.command()
@_own_tree
def export(file: Path | None) -> None:
    """Print the tree as TOML, to edit and pass to `chat --topics`."""
    click.echo(_tree(file).as_toml(), nl=False)


@topics.command()
@click.argument("parent")
@click.option("--count", default=3, type=click.IntRange(1, 20), show_default=True)
@_own_tree
@options.model
@options.seed
def propose(parent: str, count: int, file: Path | None, model: str | None, seed: int | None) -> None:
    """Propose topics to go under PARENT, as TOML to read over and append to a tree."""
    from ..counselor.new_topics import propose_topics
    from ..engine.loading import load_model
    from ..session.background import finish
    from ..vocabulary.settings import Settings

    tree, settings = _tree(file), Settings.of(model=model, seed=seed)
    parents = [t for t in tree.topic if len(t.path) < 3 and parent.lower() in (t.name.lower(), str(t).lower())]
    if not parents:
        raise InputError(f"No superclass or coarse topic '{parent}'. Run `offline-mi topics list`.")
    proposed = finish(
        propose_topics(load_model(settings.model, settings.context_tokens), tree, parents[0], count, settings.seed)
    )
    click.echo("".join(topic.as_toml() for topic in proposed), nl=False)
    tell(f"{len(proposed)} of {count} topics, model-written. Read them before you use them.")
