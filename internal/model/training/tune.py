"""Fine-tunes the encoder to tell requests from talk between people."""

import logging
import random
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from examples import Row, batches, pick, read_examples, read_tokenizer
from network import LONG_JOB, SETTINGS, Network

# The learning rate at the start and the end of each epoch, as a share of the highest.
SCHEDULE = ((1.0, 0.8), (0.8, 0.65), (0.65, 0.4), (0.4, 0.0))
LAYER_RATE = 1.2e-4
HEAD_RATE = 1e-3
WARM_UP_STEPS = 50
DROPOUT = 0.1
LONG_JOB_WEIGHT = 0.5
# Labels are sometimes wrong, so none is taken as certain.
SMOOTHING = 0.005


def row_losses(log_odds: Tensor, rows: list[Row]) -> Tensor:
    examples = [row.example for row in rows]
    settings = torch.tensor([SETTINGS.index(e.setting) for e in examples])
    reply = log_odds[torch.arange(len(rows)), settings]
    is_request = torch.tensor([float(e.is_request) for e in examples])
    is_long = torch.tensor([float(e.label == "agent_team") for e in examples])
    has_route = torch.tensor([e.label in ("quick_fact", "agent_team") for e in examples])
    loss = functional.binary_cross_entropy_with_logits
    losses: Tensor = loss(reply, is_request.clamp(SMOOTHING, 1 - SMOOTHING), reduction="none")
    return losses + LONG_JOB_WEIGHT * has_route * loss(log_odds[:, LONG_JOB], is_long, reduction="none")


def run_epoch(
    network: Network, optimizer: torch.optim.Optimizer, epoch: int, steps: list[list[list[Row]]]
) -> dict[str, float]:
    """Returns the loss of each example, as it was just before the network learned from it."""
    losses: dict[str, float] = {}
    first, last = SCHEDULE[epoch]
    running = 0.0
    for step, blocks in enumerate(steps):
        share = first + (last - first) * step / len(steps)
        if epoch == 0:
            share *= min(1, (step + 1) / WARM_UP_STEPS)
        for group, rate in zip(optimizer.param_groups, (LAYER_RATE, HEAD_RATE), strict=True):
            group["lr"] = rate * share
        rows = [row for block in blocks for row in block]
        each = row_losses(network([torch.tensor([row.ids for row in block]) for block in blocks], DROPOUT), rows)
        optimizer.zero_grad()
        (each @ torch.tensor([row.weight for row in rows]) / 48).backward()
        torch.nn.utils.clip_grad_norm_(network.tuned.values(), 1.0)
        optimizer.step()
        losses |= {row.example.key: loss for row, loss in zip(rows, each.tolist(), strict=True)}
        running += each.mean().item()
        if step % 50 == 49:
            logging.info("epoch %d, step %d of %d: loss %.3f", epoch + 1, step + 1, len(steps), running / 50)
            running = 0
    return losses


def tune(network: Network, published: Path, examples: Path, checkpoint: Path, seed: int) -> None:
    """Runs the epochs that the checkpoint lacks."""
    tokenizer = read_tokenizer(published)
    parameters = network.tuned | network.heads
    groups = [{"params": list(part.values())} for part in (network.tuned, network.heads)]
    optimizer = torch.optim.AdamW(groups, weight_decay=0, fused=True)
    done = 0
    losses: dict[str, float] = {}
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done, losses = saved["epochs"], saved["losses"]
        optimizer.load_state_dict(saved["optimizer"])
        for name, parameter in parameters.items():
            parameter.data.copy_(saved["parameters"][name])
    for epoch in range(done, len(SCHEDULE)):
        rng = random.Random(f"{seed} {epoch}")
        torch.manual_seed(rng.getrandbits(32))
        rows = pick(read_examples(examples), losses, tokenizer, rng)
        logging.info("epoch %d: %d examples, %d tokens", epoch + 1, len(rows), sum(len(row.ids) for row in rows))
        losses |= run_epoch(network, optimizer, epoch, batches(rows, rng))
        state = {"epochs": epoch + 1, "losses": losses, "optimizer": optimizer.state_dict(), "parameters": parameters}
        torch.save(state, checkpoint)
