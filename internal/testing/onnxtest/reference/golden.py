"""Rebuild the tokenizer's test data: two small tokenizers, and the ids they give.

Usage: golden.py internal/onnx/tokenizer/testdata
"""

import io
import json
import sys
import tempfile
import unicodedata
from pathlib import Path

import sentencepiece
from sentencepiece import sentencepiece_model_pb2
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers


def charsmap(texts: list[str]) -> bytes:
    """Have SentencePiece compile NFKC for just the characters in texts."""
    rules = {c: unicodedata.normalize("NFKC", c) for c in "".join(texts)}
    rules |= {"\n": " ", "\t": " ", "\r": " ", "\u200b": " ", "\x01": "", "е\u0308": "ё", "и\u0306": "й"}

    def spell(text: str) -> str:
        return " ".join(f"{ord(c):X}" for c in text)

    model = io.BytesIO()
    with tempfile.NamedTemporaryFile("w", suffix=".tsv") as table:
        table.writelines(f"{spell(old)}\t{spell(new)}\n" for old, new in sorted(rules.items()) if old != new)
        table.flush()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(["hello"]),
            model_writer=model,
            model_type="char",
            normalization_rule_tsv=table.name,
            minloglevel=2,
        )
    return bytes(sentencepiece_model_pb2.ModelProto.FromString(model.getvalue()).normalizer_spec.precompiled_charsmap)


def unigram(texts: list[str]) -> Tokenizer:
    """Built as the multilingual models' are. Some characters stay unknown to it."""
    tokenizer = Tokenizer(models.Unigram())
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.Strip(), normalizers.Precompiled(charsmap(texts)), normalizers.Replace(Regex(" {2,}"), " ")]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    trainer = trainers.UnigramTrainer(
        vocab_size=300, special_tokens=["<s>", "</s>", "<unk>"], unk_token="<unk>", max_piece_length=24
    )
    tokenizer.train_from_iterator(texts[:24] * 3, trainer)
    tokenizer.add_special_tokens([AddedToken("<mask>", lstrip=True, rstrip=True)])
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", pair="<s> $A </s> $B:1 </s>:1", special_tokens=[("<s>", 0), ("</s>", 1)]
    )
    return tokenizer


def bpe(texts: list[str]) -> Tokenizer:
    """Built as GLiClass edge's is."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    trainer = trainers.BpeTrainer(
        vocab_size=500, special_tokens=["[CLS]", "[SEP]", "[PAD]"], initial_alphabet=pre_tokenizers.ByteLevel.alphabet()
    )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.add_tokens([" " * n for n in (2, 3, 24)])
    tokenizer.add_tokens([AddedToken(marker, normalized=False) for marker in ("<<LABEL>>", "<<SEP>>")])
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]", pair="[CLS] $A [SEP] $B [SEP]", special_tokens=[("[CLS]", 0), ("[SEP]", 1)]
    )
    return tokenizer


def main(folder: Path) -> None:
    texts = json.loads((folder / "texts.json").read_text())
    for build in (unigram, bpe):
        path = folder / f"{build.__name__}.json"
        build(texts).save(str(path), pretty=False)
        tokenizer = Tokenizer.from_file(str(path))
        path.with_suffix(".golden").write_text("".join(f"{tokenizer.encode(text).ids}\n" for text in texts))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
