import huggingface_hub.constants
import numpy as np
import pytest
import torch
from transformers import Dinov2Config, Dinov2Model, ResNetConfig, ResNetForImageClassification

from mammobench.core.methods import progress
from mammobench.core.methods.deep.weights import REVISIONS


@pytest.fixture(scope="session")
def tiny_hub_cache(tmp_path_factory):
    """A Hugging Face cache that holds small random models under the real ones' names."""
    torch.manual_seed(0)
    resnet = ResNetConfig(embedding_size=16, hidden_sizes=[16, 32], depths=[1, 1], layer_type="basic")
    dinov2 = Dinov2Config(hidden_size=32, num_hidden_layers=1, num_attention_heads=2, image_size=56)
    models = {
        "microsoft/resnet-18": ResNetForImageClassification(resnet),
        "facebook/dinov2-small": Dinov2Model(dinov2),
        "facebook/dinov2-base": Dinov2Model(dinov2),
    }
    cache = tmp_path_factory.mktemp("hub")
    for name, model in models.items():
        model.save_pretrained(cache / f"models--{name.replace('/', '--')}" / "snapshots" / REVISIONS[name])
    return cache


@pytest.fixture(autouse=True)
def _offline_with_tiny_weights(tiny_hub_cache, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tiny_hub_cache))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)


@pytest.fixture
def spots():
    """Makes noisy 32 x 32 images, every second one with a bright spot, and their labels."""

    def make(cases, seed=0):
        labels = np.arange(cases) % 2
        images = np.random.default_rng(seed).uniform(0.2, 0.5, (cases, 32, 32)).astype(np.float32)
        images[labels == 1, 10:22, 10:22] += 0.4
        return images, labels

    return make


@pytest.fixture
def reports():
    heard = []
    token = progress.listener.set(heard.append)
    yield heard
    progress.listener.reset(token)
