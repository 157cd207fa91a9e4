"""Tune the encoder on every task at once: python -m training.tune DATA RUN [--evaluator]

It saves after each epoch, and continues from there if run again.
"""

import argparse
import random
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from offline_mi.readers import heads
from offline_mi.readers.heads import WINDOW_TOKENS, framed
from offline_mi.readers.meaning import SHARPNESS, UNRELATED

from . import corpora, examples
from .examples import Comparison, Example


@dataclass(frozen=True)
class Recipe:
    base: str
    epochs: int
    learning_rate: float
    layer_decay: float
    seed: int
    # The rank of the adapter that is trained in place of the encoder's own weights. Zero trains them all.
    rank: int = 0


READER = Recipe("sentence-transformers/all-MiniLM-L12-v2", epochs=4, learning_rate=1.3e-4, layer_decay=0.9, seed=0)
EVALUATOR = Recipe("intfloat/e5-small-v2", epochs=3, learning_rate=1.5e-3, layer_decay=0.96, seed=100, rank=24)
RATERS = 10
_BATCH_TOKENS = 1500
_HEAD_WEIGHTS = {"behavior": 1.5, "talk": 1.3, "next_action": 0.3, "next_emotion": 0.3, "state": 0.6, "risks": 1.5}
_POSITIVE_WEIGHTS = {"form": 1.0, "risks": 3.0}
_BY_RATERS = ("behavior", "form", "talk")
# How hard meanings are held to the base encoder's, which knows far more subjects than our examples do.
_ANCHOR = 4.0

Framed = tuple[list[int], int]


@cache
def tokenizer() -> Any:
    """Both bases have BERT's vocabulary."""
    return AutoTokenizer.from_pretrained(READER.base)


@cache
def _tokens(text: str) -> list[int]:
    return list(tokenizer()(text, add_special_tokens=False, verbose=False)["input_ids"])


def _frame(text: str, context: list[tuple[bool, str]]) -> Framed:
    tokens, half = _tokens(text), WINDOW_TOKENS // 2
    clipped = tokens if len(tokens) <= WINDOW_TOKENS else tokens[:half] + tokens[-half:]
    return framed([(own, _tokens(said)) for own, said in context], clipped)


class Adapted(torch.nn.Module):
    """A frozen layer and a low-rank change to it (LoRA)."""

    def __init__(self, frozen: Any, rank: int) -> None:
        super().__init__()
        self.frozen = frozen.bfloat16()
        self.down = torch.nn.Linear(frozen.in_features, rank, bias=False)
        self.up = torch.nn.Linear(rank, frozen.out_features, bias=False)
        torch.nn.init.zeros_(self.up.weight)

    def forward(self, inputs: Any) -> Any:
        inputs = inputs.bfloat16()
        return self.frozen(inputs) + self.up(self.down(inputs))


class Network(torch.nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            recipe.base, attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.0 if recipe.rank else 0.05
        )
        width = self.encoder.config.hidden_size
        self.heads = torch.nn.Linear(2 * width, heads.WIDTH)
        self.meaning = torch.nn.Parameter(torch.eye(width))
        # Soaks up each rater's habits, so that the heads learn the average rater.
        self.habits = torch.nn.Parameter(torch.zeros(RATERS, heads.WIDTH))
        if recipe.rank:
            self._adapt(recipe.rank)

    def _adapt(self, rank: int) -> None:
        self.encoder.requires_grad_(False)
        layers = self.encoder.encoder
        for name, layer in list(layers.named_modules()):
            if isinstance(layer, torch.nn.Linear):
                layers.set_submodule(name, Adapted(layer, rank))
        # All of E5's vectors point nearly the same way. Without that direction, its cosines spread like MiniLM's.
        texts = [line.split("|")[1] for line in corpora.lines("topics*.txt")[::8]]
        with torch.no_grad():
            common = functional.normalize(self.meanings(texts).mean(0, keepdim=True))
            self.meaning -= common.T @ common

    def pooled(self, inputs: list[Framed]) -> tuple[Any, Any]:
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(tokens) for tokens, _ in inputs], batch_first=True)
        with torch.autocast("cpu"):
            vectors = self.encoder(ids, attention_mask=ids > 0).last_hidden_state.float()
        starts = torch.tensor([start for _, start in inputs])[:, None]
        own = ((ids > 0) & (torch.arange(ids.shape[1]) >= starts))[..., None]
        return (vectors * own).sum(1) / own.sum(1), vectors.masked_fill(~own, -1e4).amax(1)

    def meanings(self, texts: list[str]) -> Any:
        return functional.normalize(self.pooled([_frame(text, []) for text in texts])[0] @ self.meaning)


