"""The training loop that the models share."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

Step = TypeVar("Step")

SAVE_EVERY = 100
HEAD_RATE = 1e-3


def fit(
    model: nn.Module,
    steps: Sequence[Step],
    losses_of: Callable[[Step], dict[str, Tensor]],
    rate: float,
    checkpoint: Path,
) -> None:
    """`rate` is for the base model's layers. A checkpoint of a run with as many steps is taken up where it ended."""
    tuned = [value for name, value in model.named_parameters() if "top." in name]
    fresh = [value for name, value in model.named_parameters() if "top." not in name]
    groups = [{"params": tuned, "lr": rate}, {"params": fresh, "lr": HEAD_RATE}]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.05, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda done: min((done + 1) / 60, 1 - done / len(steps)))
    if checkpoint.exists() and (saved := torch.load(checkpoint))["steps"] == len(steps):
        model.load_state_dict(saved["model"])
        optimizer.load_state_dict(saved["optimizer"])
        schedule.load_state_dict(saved["schedule"])

    model.train()
    totals: dict[str, float] = {}
    began = time.monotonic()
    for done in range(schedule.last_epoch + 1, len(steps) + 1):
        torch.manual_seed(done)
        losses = losses_of(steps[done - 1])
        torch.autograd.backward(torch.stack(list(losses.values())).sum())
        nn.utils.clip_grad_norm_(model.parameters(), 2.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        totals |= {name: totals.get(name, 0) + loss.item() / SAVE_EVERY for name, loss in losses.items()}
        if done % SAVE_EVERY == 0 or done == len(steps):
            state = {
                "model": model.state_dict(),
                "optimizer": optimizer.state_dict(),
                "schedule": schedule.state_dict(),
            }
            torch.save({"steps": len(steps), **state}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            figures = " ".join(f"{name} {total:.3f}" for name, total in totals.items())
            print(f"{checkpoint.stem} {done}/{len(steps)} {time.monotonic() - began:.0f}s {figures}", flush=True)
            totals = {}
    model.eval()
