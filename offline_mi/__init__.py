"""Motivational interviewing on a laptop, with nothing leaving it.

import offline_mi

with offline_mi.practice("p12") as session:
    print(session.say("What brings you in today?").text)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .coding.scoring import score
    from .evaluation.evaluating import evaluate
    from .session.opening import counsel, practice, resume, watch
    from .study.running import simulate
    from .teaching.coach import hint
    from .teaching.debrief import debrief
    from .teaching.feedback import feedback_on
    from .teaching.progress import progress
    from .vocabulary.errors import OfflineMIError
    from .vocabulary.profile_files import list_profiles, load_profile

__all__ = [
    "OfflineMIError",
    "counsel",
    "debrief",
    "evaluate",
    "feedback_on",
    "hint",
    "list_profiles",
    "load_profile",
    "practice",
    "progress",
    "resume",
    "score",
    "simulate",
    "watch",
]

_MODULES = {
    "OfflineMIError": "vocabulary.errors",
    "list_profiles": "vocabulary.profile_files",
    "load_profile": "vocabulary.profile_files",
    "debrief": "teaching.debrief",
    "evaluate": "evaluation.evaluating",
    "feedback_on": "teaching.feedback",
    "hint": "teaching.coach",
    "progress": "teaching.progress",
    "simulate": "study.running",
    "score": "coding.scoring",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `offline-mi --help` loads neither llama.cpp nor numpy.
    if name not in __all__:
        raise AttributeError(f"module 'offline_mi' has no attribute '{name}'")
    return getattr(import_module(f".{_MODULES.get(name, 'session.opening')}", __name__), name)
