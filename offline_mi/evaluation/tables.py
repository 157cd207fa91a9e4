"""From the evaluator's readings to the papers' tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from ..vocabulary.labels import Action, Emotion, State
from . import client_measures, counselor_measures, overlap
from .convergence import curves
from .reading import Reading
from .results import Results, Table, papers_figures, validity
from .samples import Sample
from .statistics import Figure, Values, clustered_mean, divergence, label_counts

_LABELS = {"action": tuple(Action), "emotion": tuple(Emotion), "state": tuple(State)}

Read = tuple[Sample, Reading]
Measures = Callable[[Sample, Reading], Values]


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
        papers={
            row: dict(zip(context["measures"], values, strict=True))
            for row, values in context["rows"].items()
            if set(context["measures"]) & set(measures)
        },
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
