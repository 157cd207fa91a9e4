"""How a client's words overlap with the real client's, and how varied they are."""

from collections.abc import Sequence
from importlib.util import find_spec

from ..vocabulary.dialogue import Dialogue, said_by, words
from ..vocabulary.labels import Speaker
from .reading import Reading
from .samples import Sample
from .statistics import Values


class _NoSynonyms:
    """WordNet would have to be downloaded, so METEOR matches words and stems only."""

    def synsets(self, word: str) -> list[object]:
        return []


def can_compare() -> bool:
    return all(map(find_spec, ("nltk", "rouge_score")))


def overlap_with(said: Sequence[str], real: Sequence[str]) -> Values:
    from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu
    from nltk.translate.meteor_score import meteor_score
    from rouge_score.rouge_scorer import RougeScorer

    smoothing = SmoothingFunction().method1
    return {
        "BLEU-1": sentence_bleu([real], said, (1,), smoothing),
        "BLEU-2": sentence_bleu([real], said, (0.5, 0.5), smoothing),
        "ROUGE-L": RougeScorer(["rougeL"]).score(" ".join(real), " ".join(said))["rougeL"].fmeasure,
        "METEOR": meteor_score([real], said, wordnet=_NoSynonyms()),
    }


def distinct(turns: Sequence[Sequence[str]], length: int) -> float | None:
    grams = [tuple(turn[at : at + length]) for turn in turns for at in range(len(turn) - length + 1)]
    return len(set(grams)) / len(grams) if grams else None


def wording(sample: Sample, reading: Reading) -> Values:
    turns, reference = _client_words(sample.dialogue), sample.profile.reference if sample.profile else ()
    said, real = ([word for turn in side for word in turn] for side in (turns, _client_words(reference)))
    compared = overlap_with(said, real) if sample.header and said and real and can_compare() else {}
    return compared | {"Distinct-1": distinct(turns, 1), "Distinct-2": distinct(turns, 2)}


def _client_words(dialogue: Dialogue) -> list[list[str]]:
    return [words(text) for text in said_by(Speaker.CLIENT, dialogue)]
