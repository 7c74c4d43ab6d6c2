"""The one loop that trains every network, and the one that runs it."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from mammobench.core.methods import progress

from .device import mixed_precision, resident, reusing_freed_memory


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Start weights, shuffles, dropout and augmentation from `seed`, whatever ran before."""
    with torch.random.fork_rng(devices=[]), torch.backends.cudnn.flags(enabled=True, deterministic=True):
        torch.manual_seed(seed)
        yield


@reusing_freed_memory()
def train(
    loss_of: Callable[..., Tensor],
    data: Sequence[Tensor],
    optimiser: torch.optim.Optimizer,
    *,
    epochs: int,
    batch_size: int,
    device: str,
    precision: str,
    one_cycle: bool = False,
    stage: str = "",
) -> np.ndarray:
    """Minimise `loss_of(*batch)` over shuffled batches of `data`, and return each epoch's mean loss."""
    data = [resident(tensor, device) for tensor in data]
    cases = len(data[0])
    # Batches of nearly equal size: a last batch of one would break batch norm.
    steps = max(1, min(math.ceil(cases / batch_size), cases // 2))
    peak = optimiser.defaults["lr"]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, peak, epochs * steps) if one_cycle else None
    # A low first scale, since fused SGD leaves its momentum unset if the first step overflows.
    scaler = torch.amp.GradScaler(device, init_scale=256, enabled=precision == "float16")
    curve = np.empty(epochs, dtype=np.float32)
    for epoch in range(epochs):
        order = torch.randperm(cases)
        batches = [order.to(tensor.device).tensor_split(steps) for tensor in data]
        total = torch.zeros((), device=device)  # read once an epoch, since reading waits for a GPU
        for rows in zip(*batches, strict=True):
            with mixed_precision(device, precision):
                loss = loss_of(*(tensor[part].to(device) for tensor, part in zip(data, rows, strict=True)))
            scaler.scale(loss).backward()
            scaler.step(optimiser)
            scaler.update()
            optimiser.zero_grad()
            if schedule:
                schedule.step()
            total += loss.detach()
        curve[epoch] = total.item() / steps
        where = f"{stage}epoch {epoch + 1} of {epochs}"
        if not np.isfinite(curve[epoch]):
            raise FloatingPointError(
                f"Training diverged: the loss is {curve[epoch]} in {where}. Lower the learning_rate."
            )
        progress.report(f"{where}, loss {curve[epoch]:.3f}")
    return curve


@reusing_freed_memory()
@torch.no_grad()
def evaluate(
    function: Callable[[Tensor], Tensor],
    inputs: Tensor,
    *,
    batch_size: int,
    device: str,
    precision: str,
    stage: str = "",
) -> Tensor:
    """`function` of every case, as float32 on the CPU. With a `stage`, it reports each batch."""
    outputs = []
    with mixed_precision(device, precision):  # entered once, so weights are cast once
        for index, batch in enumerate(inputs.split(batch_size)):
            outputs.append(function(batch.to(device)).float())
            if stage:
                progress.report(f"{stage} {index * batch_size + len(batch):,} of {len(inputs):,}")
    return torch.cat(outputs).cpu()
