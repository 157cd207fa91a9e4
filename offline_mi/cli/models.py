"""`offline-mi models`"""

import click

from ..vocabulary.errors import ModelError
from . import options
from .output import print_json, print_table


@click.group()
def models() -> None:
    """The generating models."""


@models.command("list")
@options.as_json
def list_(as_json: bool) -> None:
    """List the catalogue, and what is on this machine."""
    from ..engine.catalogue import catalogue

    entries = catalogue().values()
    if as_json:
        print_json([m.model_dump(mode="json") | {"pulled": m.path.exists(), "path": str(m.path)} for m in entries])
        return
    print_table(
        ["Name", "Download", "On disk", "Memory", "Licence", "Status", "Here"],
        [
            (
                m.name,
                *(f"{size:.1f} GB" for size in (m.download_bytes / 1e9, m.size_gb, m.memory_gb)),
                m.licence,
                "tested" if m.tested else "untested",
                "yes" if m.path.exists() else "",
            )
            for m in entries
        ],
    )


@models.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
def pull(names: tuple[str, ...]) -> None:
    """Fetch, verify and convert models. Without a name, the default."""
    from ..engine.catalogue import listed
    from ..engine.pull import pull as pull_model
    from ..vocabulary.settings import DEFAULT_MODEL

    for model in [listed(name) for name in names or [DEFAULT_MODEL]]:
        click.echo(pull_model(model))


@models.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
def verify(names: tuple[str, ...]) -> None:
    """Check pulled models against their checksums."""
    from ..engine.catalogue import catalogue, listed
    from ..engine.pull import verify as verify_model

    chosen = [listed(name) for name in names] or [model for model in catalogue().values() if model.path.exists()]
    if not chosen:
        raise ModelError("No model has been pulled. Run `offline-mi models pull`.")
    for model in chosen:
        verify_model(model)
        click.echo(f"{model.name} is intact.")
