"""The publisher's sentence encoder, cut short, with heads for the gate's questions."""

from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

# The lowest layers stay as published. The top ones are dropped, which saves a quarter of every decision's time.
FROZEN_LAYERS = 3
LAYERS = 9
WIDTH = 384
ATTENTION_HEADS = 12

# The outputs, as log-odds: "needs a reply" in each setting, then "is a long job".
SETTINGS = ("open", "answered", "room")
LONG_JOB = len(SETTINGS)

Tensors = dict[str, Tensor]
# A batch is blocks of token ids. The rows of a block have one length, so no time goes on padding.
Batch = list[Tensor]


def read_published(folder: Path) -> Tensors:
    tensors: Tensors = load_file(folder / "model.safetensors")
    return tensors


def norm(x: Tensor, weights: Tensors, name: str) -> Tensor:
    return functional.layer_norm(x, (WIDTH,), weights[name + ".weight"], weights[name + ".bias"], 1e-12)


def dense(x: Tensor, weights: Tensors, name: str) -> Tensor:
    return functional.linear(x, weights[name + ".weight"], weights[name + ".bias"])


def attend(projected: Tensor, block: Tensor) -> Tensor:
    query, key, value = projected.reshape(*block.shape, 3, ATTENTION_HEADS, -1).permute(2, 0, 3, 1, 4)
    return functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape(-1, WIDTH)


def by_block(x: Tensor, batch: Batch) -> Iterator[tuple[Tensor, Tensor]]:
    return zip(x.split([block.numel() for block in batch]), batch, strict=True)


def layer(x: Tensor, batch: Batch, weights: Tensors, index: int, dropout: float = 0) -> Tensor:
    """One layer of BERT. x has a row for each token of the batch."""
    name = f"encoder.layer.{index}."
    projected = torch.cat([dense(x, weights, name + "attention.self." + p) for p in ("query", "key", "value")], 1)
    attended = torch.cat([attend(part, block) for part, block in by_block(projected, batch)])
    attended = functional.dropout(dense(attended, weights, name + "attention.output.dense"), dropout)
    x = norm(x + attended, weights, name + "attention.output.LayerNorm")
    wide = functional.gelu(dense(x, weights, name + "intermediate.dense"))
    return norm(x + dense(wide, weights, name + "output.dense"), weights, name + "output.LayerNorm")


def embed(batch: Batch, weights: Tensors) -> Tensor:
    words, places = weights["embeddings.word_embeddings.weight"], weights["embeddings.position_embeddings.weight"]
    x = torch.cat([(words[block] + places[: block.shape[1]]).flatten(0, 1) for block in batch])
    return norm(x + weights["embeddings.token_type_embeddings.weight"][0], weights, "embeddings.LayerNorm")


def pool(x: Tensor, batch: Batch) -> Tensor:
    return torch.cat([part.unflatten(0, block.shape).mean(1) for part, block in by_block(x, batch)])


class Network:
    """Gives the log-odds for each row of a batch."""

    def __init__(self, published: Tensors) -> None:
        self.published = published
        prefixes = tuple(f"encoder.layer.{i}." for i in range(FROZEN_LAYERS, LAYERS))
        self.tuned: Tensors = {n: nn.Parameter(t.clone()) for n, t in published.items() if n.startswith(prefixes)}
        # Row 0 is shared by the settings, so that each learns from the others' examples.
        self.heads: Tensors = {
            "weight": nn.Parameter(torch.zeros(LONG_JOB + 2, WIDTH)),
            "bias": nn.Parameter(torch.zeros(LONG_JOB + 2)),
        }

    def head(self, part: str) -> Tensor:
        rows = self.heads[part]
        return torch.cat([rows[0] + rows[1:-1], rows[-1:]])

    def __call__(self, batch: Batch, dropout: float = 0) -> Tensor:
        x = embed(batch, self.published)
        for index in range(FROZEN_LAYERS):
            x = layer(x, batch, self.published, index)
        x = functional.dropout(x, dropout)
        for index in range(FROZEN_LAYERS, LAYERS):
            x = layer(x, batch, self.tuned, index, dropout)
        return functional.linear(pool(x, batch), self.head("weight"), self.head("bias"))
