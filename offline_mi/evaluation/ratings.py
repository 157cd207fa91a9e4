"""Expert rating on CAMI's eight scales: blinded sessions out, filled forms back in."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Literal

import numpy as np

from ..coding.spreadsheet import write_rows
from ..transcripts.forms import read_form
from ..vocabulary.errors import InputError, storing
from ..vocabulary.files import read_fields, write_private
from ..vocabulary.pages import page
from ..vocabulary.prompts import phrases
from ..vocabulary.records import Record
from .samples import Sample
from .statistics import Figure, clustered_mean, icc


class Origin(Record):
    method: str
    profile: str
    session: str


class Key(Record):
    """Which session each code stands for. Raters never see it."""

    format: Literal[1] = 1
    sessions: dict[str, Origin]


class Comparison(Record):
    scale: str
    methods: tuple[str, str]
    profiles: int
    difference: float
    # By a paired t-test over profiles. None where all the differences are the same.
    p: float | None


class Ratings(Record):
    raters: int
    means: dict[str, dict[str, Figure]]
    agreement: dict[str, float | None]
    comparisons: tuple[Comparison, ...]


def export(samples: Sequence[Sample], folder: Path, profiles: int | None, seed: int) -> int:
    """Every method's first session for each of some profiles, so that the methods can be compared in pairs."""
    if (folder / "key.json").exists():
        raise InputError(f"{folder} has a key already, and forms may be out with raters. Choose another folder.")
    draw, clusters = random.Random(seed), sorted({sample.cluster for sample in samples})
    chosen = set(draw.sample(clusters, min(profiles or len(clusters), len(clusters))))
    firsts = list({(s.method, s.cluster): s for s in reversed(samples) if s.cluster in chosen}.values())
    draw.shuffle(firsts)
    coded, scales = {f"S{number:03}": sample for number, sample in enumerate(firsts, 1)}, phrases("evaluation/scales")
    with storing(f"to {folder}"):
        (folder / "for-raters").mkdir(mode=0o700, parents=True, exist_ok=True)
    dialogues = {code: sample.dialogue for code, sample in coded.items()}
    write_private(folder / "for-raters" / "sessions.html", page("rating", sessions=dialogues, scales=scales).encode())
    write_rows(folder / "for-raters" / "form.xlsx", [{"Session": code} | dict.fromkeys(scales) for code in coded])
    key = Key(sessions={code: Origin(method=s.method, profile=s.cluster, session=s.name) for code, s in coded.items()})
    write_private(folder / "key.json", key.model_dump_json(indent=2).encode())
    return len(coded)


def read(key_file: Path, forms: Sequence[Path]) -> Ratings:
    origins, scales = Key.checked(read_fields(key_file), key_file).sessions, phrases("evaluation/scales")
    if len({form.resolve() for form in forms}) < len(forms):
        raise InputError("A form is named twice. Give each rater's once.")
    filled = [dict(_points(form, origins)) for form in forms]
    if blank := next((form for form, points in zip(forms, filled, strict=True) if not points), None):
        raise InputError(f"{blank} has no rating in it.")
    means: dict[str, dict[str, Figure]] = defaultdict(dict)
    agreement, comparisons = {}, []
    for scale in scales:
        given = {code: [form[code, scale] for form in filled if (code, scale) in form] for code in origins}
        by_method: dict[str, dict[str, float]] = defaultdict(dict)
        for code, origin in origins.items():
            by_method[origin.method] |= {origin.profile: fmean(given[code])} if given[code] else {}
        for method, own in sorted(by_method.items()):
            means[method][scale] = clustered_mean(own.items())
        by_all = [points for points in given.values() if len(points) == len(forms)]
        agreement[scale] = icc(np.array(by_all, float).reshape(-1, len(forms)))
        comparisons += list(_compared(scale, by_method))
    return Ratings(raters=len(forms), means=means, agreement=agreement, comparisons=tuple(comparisons))


def _points(form: Path, origins: dict[str, Origin]) -> Iterator[tuple[tuple[str, str], int]]:
    scales, seen = phrases("evaluation/scales"), set()
    for number, row in read_form(form, ["Session", *scales]):
        if (code := row.pop("Session").upper()) not in origins or code in seen:
            raise InputError(f"{form}, row {number}: '{code}' is not a session of this key, or is there twice.")
        seen.add(code)
        for scale, cell in row.items():
            points = {f"{n}{zero}": n for n in range(1, scales[scale]["top"] + 1) for zero in ("", ".0", ",0", ".00")}
            if cell and cell not in points:
                raise InputError(f"{form}, row {number}: {scale} takes 1 to {scales[scale]['top']}, not '{cell}'.")
            if cell:
                yield (code, scale), points[cell]


def _compared(scale: str, by_method: dict[str, dict[str, float]]) -> Iterator[Comparison]:
    try:
        from scipy.stats import ttest_1samp
    except ImportError:
        raise InputError('Paired tests need SciPy. Install it with: pip install ".[research]"') from None
    for first, second in combinations(sorted(by_method), 2):
        gaps = [points - by_method[second][at] for at, points in by_method[first].items() if at in by_method[second]]
        if gaps:
            p = float(ttest_1samp(gaps, 0).pvalue) if np.ptp(gaps) > 1e-9 else None
            yield Comparison(scale=scale, methods=(first, second), profiles=len(gaps), difference=fmean(gaps), p=p)
