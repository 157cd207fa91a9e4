"""How far batched, forked label probabilities are from a plain `llama_cpp.Llama` run.

python -m bench.batching_error [MODEL]
"""

import asyncio
import sys

import llama_cpp
import numpy as np

from offline_mi.engine.cache import Tokens
from offline_mi.engine.catalogue import listed
from offline_mi.engine.devices import thread_count
from offline_mi.engine.engine import Engine
from offline_mi.engine.grammar import json_grammar
from offline_mi.engine.native import floats
from offline_mi.engine.requests import Prompt
from offline_mi.engine.weighing import weigh
from offline_mi.vocabulary.settings import DEFAULT_MODEL

_HISTORY = ("Counselor: What brings you in?\n", "Client: My doctor did.\n", "Counselor: How is the drinking going?\n")
_DRAFTS = ("There is no problem at all.", "I'm scared it will cost me my family.", "I'll cut down from Monday.")


async def gaps(name: str) -> list[float]:
    """For each question, the largest gap in any label's probability."""
    model = listed(name)
    engine = Engine(model.path, system=model.system)
    plain = llama_cpp.Llama(
        str(model.path), n_threads=thread_count(), n_threads_batch=thread_count(), flash_attn=False, verbose=False
    )

    async def from_scratch(tokens: Tokens) -> np.ndarray:
        plain.reset()  # type: ignore[no-untyped-call]
        plain.eval(tokens)
        return floats(llama_cpp.llama_get_logits_ith(plain.ctx, -1), plain.n_vocab()).copy()

    asked = [
        (
            Prompt("Label the client's last line, in JSON.\n", _HISTORY, f"Client: {draft}\nWhich {field}?"),
            json_grammar(field),
        )
        for draft in _DRAFTS
        for field in ("state", "action", "emotion")
    ]
    batched = await asyncio.gather(*(engine.weigh(*question) for question in asked))
    found = []
    for (prompt, grammar), odds in zip(asked, batched, strict=True):
        alone = await weigh(grammar.texts, engine.tokenizer.prompt(prompt).tokens, engine.tokenizer, from_scratch)
        found.append(max(abs(share - odds[text.decode()]) for text, share in alone.items()))
    return found


if __name__ == "__main__":
    measured = asyncio.run(gaps(sys.argv[1] if sys.argv[1:] else DEFAULT_MODEL))
    print(
        f"Gap in probability over {len(measured)} questions: mean {np.mean(measured):.3f}, largest {max(measured):.3f}"
    )
