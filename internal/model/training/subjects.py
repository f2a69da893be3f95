"""Learns a map of the published embedding under which texts on one subject lie close together."""

from itertools import groupby
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from examples import read_tokenizer, tokenize
from network import Tensors, embed, layer, pool

# The embedding joins the token means after these many layers, as in internal/onnx/convert.
POOLED_LAYERS = (9, 12)
RIDGE = 2.0
# How much the topic scores count beside the embedding, which serves subjects unlike any of the topics.
TOPIC_WEIGHT = 1.3


def read_topics(folder: Path) -> list[list[str]]:
    """A topic is a heading and lines of texts parted by "|": descriptions, English requests and Russian ones."""
    blocks = [block for path in sorted(folder.glob("*.txt")) for block in path.read_text("utf-8").split("\n\n")]
    return [
        [text.rstrip(".") for line in block.lower().splitlines()[1:] for text in line.split(" | ")] for block in blocks
    ]


def embeddings(texts: list[str], published: Tensors, folder: Path) -> Tensor:
    tokenizer = read_tokenizer(folder)
    ids = {text: tokenize(tokenizer, text) for text in texts}
    vectors: Tensors = {}
    for _, group in groupby(sorted(ids, key=lambda text: len(ids[text])), lambda text: len(ids[text])):
        same_length = list(group)
        batch = [torch.tensor([ids[text] for text in same_length])]
        x, pooled = embed(batch, published), []
        for index in range(POOLED_LAYERS[-1]):
            x = layer(x, batch, published, index)
            if index + 1 in POOLED_LAYERS:
                pooled.append(functional.normalize(pool(x, batch)))
        vectors.update(zip(same_length, torch.cat(pooled, 1), strict=True))
    return torch.stack([vectors[text] for text in texts])


def fit_subjects(topics: list[list[str]], published: Tensors, folder: Path) -> Tensors:
    """Returns the mean embedding, and a ridge regression from the centred embedding to a score for each topic."""
    x = embeddings([text for topic in topics for text in topic], published, folder)
    y = functional.one_hot(torch.tensor([i for i, topic in enumerate(topics) for _ in topic])).float()
    mean = x.mean(0)
    x -= mean
    weight = torch.linalg.solve(x.T @ x + RIDGE * torch.eye(len(mean)), x.T @ (y - y.mean(0)))
    weight *= TOPIC_WEIGHT * x.norm(dim=1).mean() / (x @ weight).norm(dim=1).mean()
    return {"subjects.mean": mean, "subjects.weight": weight}
