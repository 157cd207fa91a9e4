"""One conversation, saved as each program saves it."""

import csv
import io
import json
import textwrap

import docx
import openpyxl

VOLLEYS = [
    "Hello, what brings you in today?",
    "My doctor sent me. Here's the thing: I smoke a pack a day, and I'm up at 5:30 coughing.",
    "You're worried about that cough, and you're not sure you want to give up.",
    "Yes; it's \"only\" a cough, but the café is hard work & I'd like to breathe.",
    "What would you like to be different?",
    "I want to cut down.",
]
NAMES = ("Dana Whitfield", "José Ruiz")


def _cues(names=NAMES):
    """Each volley cut into short cues, with a name and a time."""
    pieces = [(names[n % 2], piece) for n, text in enumerate(VOLLEYS) for piece in textwrap.wrap(text, 40)]
    return [
        (n + 1, name, f"00:00:{2 * n:02}.000 --> 00:00:{2 * n + 1:02}.500", text)
        for n, (name, text) in enumerate(pieces)
    ]


def _turns(names):
    return [(names[n % 2], text) for n, text in enumerate(VOLLEYS)]


def _table(separator, header=("Speaker", "Text")):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows([header, *_turns(("Therapist", "Client"))])
    return text.getvalue()


def _typed(names, form="{}: {}", width=200):
    return "\n".join(textwrap.fill(form.format(*turn), width) for turn in _turns(names)) + "\n"


TEXTS = {
    "teams.vtt": "WEBVTT\n\n"
    + "".join(f"3f2a-9c/{n}-0\n{t}\n<v {who}>{said.replace('&', '&amp;')}</v>\n\n" for n, who, t, said in _cues()),
    "zoom.vtt": "WEBVTT\n\n" + "".join(f"{n}\n{t}\n{who}: {said}\n\n" for n, who, t, said in _cues()),
    "zoom.txt": "".join(f"[{who}] 14:02:{n:02}\n{said}\n\n" for n, who, _, said in _cues()),
    "otter.txt": "".join(f"{who}  53:3{n}\n{said}\n\n" for n, (who, said) in enumerate(_turns(NAMES)))
    + "Transcribed by https://otter.ai\n",
    "names.srt": "".join(f"{n}\n{t.replace('.', ',')}\n[{who}]: {said}\n\n" for n, who, t, said in _cues()),
    "whisperx.json": json.dumps(
        {"segments": [{"speaker": who, "text": f" {said}", "start": n, "end": n + 1} for n, who, _, said in _cues()]}
    ),
    "comma.csv": _table(","),
    "semicolon.csv": _table(";", ("interlocutor", "utterance_text")),
    "tab.tsv": _table("\t", ("Role", "Message")),
    "t-c.txt": _typed("TC"),
    "c-p.txt": _typed("CP"),
    "wrapped.txt": _typed(("Counsellor", "Client"), width=26),
    "bold.md": _typed(("Interviewer", "José"), "**{}:** {}"),
    "names.txt": _typed(NAMES, "[00:01] {}: {}"),
}


def write_docx(path, teams):
    document = docx.Document()
    for line in ("Session with J. Ruiz", "March 3, 2025, 2:00PM"):
        document.add_paragraph(line)
    for n, (who, said) in enumerate(_turns(NAMES)):
        document.add_paragraph(f"\n{who}   0:0{n}\n{said}" if teams else f"{who}: {said}")
    document.save(path)
    return path


def write_xlsx(path):
    book = openpyxl.Workbook()
    for row in [
        ["Supervision sample"],
        [],
        ["No.", "SPEAKER", "Utterance"],
        *([n, *turn] for n, turn in enumerate(_turns(NAMES))),
    ]:
        book.active.append(row)
    book.save(path)
    return path
