"""References that run the publishers' own float32 weights under PyTorch."""

import time
from typing import Any

import torch
from sentence_transformers import SentenceTransformer
from transformers import pipeline

from lines import Handler, serve


def embed(folder: str) -> Handler:
    """A text in; its vector out."""
    model = SentenceTransformer(folder, device="cpu")
    return lambda text: model.encode(text, normalize_embeddings=True).tolist()


def time_encode(folder: str) -> Handler:
    """A text in; the seconds that encoding it took out, by the clock and of processor time."""
    model = SentenceTransformer(folder, device="cpu")

    def handle(text: str) -> object:
        start, used = time.perf_counter(), time.process_time()
        model.encode(text, normalize_embeddings=True, show_progress_bar=False)
        return time.perf_counter() - start, time.process_time() - used

    return handle


def entail(folder: str) -> Handler:
    """A premise and hypotheses in; a probability for each hypothesis out."""
    classify = pipeline("zero-shot-classification", folder, device="cpu", dtype=torch.float32)

    def handle(request: dict[str, Any]) -> object:
        result = classify(request["premise"], request["options"], hypothesis_template="{}")
        scores = dict(zip(result["labels"], result["scores"], strict=True))
        return [scores[option] for option in request["options"]]

    return handle


if __name__ == "__main__":
    torch.set_num_threads(1)
    serve({"embed": embed, "time": time_encode, "entail": entail})
