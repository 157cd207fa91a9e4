"""Which sessions a study consists of, and whether a folder may take them."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from ..engine.loading import model_file
from ..engine.model_files import checksum_of
from ..session.log import Saved, is_begun, read_log
from ..session.records import Header, Terms
from ..vocabulary.errors import InputError
from ..vocabulary.profile_files import list_profiles, load_profile, read_profiles
from ..vocabulary.profiles import Profile
from ..vocabulary.rules import RuleBook
from ..vocabulary.settings import Settings, seed_for
from ..vocabulary.topics import TopicTree

MAX_SESSIONS = 100_000


def profiles_named(sources: Iterable[str | Path | Profile]) -> list[Profile]:
    """Each source is an id, a file, a line of a file, or "all"."""
    found: dict[str, Profile] = {}
    for source in sources:
        if isinstance(source, Profile):
            profiles = [source]
        elif str(source).lower() == "all":
            profiles = list_profiles()
        else:
            profiles = read_profiles(str(source)) if str(source).lower().endswith(".jsonl") else [load_profile(source)]
        for profile in profiles:
            if found.setdefault(profile.id.lower(), profile) != profile:
                raise InputError(f"Two different profiles have the id '{profile.id}'. Give one another id.")
    return list(found.values())


def plan(
    profiles: Sequence[Profile],
    counselors: Sequence[str],
    clients: Sequence[str],
    sessions: int,
    *,
    seed: int = 0,
    max_turns: int | None = None,
    until: str | None = None,
    topics: str | Path | None = None,
    rules: str | Path | None = None,
    **choices: Any,
) -> list[Header]:
    """A header for each session. A profile's nth session has the same seed under every method."""
    count = len(profiles) * len(counselors) * len(clients) * sessions
    if not 0 < count <= MAX_SESSIONS:
        raise InputError(f"A study may have 1 to {MAX_SESSIONS:,} sessions, and this one has {count:,}.")
    common = Settings.of(seed=seed, **choices)
    stop_rules = {name: value for name, value in (("max_turns", max_turns), ("until", until)) if value is not None}
    terms = Terms.checked({"seed": seed, "settings": {}} | stop_rules, "Study")
    methods = {
        (method.counselor, method.client): method
        for counselor, client in product(counselors, clients)
        for method in [Settings.of(seed=seed, counselor=counselor, client=client, **choices)]
    }.values()
    for method, profile in product(methods, profiles):
        _check_reference(method, profile)
    given = {
        "tree": TopicTree.load(Path(topics)) if topics else None,
        "rules": RuleBook.load(Path(rules)) if rules else None,
    }
    checksums = {name: _checksum(name) for name in dict.fromkeys(name for method in methods for name in method.models)}
    terms = terms.model_copy(update={"settings": _flattened(common, checksums)})
    return [
        Header(
            id=f"{method.counselor}.{method.client}.{profile.id}.{number}",
            role="observer",
            settings=method.model_copy(update={"seed": seed_for(seed, profile.id, number) % 1_000_000_000}),
            profile=profile,
            terms=terms,
            checksums={name: checksums[name] for name in method.models},
            **given,
        )
        # A profile's sessions run side by side, so that they share what they have in common.
        for number, profile, method in product(range(1, sessions + 1), profiles, methods)
    ]


def logs_in(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("[!.]*.jsonl")) if is_begun(path)]


def check_folder(folder: Path, headers: Sequence[Header]) -> None:
    """A folder takes more profiles, methods and sessions, but nothing that would make its results incomparable."""
    profiles = {header.profile.id: header.profile for header in headers if header.profile}
    checksums = {name: checksum for header in headers for name, checksum in header.checksums.items()}
    for saved in map(read_log, logs_in(folder)):
        if difference := _difference(saved, headers[0], profiles, checksums):
            raise InputError(f"{folder} holds a study with other settings ({difference}). Choose another folder.")


def _difference(saved: Saved, ours: Header, profiles: dict[str, Profile], checksums: dict[str, str]) -> str | None:
    theirs = saved.header
    if not theirs.terms or not theirs.profile or not ours.terms:
        return f"{saved.path.name} is no part of a study"
    before, now = (
        terms.settings | terms.model_dump(exclude={"settings"}) | {"version": version}
        for terms, version in ((theirs.terms, theirs.version), (ours.terms, ours.version))
    )
    if changed := next((name for name in now if before.get(name) != now[name]), None):
        return f"{changed.replace('_', ' ')} was {before.get(changed)}, and is now {now[changed]}"
    others = {
        "another topic tree": theirs.tree != ours.tree,
        "other rules": theirs.rules != ours.rules,
        f"another profile {theirs.profile.id}": profiles.get(theirs.profile.id, theirs.profile) != theirs.profile,
        "another model file": any(checksums.get(name, old) != old for name, old in theirs.checksums.items()),
    }
    return next((what for what, differs in others.items() if differs), None)


def _check_reference(method: Settings, profile: Profile) -> None:
    if not profile.reference and (method.star.replays or "reference" in method.masc.briefing):
        name = method.counselor if method.star.replays else method.client
        raise InputError(f"'{name}' needs profiles with a reference dialogue, as CAMI's have. {profile.id} has none.")


def _checksum(name: str) -> str:
    model_file(name)
    return checksum_of(name)


def _flattened(settings: Settings, checksums: dict[str, str]) -> dict[str, Any]:
    fields = settings.model_dump(mode="json", exclude={"seed", "client", "counselor"})
    fields["model"] = checksums[settings.model]
    fields |= {name: [checksums[model] for model in fields[name]] for name in ("writer_models", "judge_models")}
    return dict(fields.pop("masc") | fields.pop("star") | fields)
