"""A reference that applies gate-minilm's tuning to the publisher's float32 weights, under transformers."""

import gzip
from pathlib import Path

import torch
from safetensors.torch import load
from transformers import AutoModel, AutoTokenizer

from lines import Handler, serve

TUNING = Path(__file__).parents[3] / "onnx/catalog/gate-minilm.safetensors.gz"


def log_odds(folder: str) -> Handler:
    """A text in; the head's log-odds out."""
    tuning = load(gzip.decompress(TUNING.read_bytes()))
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder, num_hidden_layers=9)
    for name, weights in model.state_dict().items():
        if name in tuning:
            weights += tuning[name] / 1024

    def handle(text: str) -> object:
        ids = tokenizer(text).input_ids
        tokens = model(torch.tensor([ids if len(ids) <= 48 else ids[:24] + ids[-24:]])).last_hidden_state[0]
        return (tokens.mean(0) @ tuning["gate.weight"] + tuning["gate.bias"]).tolist()

    return handle


if __name__ == "__main__":
    torch.set_num_threads(1)
    serve({"log-odds": log_odds})
