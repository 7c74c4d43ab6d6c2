"""The stacked sparse autoencoder of the DDSM comparison study."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from sklearn.utils.validation import check_is_fitted
from torch import Tensor, nn
from torch.nn import functional as F
from torch.optim.optimizer import ParamsT

from .classifier import Head, NetworkClassifier, as_tensor
from .ssae_sizes import PIXELS, Auto, batch_size_for, hidden_sizes, learning_rate_for
from .training import train


class Rescale(nn.Module):
    """Centres each column. Measurements get one scale each; pixels share one, to keep their contrast."""

    mean: Tensor
    scale: Tensor

    def __init__(self, inputs: Tensor) -> None:
        super().__init__()
        variance, mean = torch.var_mean(inputs, dim=0, correction=0)
        # Pixels end with a deviation of 0.2, about that of a mammogram from 0 to 1.
        scale = variance.mean().sqrt() / 0.2 if inputs.shape[1] == PIXELS else variance.sqrt()
        self.register_buffer("mean", mean)
        self.register_buffer("scale", torch.where(scale > 0, scale, 1))

    def forward(self, inputs: Tensor) -> Tensor:
        return (inputs - self.mean) / self.scale


class SparseLayer(nn.Linear):
    """A sigmoid encoder. Its decoder is its own weights transposed, which halves the optimiser's work."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input).float().sigmoid()

    def autoencoder_loss(self, inputs: Tensor, target: float, weight: float) -> Tensor:
        """Half the squared error of a case, plus `weight` times the units' KL divergences from `target`."""
        codes = self(inputs)
        active = codes.mean(0)
        # Centring both ends gives the decoder its best bias without having to learn it.
        error = (codes - active) @ self.weight - (inputs - inputs.mean(0))
        active = active.clamp(1e-6, 1 - 1e-6)
        divergence = target * (target / active).log() + (1 - target) * ((1 - target) / (1 - active)).log()
        return error.square().sum() / (2 * len(inputs)) + weight * divergence.sum()


@dataclass(eq=False, repr=False, kw_only=True)
class SSAE(NetworkClassifier):
    """Two sparse autoencoders, pretrained one after the other, then fine-tuned under a softmax."""

    network_: nn.Sequential = field(init=False)
    _scoring_batch = 512

    hidden_1: int | Auto = "auto"
    hidden_2: int | Auto = "auto"
    sparsity_target: float = 0.05
    sparsity_weight: float = 0.01
    pretrain_epochs: int = 10
    epochs: int = 20
    learning_rate: float | Auto = "auto"
    batch_size: int | Auto = "auto"
    seed: int = 0
    device: str = "cpu"

    def reconstruct(self, X: np.ndarray) -> np.ndarray:
        """The cases as redrawn from the fine-tuned second layer alone, in the units of `X`."""
        check_is_fitted(self, "hardware_")
        return self._run(self.network_[:-1], as_tensor(X)).numpy() @ self.decoder_ + self.decoder_bias_

    def _precision(self, inputs: Tensor) -> str:
        # A table's matrices are too small to repay the casts.
        return super()._precision(inputs) if inputs.shape[1] == PIXELS else "float32"

    def _train(self, inputs: Tensor, labels: Tensor) -> None:
        columns = inputs.shape[1]
        first, second = hidden_sizes(columns, self.hidden_1, self.hidden_2)
        rescale, lower, upper = Rescale(inputs), SparseLayer(columns, first), SparseLayer(first, second)
        self.network_ = network = nn.Sequential(rescale, lower, upper, Head(second)).to(self.device)

        self.pretrain_loss_1_ = self._pretrain(lower, rescale, inputs, "layer 1")
        codes = self._run(network[:2], inputs)
        self.pretrain_loss_2_ = self._pretrain(upper, nn.Identity(), codes, "layer 2")
        # Each layer's mean activation after pretraining, which the penalty pulls toward the target.
        self.activation_ = np.array([codes.mean().item(), self._run(upper, codes).mean().item()])

        self.loss_ = self._minimise(
            lambda batch, truth: F.cross_entropy(network(batch), truth),
            (inputs, labels),
            network.parameters(),
            self.epochs,
        )
        self._fit_decoder(inputs)

    def _pretrain(self, layer: SparseLayer, prepare: nn.Module, inputs: Tensor, name: str) -> np.ndarray:
        # On centred inputs only the biases can lower the mean activation, and they have far to go.
        groups: list[dict[str, Any]] = [{"params": [layer.weight]}, {"params": [layer.bias], "lr": 0.05}]
        return self._minimise(
            lambda batch: layer.autoencoder_loss(prepare(batch), self.sparsity_target, self.sparsity_weight),
            (inputs,),
            groups,
            self.pretrain_epochs,
            f"pretraining {name}, ",
        )

    def _minimise(
        self,
        loss_of: Callable[..., Tensor],
        data: tuple[Tensor, ...],
        parameters: ParamsT,
        epochs: int,
        stage: str = "",
    ) -> np.ndarray:
        rate = learning_rate_for(self.n_features_in_, self.learning_rate)
        return train(
            loss_of,
            data,
            torch.optim.Adam(parameters, rate, fused=True),
            epochs=epochs,
            batch_size=batch_size_for(self.n_features_in_, self.batch_size),
            device=self.device,
            precision=self.precision_,
            stage=stage,
        )

    def _fit_decoder(self, inputs: Tensor) -> None:
        """Fine-tuning moves the encoders away from their decoders, so fit a new one by ridge regression."""
        codes = self._run(self.network_[:-1], inputs).double()
        centred = codes - codes.mean(0)
        scatter = centred.T @ centred
        ridge = (1e-3 * scatter.diagonal().mean() + 1e-12) * torch.eye(len(scatter))
        decoder = torch.linalg.solve(scatter + ridge, centred.T).float() @ inputs
        self.decoder_ = decoder.numpy()
        self.decoder_bias_ = (inputs.mean(0) - codes.mean(0).float() @ decoder).numpy()
