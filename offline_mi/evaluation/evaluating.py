"""Relabelling sessions blind to their method, and turning the labels into the papers' tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..engine.loading import load_model
from ..engine.model_files import checksum_of
from ..vocabulary.errors import InputError
from ..vocabulary.labels import Action, Emotion, State
from . import client_measures, counselor_measures, overlap
from .convergence import curves
from .counselor_measures import Values
from .evaluator import TrainedEvaluator
from .judge import ModelEvaluator
from .reading import Evaluator, Reading
from .results import Results, Table, papers_figures, validity
from .samples import Sample, gather, references
from .statistics import Figure, clustered_mean, divergence, label_counts

_JUDGE_CONTEXT_TOKENS = 8192
_LABELS = {"action": tuple(Action), "emotion": tuple(Emotion), "state": tuple(State)}

Read = tuple[Sample, Reading]
Measures = Callable[[Sample, Reading], Values]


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
    in_corpus = {(sample.name, sample.method) for sample in corpus}
    return Evaluation(tabulate(read, [r for r in read if (r[0].name, r[0].method) in in_corpus], judge, notes), read)


def tabulate(read: list[Read], corpus: list[Read], judge: str | None = None, notes: Sequence[str] = ()) -> Results:
    methods: dict[str, list[Read]] = {sample.method: [] for sample, _ in read}
    for sample, reading in read:
        methods[sample.method].append((sample, reading))
    of_references = {sample.cluster: reading for sample, reading in methods.get("real", ())}
    measures: dict[str, Measures] = {
        "competence": counselor_measures.competence,
        "success": counselor_measures.success,
        "exploration": counselor_measures.exploration,
        "experience": counselor_measures.experience,
        "consistency": client_measures.consistency,
        "receptivity": client_measures.receptivity,
        "personality": lambda s, reading: client_measures.personality(s, reading, of_references.get(s.cluster)),
        "calibration": client_measures.calibration,
        "wording": overlap.wording,
    }
    rows = {
        name: {method: _means(own, measure) for method, own in methods.items()} for name, measure in measures.items()
    }
    real = real_counts(corpus) if corpus else {} if judge else validity()["real"]
    rows["divergence"] = {
        method: {f"{name.title()} KL": divergence(counts, _labels(own, name)) for name, counts in real.items()}
        for method, own in methods.items()
    }
    return Results(
        evaluator=judge or "the separate evaluator",
        sessions=Counter(sample.method for sample, _ in read),
        tables={name: table for name in rows if (table := _table(name, rows[name], judge)).measures},
        convergence={
            method: found
            for method, own in methods.items()
            if (found := curves(turn for sample, _ in own for turn in client_measures.client_turns(sample)))
        },
        notes=(*notes, *_notes(read, corpus, judge)),
    )


def real_counts(corpus: Iterable[Read]) -> dict[str, dict[str, float]]:
    return {name: label_counts(_labels(corpus, name), labels) for name, labels in _LABELS.items()}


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


def _means(read: list[Read], measure: Measures) -> dict[str, Figure]:
    values = [(sample.cluster, measure(sample, reading)) for sample, reading in read]
    names = dict.fromkeys(name for _, own in values for name in own)
    return {name: clustered_mean((cluster, own.get(name)) for cluster, own in values) for name in names}


def _labels(read: Iterable[Read], name: str) -> list[tuple[str, list[str]]]:
    return [(sample.cluster, [getattr(volley, name) for volley in reading.client]) for sample, reading in read]


def _table(name: str, rows: dict[str, dict[str, Figure]], judge: str | None) -> Table:
    measures = tuple(dict.fromkeys(m for figures in rows.values() for m in figures if figures[m].value is not None))
    tests, context = validity()["tests"], papers_figures()[name]
    return Table(
        title=context["title"],
        measures=measures,
        rows={
            method: {measure: figures.get(measure, Figure()) for measure in measures}
            for method, figures in rows.items()
            if any(figure.value is not None for figure in figures.values())
        },
        # The tests were of the separate evaluator, so nothing is known of a judge's figures.
        unreliable=tuple(m for m in measures if m in tests and (judge or not tests[m]["reliable"])),
        papers={row: dict(zip(context["measures"], values, strict=True)) for row, values in context["rows"].items()},
    )


def _notes(read: list[Read], corpus: list[Read], judge: str | None) -> list[str]:
    source = f"the {len(corpus)} real sessions given" if corpus else validity()["real_corpus"]
    has_references = any(sample.header and sample.profile and sample.profile.reference for sample, _ in read)
    notes = {
        "Figures are means within a profile, then across profiles, with 95% intervals from resampling profiles.": True,
        f"KL is KL(real || method) in nats, with half a turn added to each label. Real is {source}.": corpus
        or not judge,
        "KL needs a real corpus that the same judge has labelled. Add --real PATH.": judge and not corpus,
        "The counselor's measures stop at the turn at which a simulated client was motivated.": True,
        "An unreliable measure failed its test on cases with a known answer.": not judge,
        "This judge has not been tested on cases with a known answer, so its measures are marked unreliable.": judge,
        'BLEU, ROUGE-L and METEOR need: pip install ".[research]"': has_references and not overlap.can_compare(),
    }
    return [note for note, applies in notes.items() if applies]
