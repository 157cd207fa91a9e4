"""Building a client or a counselor from settings."""

from collections.abc import Callable
from functools import cache
from itertools import cycle, islice

from ..client.debate import Writers
from ..client.masc import Client
from ..counselor.safety import check_offered
from ..counselor.star import Counselor
from ..counselor.writer import Writer
from ..engine.loading import load_model
from ..engine.requests import LanguageModel
from ..readers.language_model import ModelReader
from ..readers.network import shipped_network
from ..readers.questions import Judge, Reader
from ..readers.trained import VIEWS, TrainedReader
from ..vocabulary.errors import InputError
from ..vocabulary.profiles import Profile
from ..vocabulary.settings import Clinic, Settings
from ..vocabulary.topics import TopicTree, default_tree

Loader = Callable[[str, int], LanguageModel]


class Casting:
    def __init__(self, settings: Settings, load: Loader = load_model) -> None:
        self._settings = settings
        self._model = cache(lambda name: load(name, settings.context_tokens))

    def client(self, profile: Profile) -> Client:
        settings = self._settings
        judges = self._judges()
        writers = Writers(profile, self._models(settings.writer_models, settings.masc.writers))
        return Client(profile, settings.masc, writers, self._reader(), judges, shipped_network(), settings.seed)

    def counselor(
        self, behavior: str | None, goal: str | None = None, tree: TopicTree | None = None, *, with_person: bool = True
    ) -> Counselor:
        settings, clinic = self._settings, Clinic.load()
        if with_person:
            check_offered(clinic, behavior)
        writer = Writer(self._model(settings.model), behavior, goal, spelled_out=not settings.star.narrow_strategies)
        tree = tree or default_tree()
        return Counselor(
            behavior,
            goal,
            settings.star,
            writer,
            self._reader(),
            shipped_network(),
            tree,
            clinic,
            with_person,
            settings.seed,
        )

    def _models(self, names: tuple[str, ...], count: int) -> list[LanguageModel]:
        if len(names) > count:
            raise InputError(f"{len(names)} models were named for {count} places. Raise --writers or --judges.")
        return [self._model(name) for name in islice(cycle(names or [self._settings.model]), count)]

    def _reader(self) -> Reader:
        if self._settings.decide == "model":
            return ModelReader(self._model(self._settings.model))
        return TrainedReader(shipped_network())

    def _judges(self) -> list[Judge]:
        settings, count = self._settings, self._settings.masc.judges
        if settings.decide == "model" or settings.judge_models:
            return [
                ModelReader(model, wording) for wording, model in enumerate(self._models(settings.judge_models, count))
            ]
        if count > len(VIEWS):
            raise InputError(f"There are {len(VIEWS)} trained judges. For more, add --decide model.")
        return [TrainedReader(shipped_network(), view) for view in VIEWS[:count]]
