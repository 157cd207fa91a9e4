"""Starting a session of each kind, and resuming a saved one."""

from pathlib import Path
from typing import Any

from ..engine.loading import load_model
from ..vocabulary.errors import InputError
from ..vocabulary.profile_files import load_profile
from ..vocabulary.profiles import Profile
from ..vocabulary.settings import Settings
from ..vocabulary.topics import TopicTree
from .casting import Loader
from .history import claim_saved
from .records import Header
from .session import Counseling, Demonstration, Practice, Session

RECEPTIVITY = {"easy": 5, "medium": 3, "hard": 1}


def _profile(source: str | Path | Profile, difficulty: str | None) -> Profile:
    profile = source if isinstance(source, Profile) else load_profile(source)
    if difficulty and difficulty not in RECEPTIVITY:
        raise InputError(f"No difficulty '{difficulty}'. Choose from: {', '.join(RECEPTIVITY)}.")
    return profile.model_copy(update={"receptivity": RECEPTIVITY[difficulty]}) if difficulty else profile


def _header(settings: dict[str, Any], topics: str | Path | None = None, **fields: object) -> Header:
    tree = TopicTree.load(Path(topics)) if topics else None
    return Header.checked(fields | {"tree": tree, "settings": Settings.of(**settings)}, "Session")


def practice(
    profile: str | Path | Profile,
    *,
    difficulty: str | None = None,
    learner: str | None = None,
    test: bool = False,
    save: bool = True,
    load: Loader = load_model,
    **settings: Any,
) -> Practice:
    """Counsel a simulated client. `settings` are those of `Settings.of`, such as model, preset and seed."""
    header = _header(settings, role="counselor", profile=_profile(profile, difficulty), learner=learner, is_test=test)
    return Practice.begin(header, save=save, load=load)


def counsel(
    behavior: str | None = None,
    *,
    goal: str | None = None,
    topics: str | Path | None = None,
    learner: str | None = None,
    save: bool = False,
    load: Loader = load_model,
    **settings: Any,
) -> Counseling:
    """Talk to the counselor. It is someone's real life, so nothing is saved unless asked."""
    header = _header(settings, topics, role="client", behavior=behavior, goal=goal, learner=learner)
    return Counseling.begin(header, save=save, load=load)


def watch(
    profile: str | Path | Profile,
    *,
    difficulty: str | None = None,
    topics: str | Path | None = None,
    learner: str | None = None,
    save: bool = True,
    load: Loader = load_model,
    **settings: Any,
) -> Demonstration:
    """Watch the counselor work with a simulated client."""
    header = _header(settings, topics, role="observer", profile=_profile(profile, difficulty), learner=learner)
    return Demonstration.begin(header, save=save, load=load)


def resume(session_id: str, *, save: bool = True, load: Loader = load_model) -> Session:
    """Continue a saved session, with the settings that it began with."""
    claim, log, saved = claim_saved(session_id)
    if not save:
        claim.release()
    kinds: dict[str, type[Session]] = {"counselor": Practice, "client": Counseling, "observer": Demonstration}
    return kinds[saved.header.role](saved.header, saved.exchanges, (claim, log) if save else None, load)
