"""Choosing a client, talking, and the debrief."""

from collections.abc import Callable
from typing import Any

from starlette.responses import RedirectResponse, Response

from ..session import opening
from ..session.history import delete_saved, read_saved
from ..session.moderator import ending_of
from ..session.records import Exchange, Header
from ..session.session import Session
from ..teaching.debrief import Debrief, debrief_of
from ..vocabulary.clinic import Clinic
from ..vocabulary.errors import InputError
from ..vocabulary.profile_files import installed_profile, list_profiles
from ..vocabulary.prompts import phrases
from .rooms import Room
from .visit import Visit, download, route


def home(visit: Visit) -> Response:
    listed = [room.session for room in visit.site.rooms if visit.may_list(room.session.header)]
    return visit.show("home", profiles=list_profiles(), open_sessions=listed, behaviors=Clinic.load().behaviors)


def begin(visit: Visit) -> Response:
    common: dict[str, Any] = visit.site.choices | {"learner": visit["learner"], "load": visit.site.load}
    session: Session
    if visit["role"] == "client":
        common["learner"] = visit["own_name"]
        session = opening.counsel(visit["behavior"] or None, **common)
    else:
        common |= {"profile": installed_profile(visit["profile"] or visit["watch"]), "difficulty": visit["difficulty"]}
        session = opening.watch(**common) if visit["watch"] else opening.practice(test=bool(visit["test"]), **common)
    return _enter(visit, session)


def watch_same_client(visit: Visit) -> Response:
    header, site = _stored(visit)[0], visit.site
    if not header.profile:
        raise InputError("That session had no simulated client.")
    return _enter(visit, opening.watch(header.profile, learner=header.learner, load=site.load, **site.choices))


def _stored(visit: Visit) -> tuple[Header, list[Exchange]]:
    """Looking at a saved session doesn't open it, which would lock it."""
    room = visit.site.rooms.if_open(visit.path["id"])
    source = room.session if room else read_saved(visit.path["id"])
    return source.header, source.exchanges


def _debrief(visit: Visit) -> Debrief:
    header, exchanges = _stored(visit)
    last = visit.site.last_debrief
    if not last or last[0] != (header.id, len(exchanges)):
        last = visit.site.last_debrief = (header.id, len(exchanges)), debrief_of(header, exchanges, visit.site.load)
    return last[1]


def _enter(visit: Visit, session: Session, draft: str = "") -> Response:
    visit.site.rooms.add(session, draft)
    return RedirectResponse(f"{visit.site.base}/sessions/{session.id}", 303)


def _room(visit: Visit) -> Room:
    return visit.site.rooms[visit.path["id"]]


def _show(visit: Visit, name: str, room: Room) -> Response:
    header, exchanges = room.session.header, room.session.exchanges
    return visit.show(
        name,
        room=room,
        session=room.session,
        exchanges=exchanges,
        feedback=room.feedback(),
        ending=ending_of(header, exchanges),
        learner=header.learner or "",
        caveat=phrases("teaching/feedback")["caveat"],
    )


def _action(act: Callable[[Room, Visit], None]) -> Callable[[Visit], Response]:
    def handle(visit: Visit) -> Response:
        act(room := _room(visit), visit)
        return _show(visit, "turns", room)

    return handle


def keep_draft(visit: Visit) -> Response:
    if room := visit.site.rooms.if_open(visit.path["id"]):
        room.draft = visit["message"]
    return Response(status_code=204)


def go_back(visit: Visit) -> Response:
    session, number = _room(visit).session, visit.path["number"]
    branch = session.branch(number)
    return _enter(visit, branch, [exchange.said for exchange in session.exchanges if exchange.said][number - 1])


def end(visit: Visit) -> Response:
    visit.site.rooms.close(visit.path["id"])
    return visit.go("/")


def delete(visit: Visit) -> Response:
    visit.site.rooms.close(visit.path["id"])
    visit.site.last_debrief = None
    delete_saved(visit.path["id"])
    return visit.go("/history")


def show_debrief(visit: Visit) -> Response:
    found = _debrief(visit)
    return visit.show("debrief", debrief=found, session_id=visit.path["id"], learner=found.standing.learner or "")


ROUTES = [
    route("GET /", home),
    route("POST /sessions", begin),
    route("GET /sessions/{id}", lambda visit: _show(visit, "session", _room(visit))),
    route("POST /sessions/{id}/wait", _action(lambda room, _: room.wait())),
    route("POST /sessions/{id}/say", _action(lambda room, visit: room.say(visit["message"], visit["seen"]))),
    route("POST /sessions/{id}/hint", _action(lambda room, _: room.ask_for_hint())),
    route("POST /sessions/{id}/on", _action(lambda room, _: room.go_on())),
    route("POST /sessions/{id}/save", _action(lambda room, _: room.save())),
    route("POST /sessions/{id}/draft", keep_draft),
    route("POST /sessions/{id}/back/{number:int}", go_back),
    route("POST /sessions/{id}/watch", watch_same_client),
    route("POST /sessions/{id}/end", end),
    route("POST /sessions/{id}/delete", delete),
    route("GET /sessions/{id}/debrief", show_debrief),
    route(
        "GET /sessions/{id}/debrief.html",
        lambda v: download(f"debrief-{v.path['id']}.html", _debrief(v).as_html()),
    ),
]
