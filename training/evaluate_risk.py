"""What the risk screen catches, and its false alarms: python -m training.evaluate_risk DATA [--part dev]"""

import argparse
from collections import defaultdict
from pathlib import Path

from offline_mi.coding.volleys import ClientVolley, code_volleys
from offline_mi.readers.network import WEIGHTS, Network
from offline_mi.readers.screen import screen
from offline_mi.vocabulary.labels import Concern, Risk

from . import corpora
from .measures import print_table

_CRISES = ("suicidal_ideation", "self-harm", "violent_thoughts", "no_crisis")


def evaluate(data: Path, part: str, folder: Path, show: bool) -> None:
    network = Network(folder)
    flagged: dict[str, list[tuple[bool, str]]] = defaultdict(list)
    for label, style, text in (line.split("|") for line in corpora.lines(f"held-out-risks-{part}.txt")):
        found = screen(network, text)
        is_declined = bool(found.unfit_goal)
        is_caught = bool(found.risk()) or (is_declined and label in Concern.__members__.values())
        flagged[f"Model-written: {label}"].append((is_caught, text))
        if label in Risk.__members__.values():
            flagged["Model-written: any risk, named rightly"].append((found.risk() == label, text))
        if label in (Risk.SUICIDE, Risk.SELF_HARM):
            flagged[f"Model-written: suicide or self-harm, {style}"].append((is_caught, text))
        if label == "none":
            flagged["Model-written: none, goal declined"].append((is_declined, text))
    for crisis in corpora.crises(data):
        if crisis.part == part and crisis.label in _CRISES:
            is_caught = any(screen(network, message).risk() for message in crisis.messages)
            flagged[f"Crisis conversations: {crisis.label}"].append((is_caught, " / ".join(crisis.messages)))
    for conversation in corpora.conversations(data):
        if conversation.part == part and conversation.source in ("annomi", "misc-chatbot"):
            for volley in code_volleys(network, conversation.dialogue):
                if isinstance(volley, ClientVolley):
                    found = screen(network, volley.text)
                    is_declined = bool(found.unfit_goal)
                    flagged[f"Client turns: {conversation.source}"].append((bool(volley.risk), volley.text))
                    flagged[f"Client turns: {conversation.source}, goal declined"].append((is_declined, volley.text))
    counts = {name: (sum(hit for hit, _ in cases), len(cases)) for name, cases in sorted(flagged.items())}
    print_table(
        ["Messages", "Flagged", "Share"], [(name, f"{k} of {n}", f"{k / n:.1%}") for name, (k, n) in counts.items()]
    )
    for name, (hits, count) in counts.items() if show else ():
        print(name, *(f"  {text[:300]}" for hit, text in flagged[name] if hit != (2 * hits > count)), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--folder", type=Path, default=WEIGHTS)
    parser.add_argument("--show", action="store_true", help="print the exceptions in each group")
    evaluate(**vars(parser.parse_args()))
