"""`offline-mi profiles`"""

from typing import TYPE_CHECKING

import click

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
    """Keep the profiles in a TOML, JSON or CAMI file, so that their ids find them."""
    from ..vocabulary.profile_files import install_profiles, read_profiles

    found = read_profiles(source)
    install_profiles(found)
    click.echo(f"Imported {', '.join(profile.id for profile in found)}.")
