"""Features of ROIs from a pretrained network that is not trained further."""

import inspect
import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, TransformerMixin
from torch import Tensor, nn

from mammobench.core.errors import InputError

from .classifier import as_tensor
from .device import describe_hardware, explaining_out_of_memory, precision_of
from .pictures import resize, standardise
from .pretrained import load_pretrained
from .training import evaluate
from .weights import digest_of, folder_of

DEPTHS = (3 / 6, 4 / 6, 5 / 6, 1)  # of twelve layers, the sixth, eighth, tenth and last
RADII = (0.45, 0.85)  # in half sides: about the mass, its margin, and the tissue around it


def rings(side: int) -> Tensor:
    """(rings, patches): the weights that average a square grid over each ring that holds a patch."""
    centres = (2 * torch.arange(side) + 1) / side - 1
    ring = torch.bucketize(torch.hypot(centres[:, None], centres).flatten(), torch.tensor(RADII))
    members = (ring == ring.unique()[:, None]).float()
    return members / members.sum(1, keepdim=True)


class Rings(nn.Module):
    """From each of several layers: the class token if there is one, and the mean patch of each ring."""

    def __init__(self, model: Any, input_size: int) -> None:
        super().__init__()
        self.model = getattr(model, "vision_model", model)  # of a model that also reads text
        patch = getattr(self.model.config, "patch_size", 1)
        self.side: int = patch * round(input_size / patch)  # it would ignore a remainder
        resizing = "interpolate_pos_encoding"  # most transformers take another size only when told to
        self.options = (
            {resizing: True} if resizing in inspect.signature(self.model.forward).parameters else {}
        )

    def forward(self, images: Tensor) -> Tensor:
        pictures = resize(standardise(images), self.side).expand(-1, self.model.config.num_channels, -1, -1)
        states = self.model(pictures, output_hidden_states=True, **self.options).hidden_states
        layers = sorted({max(1, round(depth * (len(states) - 1))) for depth in DEPTHS})
        with torch.autocast(images.device.type, enabled=False):
            return torch.cat([self._pooled(states[layer].float()).flatten(1) for layer in layers], dim=1)

    def _pooled(self, state: Tensor) -> Tensor:
        tokens = state if state.ndim == 3 else state.flatten(2).mT  # a convolution's map has channels first
        norm = getattr(self.model, "layernorm", None)
        if isinstance(norm, nn.LayerNorm) and norm.normalized_shape == tokens.shape[-1:]:
            tokens = norm(tokens)
        side = math.isqrt(tokens.shape[1])
        leading, patches = tokens.tensor_split([tokens.shape[1] - side**2], dim=1)
        return torch.cat([leading[:, :1], rings(side).to(tokens.device) @ patches], dim=1)


@dataclass(eq=False, repr=False, kw_only=True)
class FrozenFeatures(TransformerMixin, BaseEstimator):
    """Learns nothing: `fit` only loads the weights, so an ROI's features depend on it alone."""

    backbone: str = "facebook/dinov2-small"
    digest: str = ""  # of a user's weights, under which its features are stored
    input_size: int = 126
    device: str = "cpu"

    def fit(self, X: np.ndarray, y: np.ndarray | None = None) -> Self:
        if self.digest and digest_of(folder_of(self.backbone)) != self.digest:
            raise InputError(
                f"The weights of {self.backbone} changed after they were named. "
                "Run the command again, or restart the dashboard."
            )
        with explaining_out_of_memory(self.device):
            self.network_ = Rings(load_pretrained(self.backbone), self.input_size).to(self.device).eval()
        self.hardware_ = describe_hardware(self.device, precision_of(self.device))
        return self

    def sizes(self) -> tuple[int, int]:
        """How many features it gives, and how many weights its network has."""
        features = self.fit_transform(np.zeros((1, self.input_size, self.input_size)))
        return features.shape[1], sum(weights.numel() for weights in self.network_.parameters())

    def transform(self, X: np.ndarray) -> np.ndarray:
        with explaining_out_of_memory(self.device):
            return evaluate(
                self.network_,
                as_tensor(X),
                batch_size=16 if self.device == "cpu" else 64,  # a CPU is fastest within its cache
                device=self.device,
                precision=self.hardware_["precision"],
                stage="embedding ROI",
            ).numpy()
