"""Reads the examples that `rebuild -texts` writes, and picks and batches those of one epoch."""

import json
import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

# As in internal/onnx/encoder: a longer text loses its middle.
MAX_TOKENS = 48
BLOCK_TOKENS = 80
BLOCKS_IN_BATCH = 8

# The chance that an epoch takes a new example: a statement, a question that needs no reply, and a request.
CHANCES = {"written": (0.7, 1, 1), "room": (0.3, 1, 1), "talk": (0.08, 0.5, 1), "corpus": (0.15, 0.4, 0.3)}
KIND_WEIGHTS = {"written": 1.0, "room": 1.0, "talk": 0.8, "corpus": 0.5}
REQUEST_WEIGHT = 1.5


@dataclass(frozen=True)
class Example:
    text: str
    label: str
    setting: str
    kind: str
    # One of the gate's rules decides it, so its wording may not show its label.
    ruled: bool

    @property
    def is_request(self) -> bool:
        return self.label != "not_for_bot"

    @property
    def key(self) -> str:
        return f"{self.setting} {self.label} {self.text}"


@dataclass(frozen=True)
class Row:
    example: Example
    ids: list[int]
    weight: float


def read_examples(path: Path) -> list[Example]:
    with path.open(encoding="utf-8") as lines:
        examples = [Example(**json.loads(line)) for line in lines]
    return list({e.key: e for e in examples}.values())


def read_tokenizer(published: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(published / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def tokenize(tokenizer: Tokenizer, text: str) -> list[int]:
    ids: list[int] = tokenizer.encode(text).ids
    return ids if len(ids) <= MAX_TOKENS else ids[: MAX_TOKENS // 2] + ids[-MAX_TOKENS // 2 :]


def repunctuate(example: Example, rng: random.Random) -> str:
    """Varies the question marks, which would otherwise give a public set away."""
    text = example.text
    if rng.random() < (0.45 if example.kind == "corpus" else 0.15):
        return text.replace("¿", "").rstrip("?？!！。 ") or text
    if example.is_request and example.label != "agent_team" and text[-1].isalnum() and rng.random() < 0.15:
        return text + "?"
    return text


def pick(examples: list[Example], losses: dict[str, float], tokenizer: Tokenizer, rng: random.Random) -> list[Row]:
    """Takes most of what is new or was hard last time, and a little of what was easy."""
    rows = []
    for example in examples:
        weight = KIND_WEIGHTS[example.kind] * (REQUEST_WEIGHT if example.is_request else 1) / (1 + example.ruled)
        if example.key in losses:
            chance = min(1.0, 0.1 + 3 * losses[example.key])
            weight /= chance**0.3
        else:
            chance = CHANCES[example.kind][2 if example.is_request else "?" in example.text]
        if rng.random() < chance:
            rows.append(Row(example, tokenize(tokenizer, repunctuate(example, rng)), weight))
    return rows


def batches(rows: list[Row], rng: random.Random) -> list[list[list[Row]]]:
    """Sorts the rows into blocks of one length, and deals those at random."""
    by_length = defaultdict(list)
    for row in rng.sample(rows, len(rows)):
        by_length[len(row.ids)].append(row)
    blocks = []
    for length, same in by_length.items():
        size = round(BLOCK_TOKENS / length)
        blocks += [same[i : i + size] for i in range(0, len(same), size)]
    rng.shuffle(blocks)
    return [blocks[i : i + BLOCKS_IN_BATCH] for i in range(0, len(blocks), BLOCKS_IN_BATCH)]
