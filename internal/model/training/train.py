"""Tunes the encoder of gate-minilm, and writes what gatebot adds to the publisher's weights."""

import argparse
import gzip
import logging
from pathlib import Path

import torch
from safetensors.torch import save

from network import Network, Tensors, read_published
from subjects import fit_subjects, read_topics
from tune import tune

# A change to a weight is stored as a whole number of these, as in internal/onnx/convert.
CHANGE_STEP = 2**-10


def gate_tensors(network: Network) -> Tensors:
    changes = {name: (tuned - network.published[name]) / CHANGE_STEP for name, tuned in network.tuned.items()}
    steps = {name: change.round().clamp(-127, 127).to(torch.int8) for name, change in changes.items()}
    return steps | {"gate.weight": network.head("weight").T, "gate.bias": network.head("bias")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--published", type=Path, required=True, help="the folder of the publisher's files")
    parser.add_argument("--texts", type=Path, required=True, help="the file that rebuild -texts wrote")
    parser.add_argument("--topics", type=Path, required=True, help="the folder of topics")
    parser.add_argument("--checkpoint", type=Path, required=True, help="a file to resume from, saved after each epoch")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    torch.set_num_threads(1)  # more would make the sums depend on the machine's core count
    torch.set_flush_denormal(True)
    network = Network(read_published(args.published))
    tune(network, args.published, args.texts, args.checkpoint, args.seed)
    with torch.no_grad():
        tensors = gate_tensors(network) | fit_subjects(read_topics(args.topics), network.published, args.published)
    args.out.write_bytes(gzip.compress(save({name: t.contiguous() for name, t in tensors.items()}), 6, mtime=0))


if __name__ == "__main__":
    main()
