"""Where files live: those that ship with the package, and the user's."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent.parent
DATA = _PACKAGE / "data"
# A wheel carries prompts, grammars and the catalogue inside the package; a checkout has them beside it.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


def home() -> Path:
    """Settings, sessions and the user's own profiles."""
    return Path(os.environ.get("OFFLINE_MI_HOME") or platformdirs.user_data_path("offline-mi", False))


def models_folder() -> Path:
    default = platformdirs.user_data_path("offline-mi", False) / "models"
    return Path(os.environ.get("OFFLINE_MI_MODELS") or default)
