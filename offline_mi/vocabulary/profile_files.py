"""Finding a profile by id or path, in TOML, JSON, CSV or CAMI's format."""

import os
import re
from pathlib import Path, PurePath
from typing import Any

import tomli_w
from pydantic import ConfigDict, Field

from .errors import InputError
from .files import MAX_SETTINGS_BYTES, decoded, parsed, private_folder, read_bytes, write_private
from .labels import Speaker, State
from .locations import DATA, home
from .profile_sheets import fields_in_rows
from .profiles import Profile
from .records import Record
from .terminal import tell


class _CamiProfile(Record):
    model_config = ConfigDict(extra="ignore")

    topic: str
    Behavior: str
    Personas: list[str]
    Beliefs: list[str] = Field(default_factory=list)
    plans: list[str] = Field(default_factory=list, alias="Acceptable Plans")
    Motivation: tuple[str, str, str, str]
    suggestibilities: list[float] = Field(min_length=1)
    speakers: list[Speaker] = Field(default_factory=list)
    utterances: list[str] = Field(default_factory=list)
    states: list[str] = Field(default_factory=list)

    def style(self) -> list[str]:
        """A few of the client's lines, from before the turning point that would give the motivation away."""
        lines = []
        for speaker, text, state in zip(self.speakers, self.utterances, self.states, strict=False):
            if state != State.PRECONTEMPLATION:
                break
            if speaker is Speaker.CLIENT and 20 < len(text) < 200:
                lines.append(text)
        return lines[:3]

    def as_fields(self) -> dict[str, Any]:
        fine, coarse, superclass, sentence = self.Motivation
        return {
            "behavior": self.Behavior,
            "goal": self.topic,
            "persona": self.Personas,
            "beliefs": self.Beliefs,
            "plans": self.plans,
            "receptivity": sum(self.suggestibilities) // len(self.suggestibilities),
            "motivation": {"topic": [superclass, coarse, fine], "text": sentence},
            "style": self.style(),
            "reference": [{"speaker": s, "text": t} for s, t in zip(self.speakers, self.utterances, strict=False)],
            "initial_state": self.states[0] if self.states else State.PRECONTEMPLATION,
            "final_state": self.states[-1] if self.states else State.PREPARATION,
        }


def _from_fields(fields: Any, name: str, source: object) -> Profile:
    if not isinstance(fields, dict):
        raise InputError(f"{source}: expected one profile, with fields such as behavior and persona.")
    if "Personas" in fields:
        fields = _CamiProfile.checked(fields, source).as_fields()
    default_id = re.sub(r"\W+", "-", name).strip("-")[-64:] or "client"
    return Profile.checked({"id": default_id} | {k.strip().lower(): v for k, v in fields.items()}, source)


def read_profiles(source: str) -> list[Profile]:
    """The profiles in a file. `FILE.jsonl:N` is line N alone, counted from 1."""
    numbered = re.fullmatch(r"(.*\.jsonl):(\d{1,9})", source, re.IGNORECASE)
    path = Path(os.path.expanduser(numbered[1] if numbered else source))  # noqa: PTH111  (Path's raises on ~name)
    return profiles_in(path, read_bytes(path, MAX_SETTINGS_BYTES), int(numbered[2]) if numbered else None)


def profiles_in(path: PurePath, content: bytes, line: int | None = None) -> list[Profile]:
    text, suffix = decoded(content, path), path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        return [_from_fields(fields_in_rows(text, path), path.stem, path)]
    if suffix != ".jsonl":
        return [
            _from_fields(
                parsed(text, path, as_json=text.lstrip().startswith("{") or suffix == ".json"), path.stem, path
            )
        ]
    lines = {n: each for n, each in enumerate(text.split("\n"), 1) if each.strip()}
    if not lines:
        raise InputError(f"{path}: the file is empty.")
    if line is not None and line not in lines:
        raise InputError(f"{path} has no profile on line {line}. Its lines run from 1 to {max(lines)}.")
    return [
        _from_fields(parsed(lines[n], f"{path}:{n}", as_json=True), f"{path.stem}-{n}", f"{path}:{n}")
        for n in (lines if line is None else [line])
    ]


def _installed() -> dict[str, Path]:
    folders = (DATA / "profiles", home() / "profiles")
    return {path.stem.lower(): path for folder in folders for path in sorted(folder.glob("[!.]*.toml"))}


def list_profiles() -> list[Profile]:
    """One faulty file of the user's is named, and hides no other."""
    profiles = []
    for path in _installed().values():
        try:
            profiles.append(Profile.checked(dict(read_profiles(str(path))[0]) | {"id": path.stem}, path))
        except InputError as error:
            tell(f"Skipped {error}")
    return profiles


def own_profiles() -> list[Profile]:
    installed = _installed()
    return [profile for profile in list_profiles() if not installed[profile.id.lower()].is_relative_to(DATA)]


def installed_profile(name: str) -> Profile:
    """By its id alone, never from a path."""
    if name.lower() not in _installed():
        raise InputError(f"No profile '{name}'. Run `offline-mi profiles list`.")
    return load_profile(name)


def load_profile(source: str | Path) -> Profile:
    """The profile with this id, or in this file."""
    source = str(_installed().get(str(source).lower(), source))
    if not Path(source).suffix and not Path(source).is_file():
        raise InputError(f"No profile '{source}'. Run `offline-mi profiles list`.")
    found = read_profiles(source)
    if len(found) > 1:
        raise InputError(f"{source} holds {len(found)} profiles. Name a line, as in {source}:1")
    return found[0]


def as_toml(profile: Profile) -> str:
    unused = set() if profile.reference else {"reference"}
    return tomli_w.dumps(profile.model_dump(mode="json", exclude_none=True, exclude=unused))


def install_profiles(profiles: list[Profile], replacing: str = "") -> None:
    """Keep profiles in the user's folder, where their ids find them."""
    taken = {name for name, path in _installed().items() if name != replacing.lower() or path.is_relative_to(DATA)}
    for profile in profiles:
        if profile.id.lower() in taken:
            raise InputError(f"There is a profile '{profile.id}' already. Give this one another id.")
        taken.add(profile.id.lower())
    for profile in profiles:
        write_private(private_folder("profiles") / f"{profile.id}.toml", as_toml(profile).encode())
