"""Export a tiny GLiClass model with random weights, and answer with the gliclass library."""

import contextlib
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from gliclass import GLiClassModel, GLiClassModelConfig, ZeroShotClassificationPipeline
from transformers import BertConfig, PreTrainedTokenizerFast

from lines import Handler, serve

TOKENIZER = Path(__file__).parents[2] / "tokenizer/testdata/bpe.json"


class Logits(torch.nn.Module):
    def __init__(self, model: Callable[..., Any]) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask).logits


def export(folder: str, prompt_first: bool) -> Handler:
    """A premise and options in; a probability for each option out."""
    torch.manual_seed(1)
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(TOKENIZER), pad_token="[PAD]")
    # Large weights, so that any change to the input moves the output.
    encoder = BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        initializer_range=0.3,
        pad_token_id=tokenizer.pad_token_id,
    )
    config = GLiClassModelConfig(
        encoder_config=encoder,
        encoder_model=folder,
        class_token_index=tokenizer.convert_tokens_to_ids("<<LABEL>>"),
        text_token_index=tokenizer.convert_tokens_to_ids("<<SEP>>"),
        architecture_type="uni-encoder",
        prompt_first=prompt_first,
        initializer_range=0.15,
    )
    model = GLiClassModel(config).eval()
    config.save_pretrained(folder)
    Path(folder, "tokenizer.json").write_bytes(TOKENIZER.read_bytes())

    sample = tokenizer("<<LABEL>>a<<LABEL>>b<<LABEL>>c<<LABEL>>d<<SEP>>text", return_tensors="pt")
    names = ["input_ids", "attention_mask"]
    with contextlib.redirect_stdout(sys.stderr):
        torch.onnx.export(
            Logits(model).eval(),
            tuple(sample[name] for name in names),
            f"{folder}/model.onnx",
            input_names=names,
            output_names=["logits"],
            dynamic_axes={name: {1: "tokens"} for name in names},
            dynamo=False,
        )
    classify = ZeroShotClassificationPipeline(
        model, tokenizer, classification_type="single-label", device="cpu", progress_bar=False
    )

    def handle(request: dict[str, Any]) -> object:
        inputs = classify.pipe.prepare_inputs([request["premise"]], request["options"], same_labels=True)
        with torch.no_grad():
            logits = model(input_ids=inputs["input_ids"], attention_mask=inputs["attention_mask"]).logits
        return logits[0, : len(request["options"])].softmax(0).tolist()

    return handle


if __name__ == "__main__":
    serve({"options-first": partial(export, prompt_first=True), "text-first": partial(export, prompt_first=False)})
