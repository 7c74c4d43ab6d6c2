"""Pretrained networks, and their fine-tuning."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoModel
from transformers.utils import logging

from mammobench.core.errors import InputError

from .classifier import Head, NetworkClassifier
from .device import placed
from .pictures import augment, eight_views, resize, standardise
from .training import train
from .weights import folder_of


def load_pretrained(name: str) -> Any:
    """The model without its classification head."""
    logging.disable_progress_bar()
    logging.set_verbosity_error()  # or it lists the head's unused weights
    model, found = AutoModel.from_pretrained(
        folder_of(name),
        use_safetensors=True,
        trust_remote_code=False,
        local_files_only=True,
        dtype=torch.float32,
        output_loading_info=True,
    )
    # transformers fills a gap with random numbers. No feature passes through a pooler.
    if missing := sorted(key for key in found["missing_keys"] if "pooler" not in key):
        raise InputError(f"{name} lacks weights that its config.json calls for, such as {missing[0]}.")
    return model


def _take_grey(convolution: nn.Conv2d) -> None:
    """Summing the colour weights equals feeding the grey image to all three, at a third of the work."""
    convolution.weight = nn.Parameter(convolution.weight.detach().sum(1, keepdim=True))
    convolution.in_channels = 1


class ResNet18(nn.Module):
    """The last stage's channels, averaged over the image."""

    def __init__(self, input_size: int) -> None:
        super().__init__()
        self.model = load_pretrained("microsoft/resnet-18")
        _take_grey(self.model.embedder.embedder.convolution)
        self.model.embedder.num_channels = 1
        self.width: int = self.model.config.hidden_sizes[-1]
        self.side = input_size

    def forward(self, images: Tensor) -> Tensor:
        return self.model(images).last_hidden_state.float().mean((2, 3))


class DinoV2(nn.Module):
    """The class token beside the mean of the patch tokens."""

    def __init__(self, input_size: int) -> None:
        super().__init__()
        self.model = load_pretrained("facebook/dinov2-small")
        _take_grey(self.model.embeddings.patch_embeddings.projection)
        self.model.embeddings.patch_embeddings.num_channels = 1
        self.width: int = 2 * self.model.config.hidden_size
        patch = self.model.config.patch_size
        self.side: int = patch * round(input_size / patch)  # it would ignore a remainder

    def forward(self, images: Tensor) -> Tensor:
        tokens = self.model(images).last_hidden_state.float()
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], dim=1)


BACKBONES: dict[str, type[ResNet18 | DinoV2]] = {"resnet18": ResNet18, "dinov2": DinoV2}


class AnyWayUp(nn.Module):
    """Trains on one random view of each ROI, and predicts from the mean logits of eight fixed views."""

    def __init__(self, backbone: str, input_size: int) -> None:
        super().__init__()
        features = BACKBONES[backbone](input_size)
        self.layers = nn.Sequential(features, Head(features.width))
        self.side = features.side

    def forward(self, images: Tensor) -> Tensor:
        images = resize(standardise(images), self.side)
        if self.training:
            return self.layers(augment(images))
        return torch.stack([self.layers(view) for view in eight_views(images)]).mean(0)


@dataclass(eq=False, repr=False, kw_only=True)
class FineTuned(NetworkClassifier):
    """`backbone` is `resnet18` or `dinov2`."""

    backbone: str = "resnet18"
    input_size: int = 128
    epochs: int = 8
    learning_rate: float = 5e-4
    batch_size: int = 32
    weight_decay: float = 0.05
    seed: int = 0
    device: str = "cpu"

    def _train(self, inputs: Tensor, labels: Tensor) -> None:
        network = AnyWayUp(self.backbone, self.input_size).train()  # transformers loads in eval mode
        self.network_ = placed(network, self.device)
        self.loss_ = train(
            lambda images, truth: F.cross_entropy(network(images), truth),
            (inputs, labels),
            torch.optim.AdamW(
                network.parameters(), self.learning_rate, weight_decay=self.weight_decay, fused=True
            ),
            epochs=self.epochs,
            batch_size=self.batch_size,
            device=self.device,
            precision=self.precision_,
            one_cycle=True,
        )
