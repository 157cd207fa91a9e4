"""A trainer's own cases."""

from pathlib import PurePath

from starlette.responses import Response

from ..teaching.cases import draft_profile, profile_from
from ..vocabulary.errors import InputError, OfflineMIError
from ..vocabulary.profile_files import as_toml, install_profiles, installed_profile, own_profiles, profiles_in
from ..vocabulary.profiles import Profile
from ..vocabulary.settings import Settings
from ..vocabulary.topics import default_tree
from .visit import Visit, download, route

_LISTS = ("persona", "beliefs", "excuses", "hints", "plans")
_FIELDS = ("id", "name", "age", "behavior", "goal", "referral", "receptivity", "motivation", "topic", "voice", "credit")
_FORM = (*_FIELDS, *_LISTS, "replacing")


def _form(visit: Visit, fields: dict[str, str], error: OfflineMIError | None = None) -> Response:
    shown = dict.fromkeys(_FORM, "") | fields | {"description": visit["description"]}
    topics = default_tree().leaves()
    return visit.show("cases", 400 if error else 200, fields=shown, topics=topics, own=own_profiles(), error=error)


def _as_fields(profile: Profile) -> dict[str, str]:
    plain = {name: str(value or "") for name, value in profile if name in _FIELDS}
    lists = {name: "\n".join(getattr(profile, name)) for name in _LISTS}
    return plain | lists | {"motivation": profile.motivation.text, "topic": profile.motivation.topic[-1]}


def draft_case(visit: Visit) -> Response:
    settings = Settings.of(**visit.site.choices)
    try:
        model = visit.site.load(settings.model, settings.context_tokens)
        return _form(visit, _as_fields(draft_profile(model, visit["description"], settings.seed)))
    except OfflineMIError as error:
        return _form(visit, {}, error)


def keep_case(visit: Visit) -> Response:
    lists = {name: [line for line in visit[name].splitlines() if line.strip()] for name in _LISTS}
    try:
        # What the form has no field for stays as it was.
        earlier = dict(installed_profile(visit["replacing"])) if visit["replacing"] else {}
        profile = profile_from(earlier | {name: visit[name] for name in _FIELDS} | lists)
        install_profiles([profile], replacing=visit["replacing"])
    except OfflineMIError as error:
        return _form(visit, {name: visit[name] for name in _FORM}, error)
    return visit.go("/cases")


def import_cases(visit: Visit) -> Response:
    if not visit.files:
        raise InputError("Choose a profile's file first.")
    install_profiles([profile for name, content in visit.files for profile in profiles_in(PurePath(name), content)])
    return visit.go("/cases")


def share_case(visit: Visit) -> Response:
    profile = installed_profile(visit.path["id"])
    return download(f"{profile.id}.toml", as_toml(profile).encode())


ROUTES = [
    route("GET /cases", lambda visit: _form(visit, {})),
    route("POST /cases", keep_case),
    route("POST /cases/draft", draft_case),
    route("POST /cases/import", import_cases),
    route("GET /cases/{id}/file", share_case),
    route(
        "GET /cases/{id}", lambda v: _form(v, _as_fields(installed_profile(v.path["id"])) | {"replacing": v.path["id"]})
    ),
]
