"""A trainer's own case, drafted from a paragraph under the profile's grammar."""

from typing import Any

from ..engine.grammar import json_grammar
from ..engine.requests import LanguageModel, Prompt, Sampling
from ..readers.meaning import topic_odds
from ..readers.network import shipped_network
from ..readers.schemas import ProfileDraft
from ..session.background import finish
from ..vocabulary.errors import InputError, ModelError
from ..vocabulary.labels import likeliest
from ..vocabulary.profiles import Profile
from ..vocabulary.prompts import render
from ..vocabulary.records import one_line
from ..vocabulary.settings import seed_for
from ..vocabulary.topics import default_tree

MAX_DESCRIPTION_CHARACTERS = 4000
_TRIES = 2


def draft_profile(model: LanguageModel, description: str, seed: int) -> Profile:
    if not 0 < len(description := one_line(description)) <= MAX_DESCRIPTION_CHARACTERS:
        raise InputError(f"Describe the client in a paragraph of up to {MAX_DESCRIPTION_CHARACTERS:,} characters.")
    prompt = Prompt("", tail=render("teaching/profile", description=description))
    for attempt in range(_TRIES):
        sampling = Sampling(seed_for(seed, attempt), temperature=0.4, enough=500, limit=500)
        if answer := finish(model.write(prompt, json_grammar("profile"), sampling)):
            fields = ProfileDraft.model_validate_json(answer).model_dump() | {"credit": "model-written"}
            fields["behavior"] = fields.pop("habit_as_one_noun")
            return profile_from(fields)
    raise ModelError("The model finished no profile. Try a shorter description, or fill in the form.")


def profile_from(fields: dict[str, Any]) -> Profile:
    """From a form's fields. Without a topic, the one nearest to the motivation is taken."""
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    text, topic = str(given.pop("motivation", "")), given.pop("topic", None)
    nearest = topic or likeliest(topic_odds(shipped_network(), text[:500], default_tree())).path
    default_id = "".join(filter(str.isalnum, str(given.get("name", "")).lower())) or "client"
    return Profile.checked({"id": default_id} | given | {"motivation": {"topic": nearest, "text": text}}, "The profile")
