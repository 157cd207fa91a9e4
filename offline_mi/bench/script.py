"""The fixed, model-written conversation of the benchmark. Each agent hears the other side of it."""

from dataclasses import dataclass

from ..vocabulary.dialogue import Turn, client_says, counselor_says
from ..vocabulary.files import read_fields
from ..vocabulary.locations import DATA
from ..vocabulary.profile_files import load_profile
from ..vocabulary.profiles import Profile


@dataclass(frozen=True)
class Script:
    profile: Profile
    asked: list[Turn]
    told: list[Turn]

    def history(self, turns: int) -> list[Turn]:
        """Something to have been said before, of the usual length."""
        return [turn for pair in zip(self.asked[::-1], self.told[::-1], strict=True) for turn in pair][: turns // 2 * 2]


def load_script() -> Script:
    lines = read_fields(DATA / "bench.toml")
    asked, told = list(map(counselor_says, lines["counselor"])), list(map(client_says, lines["client"]))
    return Script(load_profile(lines["profile"]), asked, (told * len(asked))[: len(asked)])
