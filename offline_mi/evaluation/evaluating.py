"""Relabelling sessions blind to their method."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..engine.loading import load_model
from ..engine.model_files import checksum_of
from ..vocabulary.errors import InputError
from .evaluator import TrainedEvaluator
from .judge import ModelEvaluator
from .reading import Evaluator
from .results import Results
from .samples import Sample, gather, references
from .tables import Read, tabulate

_JUDGE_CONTEXT_TOKENS = 16384


@dataclass(frozen=True)
class Evaluation:
    results: Results
    read: list[Read]

    def annotations(self) -> Iterator[dict[str, object]]:
        """Each session's labels, emotions and Big Five among them."""
        for sample, reading in self.read:
            labels = reading.model_dump(mode="json", include={"big_five", "receptivity", "volleys"})
            yield {"format": 1, "credit": "model-labelled", "session": sample.name} | labels


def evaluate(
    *paths: str | Path,
    real: Sequence[str | Path] = (),
    judge: str | None = None,
    counselors: Sequence[str] = (),
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Evaluation:
    """`real` is the corpus that KL compares with. By default it is the profiles' reference dialogues."""
    samples, notes = gather(paths, counselors)
    own_references = references(samples)
    corpus = gather(real, counselors)[0] if real else own_references
    evaluator = _evaluator(judge, samples)
    due = list({(sample.name, sample.method): sample for sample in (*samples, *own_references, *corpus)}.values())
    read = []
    for sample in due:
        read.append((sample, evaluator.read(sample.dialogue, sample.profile)))
        on_progress(len(read), len(due))
    # Several profiles may share a transcript, which counts once.
    in_corpus = {(sample.name, sample.method) for sample in {tuple(s.dialogue): s for s in corpus}.values()}
    return Evaluation(tabulate(read, [r for r in read if (r[0].name, r[0].method) in in_corpus], judge, notes), read)


def _evaluator(judge: str | None, samples: Sequence[Sample]) -> Evaluator:
    if not judge:
        return TrainedEvaluator()
    model, checksum = load_model(judge, _JUDGE_CONTEXT_TOKENS), checksum_of(judge)
    for header in (sample.header for sample in samples if sample.header):
        settings = header.settings
        choosers = (*settings.judge_models, *([settings.model] if settings.decide == "model" else []))
        if any(name == judge or header.checksums.get(name) == checksum for name in choosers):
            raise InputError(f"{judge} chose the replies in {header.id}, so it can't score them. Name another judge.")
    return ModelEvaluator(model, TrainedEvaluator())
