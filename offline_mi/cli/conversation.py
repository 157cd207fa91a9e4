"""A session in the terminal, or over a pipe."""

import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress

import click
from rich.console import Console
from rich.text import Text

from ..client.records import ClientTurn
from ..counselor.records import CounselorTurn
from ..counselor.safety import crisis_numbers
from ..engine.loading import devices_in_use
from ..session.session import Counseling, Demonstration, Practice, Session
from ..teaching.coach import hint
from ..teaching.debrief import debrief
from ..teaching.feedback import feedback_on
from ..vocabulary.errors import InputError, OfflineMIError
from ..vocabulary.labels import Action, Speaker
from ..vocabulary.prompts import phrases
from .debrief import print_debrief
from .explain import explanation
from .output import print_json
from .passphrase import unlock_sessions
from .profiles import referral

_HELP = """/hint      what CAMI would say here, and why
/undo      take back your last message
/back N    go back to before your Nth message, in a copy of this session
/debrief   look back on the session, and see what the client kept back
/save      save this conversation, and each turn from now on
/end       finish (so does Ctrl-D)
Ctrl-C cancels a reply that is being written."""
_COMMAND = re.compile(r"(/[a-z]+)(?: +(\d{1,6}))?", re.IGNORECASE)


class Conversation:
    """Turns go to standard output. Everything else goes to standard error."""

    def __init__(self, session: Session, *, explain: bool, as_json: bool) -> None:
        self._session = session
        self._explain = explain
        self._as_json = as_json
        self._is_live = sys.stdin.isatty() and not as_json
        self._out = Console(markup=False, highlight=False, emoji=False, soft_wrap=not sys.stdout.isatty())
        self._aside = Console(
            markup=False, highlight=False, emoji=False, soft_wrap=not sys.stderr.isatty(), stderr=True
        )
        self._numbers = crisis_numbers()
        profile = session.header.profile
        self._names = {Speaker.COUNSELOR: "Counselor", Speaker.CLIENT: profile.name if profile else "You"}
        self._has_failed = False
        self._debriefed = 0

    def run(self) -> None:
        self._introduce()
        try:
            if isinstance(self._session, Demonstration):
                self._watch(self._session)
            else:
                for message in self._messages():
                    self._take(message)
                self._finish()
        finally:
            session = self._session
            session.close()
            self._note(
                f"Saved. To continue: offline-mi chat --resume {session.id}"
                if session.is_saved
                else "Nothing was saved."
                if not session.header.branched_from
                else "Nothing more was saved."
            )
        if self._has_failed and not self._is_live:
            raise click.exceptions.Exit(1)

    def _finish(self) -> None:
        session = self._session
        if not any(exchange.said for exchange in session.exchanges):
            if not self._is_live:
                session.wait_until_ready()
        elif isinstance(session, Practice) and self._is_live and self._debriefed != len(session.exchanges):
            with suppress(click.Abort):
                if click.confirm("See the debrief? It reveals what the client kept back.", default=True, err=True):
                    self._take("/debrief")

    def _introduce(self) -> None:
        session = self._session
        if isinstance(session, Counseling):
            self._aside.print(session.notice)
        elif session.header.profile:
            self._aside.print(referral(session.header.profile))
        if self._is_live and not isinstance(session, Demonstration):
            start = "" if session.exchanges else "You speak first. "
            if isinstance(session, Practice):
                self._note(phrases("teaching/feedback")["caveat"])
            self._note(f"{start}Type /help for commands. Running on {', '.join(devices_in_use())}.\n")
        if not self._as_json:
            for turn in session.dialogue:
                self._speak(turn.speaker, turn.text)
        elif isinstance(session, Counseling) and len(session.exchanges) == 1:
            # Scripts count on one object for each message that they send.
            self._aside.print(session.opening.text)

    def _messages(self) -> Iterator[str]:
        for line in self._typed() if self._is_live else sys.stdin:
            message = line.removeprefix("\ufeff").strip()
            if message.lower() in ("/end", "/quit", "/exit"):
                return
            if message:
                yield message

    def _typed(self) -> Iterator[str]:
        from prompt_toolkit import PromptSession

        # Its history stays in memory.
        editor: PromptSession[str] = PromptSession([("bold", "You: ")])
        while True:
            try:
                yield editor.prompt()
            except KeyboardInterrupt:
                self._note("Type /end to finish.")
            except EOFError:
                return

    def _take(self, message: str) -> None:
        session = self._session
        assert isinstance(session, Practice | Counseling)
        try:
            if command := _COMMAND.fullmatch(message):
                self._command(command[1].lower(), int(command[2] or 0))
                return
            with self._waiting():
                turn = session.say(message)
            if isinstance(session, Practice) and not session.header.is_test and not self._as_json:
                feedback = feedback_on(session.exchanges)
                self._note(
                    f"  {len(session.exchanges)}. {feedback.what}{f'. Tip: {feedback.tip}' if feedback.tip else ''}"
                )
            self._show(turn)
            if session.unsaved:
                self._aside.print(f"Error: {session.unsaved} That turn is not saved yet.")
        except (KeyboardInterrupt, click.Abort):
            if not self._is_live:
                raise
            self._note("Cancelled. Press the up arrow to get your message back.")
        except OfflineMIError as error:
            if not self._is_live and not isinstance(error, InputError):
                raise
            self._has_failed = True
            # The message that was refused may have been a call for help.
            self._aside.print(f"Error: {error} {self._numbers if isinstance(session, Counseling) else ''}".strip())

    def _command(self, command: str, number: int) -> None:
        session = self._session
        if command == "/undo":
            self._note("Took back your last message." if session.undo() else "There is nothing to take back.")
        elif command == "/save":
            unlock_sessions()
            session.save()
            self._note(f"Saving as {session.id}.")
        elif command == "/back":
            self._session = session.branch(number)
            session.close()
            self._note(f"Back before message {number}.{f' The first try is kept as {session.id}.' * session.is_saved}")
            for turn in self._session.dialogue[-1:]:
                self._note(f"{self._names[turn.speaker]}: {turn.text}")
        elif command == "/hint":
            with self._waiting():
                found = hint(session)
            self._aside.print(f'{found.attribution}: "{found.text}"\n{found.why}')
        elif command == "/debrief" and not self._as_json:
            with self._waiting():
                looked_back = debrief(session)
            print_debrief(looked_back)
            self._debriefed = len(session.exchanges)
        else:
            self._aside.print(
                f"{'' if command == '/help' else f'There is no {command}. '}Commands:\n{_HELP}\n{self._numbers}"
            )

    def _watch(self, session: Demonstration) -> None:
        for exchange in session.run():
            assert exchange.counselor and exchange.client
            self._show(exchange.counselor)
            self._show(exchange.client)
        self._note(f"The session is over: {session.ending}.")

    def _show(self, turn: ClientTurn | CounselorTurn) -> None:
        if self._as_json:
            print_json(_fields(turn) | ({"explain": turn.model_dump(mode="json")} if self._explain else {}))
            return
        self._speak(Speaker.CLIENT if isinstance(turn, ClientTurn) else Speaker.COUNSELOR, turn.text)
        if self._explain:
            self._out.print("\n".join(f"    {line}" for line in explanation(turn)), style="dim")
        if isinstance(turn, ClientTurn) and turn.action is Action.TERMINATE and isinstance(self._session, Practice):
            self._note(f"{self._names[Speaker.CLIENT]} is leaving. Try to repair it, or /undo, or /end.")

    def _waiting(self) -> AbstractContextManager[object]:
        return self._aside.status("", spinner="simpleDots") if self._is_live else nullcontext()

    def _speak(self, speaker: Speaker, text: str) -> None:
        self._out.print(Text.assemble((f"{self._names[speaker]}: ", "bold cyan"), text))

    def _note(self, text: str) -> None:
        self._aside.print(text, style="dim")


def _fields(turn: ClientTurn | CounselorTurn) -> dict[str, object]:
    own = (
        ("action", "emotion", "attempts") if isinstance(turn, ClientTurn) else ("topic", "strategies", "risk", "fixed")
    )
    return {name: getattr(turn, name) for name in ("text", "state", *own)} | {"seconds": round(turn.seconds, 3)}
