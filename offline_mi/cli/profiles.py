"""`offline-mi profiles`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..vocabulary.terminal import tell
from . import options
from .output import print_json, print_table

if TYPE_CHECKING:
    from ..vocabulary.profiles import Profile


@click.group()
def profiles() -> None:
    """The simulated clients."""


def referral(profile: "Profile") -> str:
    """What a counselor would know before the session."""
    who = f"{profile.name}, {profile.age}" if profile.age else profile.name
    return f"{who} ({profile.id}). Behavior: {profile.behavior}. Goal: {profile.goal}. {profile.referral}".strip()


@profiles.command("list")
@options.as_json
def list_(as_json: bool) -> None:
    """List the clients. The JSON includes their hidden motivations."""
    from ..vocabulary.profile_files import list_profiles

    found = list_profiles()
    if as_json:
        print_json([profile.model_dump(mode="json") for profile in found])
    else:
        rows = [(p.id, p.name, p.age or "", p.behavior, f"{p.receptivity} of 5") for p in found]
        print_table(["Id", "Name", "Age", "Behavior", "Receptivity"], rows)


@profiles.command()
@click.argument("source", metavar="ID|FILE")
@click.option("--answers", is_flag=True, help="Show the whole profile, as TOML that you can copy and edit.")
def show(source: str, answers: bool) -> None:
    """Show a client's referral note."""
    from ..vocabulary.profile_files import as_toml, load_profile

    profile = load_profile(source)
    click.echo(
        as_toml(profile) if answers else f"{referral(profile)}\nAdd --answers to see what the client keeps back."
    )


@profiles.command("import")
@click.argument("source", metavar="FILE")
def import_(source: str) -> None:
    """Keep the profiles in a TOML, JSON, CSV or CAMI file, so that their ids find them."""
    from ..vocabulary.profile_files import install_profiles, read_profiles

    found = read_profiles(source)
    install_profiles(found)
    click.echo(f"Imported {', '.join(profile.id for profile in found)}.")


@profiles.command()
@click.argument("description", required=False)
@options.output("--out", ".toml", help="Write it here, in place of printing it.")
@options.model
@options.seed
def new(description: str | None, out: Path | None, model: str | None, seed: int | None) -> None:
    """Make a profile from a paragraph of DESCRIPTION, or without one, by answering questions."""
    from ..engine.loading import load_model
    from ..teaching.cases import draft_profile, profile_from
    from ..vocabulary.files import write_private
    from ..vocabulary.profile_files import as_toml
    from ..vocabulary.settings import Settings

    if out and out.exists():
        raise click.UsageError(f"{out} exists. Choose another name.")
    if description is None:
        profile = profile_from(_answers())
    else:
        settings = Settings.of(model=model, seed=seed)
        profile = draft_profile(load_model(settings.model, settings.context_tokens), description, settings.seed)
    if out:
        write_private(out, as_toml(profile).encode())
    else:
        click.echo(as_toml(profile), nl=False)
    tell("Read and edit it. Then pass the file to `chat --profile`, or keep it with `profiles import`.")


def _answers() -> dict[str, object]:
    def ask(question: str, longest: int = 500, default: str | None = None) -> str:
        while len(answer := str(click.prompt(question, default, show_default=False, err=True))) > longest:
            tell(f"Keep it to {longest} characters.")
        return answer

    def several(question: str) -> list[str]:
        tell(f"{question}. One on each line; an empty line ends the list.")
        return list(iter(lambda: ask(" ", default=""), ""))

    return {
        "name": ask("Name", 40),
        "behavior": ask("Behavior, such as drinking"),
        "goal": ask("Goal, such as drinking less"),
        "receptivity": click.prompt("Receptivity, 1 to 5", 3, type=click.IntRange(1, 5), err=True),
        "persona": several('Facts, such as "You drive a bus."'),
        "motivation": ask('The hidden motivation, such as "You want to see your son graduate."'),
        "beliefs": several('Beliefs, such as "You believe it calms you."'),
        "plans": several('Plans, such as "You could walk after dinner."'),
    }
