"""Finding a profile by id or path, in TOML, JSON or CAMI's format."""

import re
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ConfigDict, Field

from .errors import InputError, storing
from .labels import Speaker, State
from .locations import DATA, home
from .profiles import Profile
from .records import Record, parsed, read_fields, read_text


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
    path = Path(numbered[1] if numbered else source).expanduser()
    if path.suffix.lower() != ".jsonl":
        return [_from_fields(read_fields(path), path.stem, path)]
    lines = {n: line for n, line in enumerate(read_text(path).split("\n"), 1) if line.strip()}
    if not lines:
        raise InputError(f"{path}: the file is empty.")
    if numbered and int(numbered[2]) not in lines:
        raise InputError(f"{path} has no profile on line {numbered[2]}. Its lines run from 1 to {max(lines)}.")
    return [
        _from_fields(parsed(lines[n], f"{path}:{n}", as_json=True), f"{path.stem}-{n}", f"{path}:{n}")
        for n in ([int(numbered[2])] if numbered else lines)
    ]


def _installed() -> dict[str, Path]:
    folders = (DATA / "profiles", home() / "profiles")
    return {path.stem.lower(): path for folder in folders for path in sorted(folder.glob("*.toml"))}


def list_profiles() -> list[Profile]:
    return [read_profiles(str(path))[0] for path in _installed().values()]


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
    return tomli_w.dumps(profile.model_dump(mode="json", exclude_none=True))


def install_profiles(profiles: list[Profile]) -> None:
    """Keep profiles in the user's folder, where their ids find them."""
    taken = set(_installed())
    for profile in profiles:
        if profile.id.lower() in taken:
            raise InputError(f"There is a profile '{profile.id}' already. Give this one another id.")
        taken.add(profile.id.lower())
    folder = home() / "profiles"
    with storing(f"profiles to {folder}"):
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        for profile in profiles:
            draft = folder / f"{profile.id}.part"
            draft.write_text(as_toml(profile), encoding="utf-8")
            draft.replace(draft.with_suffix(".toml"))
