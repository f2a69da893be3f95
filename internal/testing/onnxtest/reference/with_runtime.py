"""References on Hugging Face's tokenizers and ONNX Runtime's Python API."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from lines import Handler, serve


def load_tokenizer(path: str) -> Tokenizer:
    tokenizer: Tokenizer = Tokenizer.from_file(path)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def load_graph(folder: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(f"{folder}/model.onnx", options)


def tokenize(path: str) -> Handler:
    """Texts in; the ids of each out, framed."""
    tokenizer = load_tokenizer(path)
    return lambda texts: [tokenizer.encode(text).ids for text in texts]


def embed(folder: str) -> Handler:
    """A text in; its vector out."""
    tokenizer, graph = load_tokenizer(f"{folder}/tokenizer.json"), load_graph(folder)
    return lambda text: graph.run(None, {"input_ids": [tokenizer.encode(text).ids]})[0][0].tolist()


def entail(folder: str) -> Handler:
    """A premise and hypotheses in; a probability for each hypothesis out."""
    tokenizer, graph = load_tokenizer(f"{folder}/tokenizer.json"), load_graph(folder)
    column = json.loads(Path(folder, "config.json").read_text())["label2id"]["entailment"]

    def handle(request: dict[str, Any]) -> object:
        rows = [tokenizer.encode(request["premise"], option).ids for option in request["options"]]
        odds = np.exp([float(graph.run(None, {"input_ids": [row]})[0][0][column]) for row in rows])
        return (odds / odds.sum()).tolist()

    return handle


if __name__ == "__main__":
    serve({"tokenize": tokenize, "embed": embed, "entail": entail})