def _label_loss(network: Network, batch: list[tuple[Example, Framed]]) -> Any:
    logits = network.heads(functional.dropout(torch.cat(network.pooled([f for _, f in batch]), 1), 0.1))
    raters = torch.tensor([[example.rater == rater for rater in range(RATERS)] for example, _ in batch]).float()
    habits = raters @ (network.habits - network.habits.mean(0))
    targets = torch.tensor(np.stack([example.target for example, _ in batch]))
    losses = torch.zeros(len(batch))
    for head in heads.HEADS:
        own = logits[:, head.columns] + habits[:, head.columns] * (head.name in _BY_RATERS)
        known, target = ~targets[:, head.columns].isnan(), targets[:, head.columns].nan_to_num()
        if head.exclusive:
            loss = -(own.log_softmax(1) * target).sum(1)
        else:
            positive = torch.tensor(_POSITIVE_WEIGHTS.get(head.name, 2.0))
            each = functional.binary_cross_entropy_with_logits(own, target, reduction="none", pos_weight=positive)
            loss = (each * known).sum(1) * 0.5
        losses = losses + loss * _HEAD_WEIGHTS.get(head.name, 1.0)
    return (losses * torch.tensor([example.weight for example, _ in batch])).sum() / 32


def _comparison_loss(network: Network, comparison: Comparison, anchors: dict[str, Any]) -> Any:
    texts, statements = network.meanings(comparison.texts), network.meanings(comparison.statements)
    similarity = functional.pad(texts @ statements.T, (0, 1), value=UNRELATED)
    right = (similarity * SHARPNESS).log_softmax(1).masked_fill(~torch.tensor(comparison.belongs), -1e4)
    before = torch.stack([anchors[text] for text in comparison.texts + comparison.statements])
    drift = 1 - (torch.cat([texts, statements]) * before).sum(1)
    return (-right.logsumexp(1).mean() + _ANCHOR * drift.mean()) * len(texts) / 32


def _batches(drawn: list[Example], draw: random.Random) -> list[list[tuple[Example, Framed]]]:
    """Examples of like length go together, because padding costs as much as text."""
    inputs = [(example, _frame(example.text, example.context)) for example in drawn]
    batches: list[list[tuple[Example, Framed]]] = [[]]
    for item in sorted(inputs, key=lambda item: len(item[1][0]) + 3 * draw.random()):
        if (len(batches[-1]) + 1) * len(item[1][0]) > _BATCH_TOKENS or len(batches[-1]) == 48:
            batches.append([])
        batches[-1].append(item)
    return batches


def _optimizer(network: Network, recipe: Recipe) -> Any:
    layers = [network.encoder.embeddings, *network.encoder.encoder.layer]
    groups = [
        {"params": layer.parameters(), "lr": recipe.learning_rate * recipe.layer_decay**depth}
        for depth, layer in enumerate(reversed(layers))
    ]
    groups += [
        {"params": network.heads.parameters(), "lr": 1.5e-3},
        {"params": [network.meaning], "lr": 1e-4},
        {"params": [network.habits], "lr": 5e-3},
    ]
    return torch.optim.AdamW([group | {"peak": group["lr"]} for group in groups], weight_decay=0.01, fused=True)


def tune(data: Path, run: Path, recipe: Recipe) -> None:
    torch.manual_seed(recipe.seed)
    network, base = Network(recipe), Network(recipe).eval()
    # Rare words keep their pretrained vectors in step with common ones, and each step is cheaper.
    network.encoder.embeddings.word_embeddings.weight.requires_grad_(False)
    optimizer, first_epoch = _optimizer(network, recipe), 0
    if (run / "checkpoint.pt").exists():
        saved = torch.load(run / "checkpoint.pt")
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        first_epoch = saved["epochs"]
    conversations = [c for c in corpora.conversations(data) if c.part == "train" and c.source != "cami"]
    fillers = [line.removeprefix("none|") for line in corpora.lines("topics*.txt") if line.startswith("none|")]
    network.train()
    for epoch in range(first_epoch, recipe.epochs):
        draw, start, total = random.Random(recipe.seed + epoch), time.monotonic(), 0.0
        torch.manual_seed(recipe.seed + epoch)
        drawn = examples.turn_examples(conversations, draw) + examples.emotion_examples(data, draw)
        if recipe is READER:
            drawn += examples.risk_examples(data, conversations, draw)
        comparisons = examples.topic_comparisons(fillers, draw) + examples.match_comparisons(draw)
        texts = sorted({text for c in comparisons for text in c.texts + c.statements}, key=lambda t: (len(t), t))
        with torch.no_grad():
            vectors = torch.cat([base.meanings(texts[at : at + 64]) for at in range(0, len(texts), 64)])
        anchors = dict(zip(texts, vectors, strict=True))
        steps: list[Any] = [*_batches(drawn, draw), *comparisons]
        draw.shuffle(steps)
        for index, step in enumerate(steps):
            done = (epoch + index / len(steps)) / recipe.epochs
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * min(done / 0.05, (1 - done) / 0.95)
            if isinstance(step, Comparison):
                loss = _comparison_loss(network, step, anchors)
            else:
                loss = _label_loss(network, step)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            total += loss.item()
            if index % 100 == 99:
                print(
                    f"epoch {epoch + 1}, step {index + 1}/{len(steps)}: loss {total / index:.3f}, "
                    f"{time.monotonic() - start:.0f} s",
                    flush=True,
                )
        state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "epochs": epoch + 1}
        run.mkdir(parents=True, exist_ok=True)
        torch.save(state, run / "checkpoint.part")
        (run / "checkpoint.part").replace(run / "checkpoint.pt")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("run", type=Path, help="where the checkpoint goes")
    parser.add_argument("--evaluator", dest="recipe", action="store_const", const=EVALUATOR, default=READER)
    tune(**vars(parser.parse_args()))
