"""The convolutional network of the DDSM comparison study."""

from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .classifier import Head, NetworkClassifier
from .device import placed
from .pictures import standardise
from .training import train

CHANNELS = (1, 16, 32, 64, 128, 128)


class ConvNet(nn.Module):
    def __init__(self, side: int, dropout: float, dropout_layers: str) -> None:
        super().__init__()
        self.blocks = nn.Sequential()
        for before, after in pairwise(CHANNELS):
            # Batch norm would cancel a bias. Pooling commutes with ReLU, and leaves it a quarter of the work.
            self.blocks.append(nn.Conv2d(before, after, 5, padding=2, bias=False))
            self.blocks.extend([nn.BatchNorm2d(after), nn.MaxPool2d(2), nn.ReLU(inplace=True)])
            if dropout_layers == "all":
                self.blocks.append(nn.Dropout(dropout))
        self.dense = nn.Sequential(nn.Flatten())
        for before, after in pairwise((CHANNELS[-1] * (side // 32) ** 2, 256, 64)):
            self.dense.extend([nn.Linear(before, after), nn.ReLU(), nn.Dropout(dropout)])
        self.dense.append(Head(64))

    def forward(self, images: Tensor) -> Tensor:
        return self.dense(self.blocks(standardise(images)))


@dataclass(eq=False, repr=False, kw_only=True)
class CNN(NetworkClassifier):
    """Five convolution blocks and three dense layers, trained from scratch on square ROIs."""

    epochs: int = 15
    learning_rate: float = 0.02
    batch_size: int = 64
    dropout: float = 0.5
    dropout_layers: str = "dense"
    seed: int = 0
    device: str = "cpu"

    def _train(self, inputs: Tensor, labels: Tensor) -> None:
        network = ConvNet(inputs.shape[-1], self.dropout, self.dropout_layers)
        self.network_ = placed(network, self.device)
        self.loss_ = train(
            lambda images, truth: F.cross_entropy(network(images), truth),
            (inputs, labels),
            torch.optim.SGD(
                network.parameters(), self.learning_rate, momentum=0.9, weight_decay=5e-4, fused=True
            ),
            epochs=self.epochs,
            batch_size=self.batch_size,
            device=self.device,
            precision=self.precision_,
            one_cycle=True,
        )
