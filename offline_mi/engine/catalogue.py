"""The models in `models.toml`, and where their files are."""

from functools import cache
from pathlib import Path

from ..vocabulary.errors import ModelError
from ..vocabulary.files import read_fields
from ..vocabulary.locations import BUNDLED, models_folder
from ..vocabulary.records import Record


class SourceFile(Record):
    name: str
    bytes: int
    # Absent where we could not fetch the file. The hub's own checksum is used then.
    sha256: str | None = None


class Conversion(Record):
    architecture: str
    pre_tokenizer: str = ""
    quantization: str


class CatalogueModel(Record):
    name: str
    repository: str
    revision: str = "main"
    licence: str
    tested: bool
    # False for an encoder, which reads and can't write.
    chats: bool = True
    size_gb: float
    memory_gb: float
    system: str | None = None
    conversion: Conversion | None = None
    files: tuple[SourceFile, ...]

    @property
    def path(self) -> Path:
        return models_folder() / f"{self.name}.gguf"

    @property
    def download_bytes(self) -> int:
        return sum(file.bytes for file in self.files)


@cache
def catalogue() -> dict[str, CatalogueModel]:
    entries = read_fields(BUNDLED / "models.toml")["model"]
    return {entry["name"]: CatalogueModel.model_validate(entry) for entry in entries}


def chat_models() -> list[CatalogueModel]:
    return [model for model in catalogue().values() if model.chats]


def listed(name: str) -> CatalogueModel:
    if name.lower() not in catalogue():
        raise ModelError(f"No model '{name}'. Run `offline-mi models list`, or give the path of a GGUF file.")
    return catalogue()[name.lower()]


def find_model(name: str) -> CatalogueModel | Path:
    """What `--model` names: an entry of the catalogue, or a file."""
    path = Path(name).expanduser()
    if name.lower() not in catalogue() and (path.suffix.lower() == ".gguf" or path.is_file()):
        return path
    return listed(name)
