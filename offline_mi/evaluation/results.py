"""The tables of an evaluation."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from ..coding.spreadsheet import Row
from ..readers.network import EVALUATOR_WEIGHTS
from ..vocabulary.files import read_fields
from ..vocabulary.locations import DATA
from ..vocabulary.records import Record
from .convergence import Trajectory
from .statistics import Figure


class Table(Record):
    title: str
    measures: tuple[str, ...]
    # For each method, each measure's figure.
    rows: dict[str, dict[str, Figure]]
    unreliable: tuple[str, ...]
    # What the papers print, from frontier models and other judges. It is context, and not the same measurement.
    papers: dict[str, dict[str, float]]

    def heading(self, measure: str) -> str:
        return f"{measure} (unreliable)" if measure in self.unreliable else measure


class Results(Record):
    format: int = 1
    evaluator: str
    sessions: dict[str, int]
    tables: dict[str, Table]
    # For each method, the mean number of targets met at each step, by the attempt in which the turn converged.
    convergence: dict[str, dict[str, Trajectory]]
    notes: tuple[str, ...]

    def as_rows(self) -> Iterator[Row]:
        for name, table in self.tables.items():
            for method, figures in table.rows.items():
                for measure, figure in figures.items():
                    place: Row = {"table": name, "method": method, "measure": measure}
                    yield place | figure.model_dump() | {"unreliable": "yes" if measure in table.unreliable else ""}


@cache
def validity() -> Any:
    """What `training.validate` found: each measure's test on known answers, and the real corpus's labels."""
    return read_fields(EVALUATOR_WEIGHTS / "validity.json")


@cache
def papers_figures() -> Any:
    return read_fields(DATA / "papers.toml")
