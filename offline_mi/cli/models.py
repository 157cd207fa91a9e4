"""`offline-mi models`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..vocabulary.errors import ModelError
from . import options
from .output import print_json, print_table

if TYPE_CHECKING:
    from ..engine.catalogue import CatalogueModel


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
                "the evaluator's" if not m.chats else "tested" if m.tested else "untested",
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
    from ..engine.model_files import verify as verify_model

    for model in _named_or_here(names):
        verify_model(model)
        click.echo(f"{model.name} is intact.")


@models.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def export(names: tuple[str, ...], folder: Path) -> None:
    """Copy verified models to FOLDER, such as a stick. Without a name, all that are here."""
    from ..engine.catalogue import catalogue
    from ..engine.model_files import export_model

    if str(folder).lower() in catalogue():
        raise click.UsageError(f"Name the folder to copy {folder} to.")
    for model in _named_or_here(names):
        click.echo(export_model(model, folder))


@models.command("import")
@click.argument("sources", metavar="FOLDER|FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
def import_(sources: tuple[Path, ...]) -> None:
    """Verify and install what `models export` wrote."""
    from ..engine.model_files import import_models

    for source in sources:
        for path in import_models(source):
            click.echo(path)


def _named_or_here(names: tuple[str, ...]) -> "list[CatalogueModel]":
    from ..engine.catalogue import catalogue, listed

    if not (chosen := [listed(name) for name in names] or [m for m in catalogue().values() if m.path.exists()]):
        raise ModelError("No model has been pulled. Run `offline-mi models pull`.")
    return chosen
