"""Training speed of the CNN and the SSAE, against a plain float32 DataLoader loop of the same network.

Run from the checkout's root: python -m benchmarks.networks
"""

import argparse
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch import nn
from torch.optim.optimizer import register_optimizer_step_post_hook
from torch.utils.data import DataLoader, TensorDataset

from mammobench.core.methods.deep.cnn import CHANNELS, CNN
from mammobench.core.methods.deep.device import DEVICES, describe_hardware, precision_of, resolve_device
from mammobench.core.methods.deep.ssae import SSAE

WARM_UP_STEPS = 4


class Enough(Exception):
    """Ends a training once its steps are timed."""


def seconds_per_step(training: Callable[[], object], steps: int, device: str) -> tuple[float, float]:
    """Wall and processor seconds of a step, after the warm-up."""
    done, marks = 0, []

    def after_step(*_: object) -> None:
        nonlocal done
        done += 1
        if done in (WARM_UP_STEPS, WARM_UP_STEPS + steps):
            getattr(torch, device).synchronize()
            marks.append((time.perf_counter(), time.process_time()))
        if len(marks) == 2:
            raise Enough

    with register_optimizer_step_post_hook(after_step), suppress(Enough):
        training()
    wall, processor = np.diff(marks, axis=0)[0] / steps
    return wall, processor


def plain_cnn(device: str) -> tuple[nn.Module, torch.optim.Optimizer]:
    layers: list[nn.Module] = []
    for before, after in pairwise(CHANNELS):
        layers += [nn.Conv2d(before, after, 5, padding=2), nn.BatchNorm2d(after), nn.ReLU(), nn.MaxPool2d(2)]
    layers.append(nn.Flatten())
    for before, after in pairwise((2048, 256, 64)):
        layers += [nn.Linear(before, after), nn.ReLU(), nn.Dropout(0.5)]
    network = nn.Sequential(*layers, nn.Linear(64, 2)).to(device)
    return network, torch.optim.SGD(network.parameters(), 0.02, momentum=0.9, weight_decay=5e-4)


def plain_ssae(device: str) -> tuple[nn.Module, torch.optim.Optimizer]:
    layers = [nn.Linear(16384, 4096), nn.Sigmoid(), nn.Linear(4096, 512), nn.Sigmoid(), nn.Linear(512, 2)]
    network = nn.Sequential(*layers).to(device)
    return network, torch.optim.Adam(network.parameters(), 1e-4)


def plain_loop(make: Callable, X: np.ndarray, y: np.ndarray, batch_size: int, device: str) -> None:
    network, optimiser = make(device)
    loader = DataLoader(TensorDataset(torch.from_numpy(X), torch.from_numpy(y)), batch_size, shuffle=True)
    while True:
        for inputs, truth in loader:
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(inputs.to(device)), truth.to(device)).backward()
            optimiser.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=11_218, help="ROIs in the stack")
    parser.add_argument("--steps", type=int, help="timed steps (default: 16 on a CPU, 500 on a GPU)")
    parser.add_argument("--device", choices=DEVICES, default="auto")
    arguments = parser.parse_args()
    device = resolve_device(arguments.device)
    steps = arguments.steps or (16 if device == "cpu" else 500)

    random = np.random.default_rng(0)
    images = random.random((arguments.cases, 128, 128), dtype=np.float32)
    pixels, y = images.reshape(len(images), -1), random.integers(2, size=len(images))
    epochs = WARM_UP_STEPS + steps  # never too few, however small the stack
    cnn = CNN(epochs=epochs, batch_size=64, device=device)
    ssae = SSAE(epochs=epochs, pretrain_epochs=0, batch_size=128, device=device)

    hardware = describe_hardware(device, precision_of(device))
    print(f"{len(images):,} ROIs, {steps} steps;", ", ".join(f"{k} {v}" for k, v in hardware.items()))
    # Both plain loops go first, while the memory allocator still has its default settings.
    plain_times = [
        seconds_per_step(partial(plain_loop, make, X, y, model.batch_size, device), steps, device)
        for make, X, model in ((plain_cnn, images[:, None], cnn), (plain_ssae, pixels, ssae))
    ]
    for name, model, X, plain in zip(
        ("CNN", "SSAE fine-tuning"), (cnn, ssae), (images, pixels), plain_times, strict=True
    ):
        ours = seconds_per_step(partial(model.fit, X, y), steps, device)
        print(
            f"{name}: plain {plain[0] * 1000:.1f} ms a step, mammobench {ours[0] * 1000:.1f} ms, "
            f"{plain[0] / ours[0]:.1f} times as fast ({plain[1] / ours[1]:.1f} by processor time)"
        )


if __name__ == "__main__":
    main()
