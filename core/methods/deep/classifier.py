"""What the network classifiers share: checks, seeding, scoring and the record of hardware."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data
from torch import Tensor, nn

from mammobench.core.errors import InputError
from mammobench.core.words import plural

from .device import describe_hardware, explaining_out_of_memory, precision_of
from .training import evaluate, seeded


def as_tensor(X: np.ndarray) -> Tensor:
    """Finite float32 values, sharing the array's memory where torch can."""
    return torch.from_numpy(check_array(X, dtype=np.float32, order="C", allow_nd=True, force_writeable=True))


class Head(nn.Linear):
    """The last layer, in float32: bfloat16 logits have three digits, and would tie cases."""

    def __init__(self, features: int) -> None:
        super().__init__(features, 2)

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast(input.device.type, enabled=False):
            return super().forward(input.float())


class NetworkClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A subclass writes `_train`, which sets `network_` (inputs to two logits) and `loss_`."""

    seed: int
    device: str
    network_: nn.Module
    loss_: np.ndarray
    _scoring_batch = 32

    @abstractmethod
    def _train(self, inputs: Tensor, labels: Tensor) -> None: ...

    def _precision(self, inputs: Tensor) -> str:
        return precision_of(self.device)

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float32, allow_nd=True)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            found = plural(len(self.classes_), "class", "classes")
            raise InputError(f"Only binary classification is supported: it needs two classes, not {found}.")
        with explaining_out_of_memory(self.device), seeded(self.seed):
            inputs = as_tensor(X)
            self.precision_ = self._precision(inputs)
            self._train(inputs, torch.from_numpy(labels))
        self.network_.eval()
        self.hardware_ = describe_hardware(self.device, self.precision_)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self, "hardware_")
        logits = self._run(self.network_, as_tensor(validate_data(self, X, reset=False, allow_nd=True)))
        if not logits.isfinite().all():
            raise FloatingPointError(
                "Training diverged: some scores are not finite. Lower the learning_rate."
            )
        return logits.double().softmax(1).numpy()  # in float32, confident cases would all round to 1

    def predict(self, X: np.ndarray) -> np.ndarray:
        best = self.predict_proba(X).argmax(1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _run(self, network: nn.Module, inputs: Tensor) -> Tensor:
        with explaining_out_of_memory(self.device):
            return evaluate(
                network, inputs, batch_size=self._scoring_batch, device=self.device, precision=self.precision_
            )
