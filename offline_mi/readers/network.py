"""The trained encoder and its heads: from a text to logits, and to a vector of its meaning."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ..vocabulary.dialogue import Dialogue
from ..vocabulary.locations import DATA
from .heads import CONTEXT_TURNS, WINDOW_TOKENS, framed

WEIGHTS = DATA / "reader"
EVALUATOR_WEIGHTS = DATA / "evaluator"
EVALUATOR_BASE = "e5-small"

# A word processor's punctuation must not change a label.
_PLAIN_MARKS = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "…": "...", "–": "-", "—": "--"})

Context = tuple[tuple[bool, str], ...]


class Network:
    def __init__(self, folder: Path = WEIGHTS) -> None:
        from ..engine.encoder import Encoder
        from ..engine.loading import model_file

        # The reader ships whole. The evaluator ships as an adapter, and its base is fetched.
        adapter = folder / "adapter.gguf"
        self._encoder = (
            Encoder(model_file(EVALUATOR_BASE), adapter) if adapter.exists() else Encoder(folder / "encoder.gguf")
        )
        with np.load(folder / "heads.npz") as arrays:
            self.weights: dict[str, np.ndarray] = {name: arrays[name].astype(np.float32) for name in arrays}
        self._features = lru_cache(4096)(self._encode)
        self.meaning = lru_cache(4096)(self._meaning)

    def logits(self, dialogue: Dialogue) -> np.ndarray:
        """Every head's logits for the last turn, read after the turns before it."""
        return self._apply_heads(self.features(dialogue))

    def logits_of(self, text: str) -> np.ndarray:
        return self._apply_heads(self._features(text, ()))

    def features(self, dialogue: Dialogue) -> np.ndarray:
        *before, turn = dialogue[-CONTEXT_TURNS - 1 :]
        return self._features(turn.text, tuple((t.speaker is turn.speaker, t.text) for t in before))

    def _meaning(self, text: str) -> np.ndarray:
        vector = np.einsum("i,ij", self._features(text, ())[: self._encoder.width], self.weights["meaning"])
        return vector / np.linalg.norm(vector)  # type: ignore[no-any-return]

    def knows(self, word: str) -> bool:
        return len(self._tokens(word)) == 1

    def _apply_heads(self, features: np.ndarray) -> np.ndarray:
        # einsum, because BLAS would start threads that fight llama.cpp's for the cores.
        logits = np.einsum("ij,j", self.weights["heads"], features) + self.weights["bias"]
        return logits * self.weights["scale"] + self.weights["shift"]  # type: ignore[no-any-return]

    def _tokens(self, text: str) -> list[int]:
        return self._encoder.tokenize(text.translate(_PLAIN_MARKS))

    def _encode(self, text: str, context: Context) -> np.ndarray:
        """The mean and the maximum of the text's token vectors. A long text is read in even windows."""
        before = [(is_own, self._tokens(said[-400:])) for is_own, said in context]
        tokens = self._tokens(text)
        sums, peaks, count = [], [], 0
        for window in np.array_split(tokens, max(1, -(-len(tokens) // WINDOW_TOKENS))):
            inputs, start = framed(before, window.tolist())
            vectors = self._encoder.encode(inputs)[start:]
            sums.append(vectors.sum(0))
            peaks.append(vectors.max(0))
            count += len(vectors)
        return np.concatenate([np.sum(sums, 0) / count, np.max(peaks, 0)])


@cache
def shipped_network() -> Network:
    return Network()
