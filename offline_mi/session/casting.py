"""Building a client or a counselor from settings."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import cycle, islice
from typing import Any

from ..client.debate import Writers
from ..client.masc import Client
from ..counselor.safety import check_offered
from ..counselor.star import Counselor
from ..counselor.writer import Writer
from ..engine.loading import load_model
from ..engine.requests import LanguageModel
from ..readers.language_model import ASKED_BY_A_CLIENT, ModelJudge, ModelReader
from ..readers.network import shipped_network
from ..readers.questions import STATE, Judge, Question, Reader
from ..readers.trained import VIEWS, TrainedReader
from ..vocabulary.clinic import Clinic
from ..vocabulary.errors import InputError
from ..vocabulary.profiles import Profile
from ..vocabulary.rules import RuleBook, default_rules
from ..vocabulary.settings import Settings
from ..vocabulary.topics import Topic, TopicTree, default_tree

Loader = Callable[[str, int], LanguageModel]


class Casting:
    def __init__(self, settings: Settings, load: Loader = load_model) -> None:
        self._settings = settings
        self._model = cache(lambda name: load(name, settings.context_tokens))

    def client(self, profile: Profile) -> Client:
        settings = self._settings
        judges = self._judges()
        writers = Writers(profile, settings.masc, self._models(settings.writer_models, settings.masc.writers))
        return Client(
            profile,
            settings.masc,
            writers,
            self._reader(ASKED_BY_A_CLIENT, default_tree().leaves()),
            judges,
            shipped_network(),
            settings.seed,
        )

    def counselor(
        self,
        behavior: str | None,
        goal: str | None = None,
        tree: TopicTree | None = None,
        rules: RuleBook | None = None,
        *,
        with_person: bool = True,
        screens: bool = True,
    ) -> Counselor:
        settings, clinic = self._settings, Clinic.load()
        if with_person:
            check_offered(clinic, behavior)
            if settings.star.speaks_by != "strategies":
                raise InputError(f"The {settings.counselor} counselor checks no reply, so it is for studies only.")
        model = self._model(settings.model)
        return Counselor(
            behavior,
            goal,
            settings.star,
            model,
            Writer(model, behavior, goal, settings.star.spelled_out),
            self._reader([STATE]),
            shipped_network(),
            tree or default_tree(),
            rules or default_rules(),
            clinic,
            with_person,
            screens,
            settings.seed,
        )

    def _models(self, names: tuple[str, ...], count: int) -> list[LanguageModel]:
        if len(names) > count > 1:
            raise InputError(f"{len(names)} models were named for {count} places. Raise --writers or --judges.")
        return [self._model(name) for name in islice(cycle(names or [self._settings.model]), count)]

    def _reader(self, frequent: Sequence[Question[Any]], topics: Sequence[Topic] = ()) -> Reader:
        if self._settings.decide == "model":
            return ModelReader(self._model(self._settings.model), 0, frequent, topics)
        return TrainedReader(shipped_network())

    def _judges(self) -> list[Judge]:
        settings, count = self._settings, self._settings.masc.judges
        if settings.decide == "model" or settings.judge_models:
            # They are given the reader's instructions, so that they share its copy of the conversation.
            return [
                ModelJudge(model, wording, ASKED_BY_A_CLIENT, default_tree().leaves())
                for wording, model in enumerate(self._models(settings.judge_models, count))
            ]
        if count > len(VIEWS):
            raise InputError(f"There are {len(VIEWS)} trained judges. For more, add --decide model.")
        return [TrainedReader(shipped_network(), view) for view in VIEWS[:count]]
