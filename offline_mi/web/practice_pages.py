"""Choosing a client, talking, and the debrief."""

from collections.abc import Callable
from typing import Any

from starlette.responses import Response

from ..session import opening
from ..session.history import delete_saved
from ..session.moderator import ending_of
from ..session.session import Session
from ..vocabulary.clinic import Clinic
from ..vocabulary.dialogue import MAX_MESSAGE_CHARACTERS
from ..vocabulary.profile_files import installed_profile, list_profiles
from .rooms import Room
from .visit import Visit, download, route


def home(visit: Visit) -> Response:
    # Someone's real life is listed for nobody but the one who gave their name.
    mine = [room.session for room in visit.site.rooms if room.session.header.belongs_to(visit["learner"])]
    listed = [session for session in mine if session.header.learner or session.header.role != "client"]
    return visit.show("home", profiles=list_profiles(), open_sessions=listed, behaviors=Clinic.load().behaviors)


def begin(visit: Visit) -> Response:
    common: dict[str, Any] = visit.site.choices | {"learner": visit["learner"], "load": visit.site.load}
    session: Session
    if visit["role"] == "client":
        session = opening.counsel(visit["behavior"] or None, **common)
    else:
        common |= {"profile": installed_profile(visit["profile"] or visit["watch"]), "difficulty": visit["difficulty"]}
        session = opening.watch(**common) if visit["watch"] else opening.practice(test=bool(visit["test"]), **common)
    return _enter(visit, session)


def _enter(visit: Visit, session: Session, draft: str = "") -> Response:
    visit.site.rooms.add(session, draft)
    return visit.go(f"/sessions/{session.id}")


def _room(visit: Visit) -> Room:
    return visit.site.rooms[visit.path["id"]]


def _show(visit: Visit, name: str) -> Response:
    room = _room(visit)
    header, exchanges = room.session.header, room.session.exchanges
    return visit.show(
        name,
        room=room,
        session=room.session,
        exchanges=exchanges,
        feedback=room.feedback(),
        ending=ending_of(header, exchanges),
        learner=header.learner or "",
        longest=MAX_MESSAGE_CHARACTERS,
    )


def _action(act: Callable[[Room, Visit], None]) -> Callable[[Visit], Response]:
    def handle(visit: Visit) -> Response:
        act(_room(visit), visit)
        return _show(visit, "turns")

    return handle


def keep_draft(visit: Visit) -> Response:
    for room in visit.site.rooms:
        if room.session.id == visit.path["id"] and not room.pending:
            room.draft = visit["message"][:MAX_MESSAGE_CHARACTERS]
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
    delete_saved(visit.path["id"])
    return visit.go("/history")


def show_debrief(visit: Visit) -> Response:
    room = _room(visit)
    return visit.show(
        "debrief", debrief=room.debrief(), session=room.session, learner=room.session.header.learner or ""
    )


ROUTES = [
    route("GET /", home),
    route("POST /sessions", begin),
    route("GET /sessions/{id}", lambda visit: _show(visit, "session")),
    route("POST /sessions/{id}/wait", _action(lambda room, _: room.wait())),
    route("POST /sessions/{id}/say", _action(lambda room, visit: room.say(visit["message"], visit["seen"]))),
    route("POST /sessions/{id}/hint", _action(lambda room, _: room.ask_for_hint())),
    route("POST /sessions/{id}/on", _action(lambda room, _: room.go_on())),
    route("POST /sessions/{id}/save", _action(lambda room, _: room.save())),
    route("POST /sessions/{id}/draft", keep_draft),
    route("POST /sessions/{id}/back/{number:int}", go_back),
    route("POST /sessions/{id}/end", end),
    route("POST /sessions/{id}/delete", delete),
    route("GET /sessions/{id}/debrief", show_debrief),
    route(
        "GET /sessions/{id}/debrief.html",
        lambda v: download(f"debrief-{v.path['id']}.html", _room(v).debrief().as_html()),
    ),
]
