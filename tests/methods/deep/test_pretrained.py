"""Weights, backbones, augmentation and the frozen embedding."""

import socket
import time

import huggingface_hub.constants
import numpy as np
import pytest
import torch

from mammobench.core.errors import UnavailableError
from mammobench.core.methods.deep.frozen import FrozenFeatures
from mammobench.core.methods.deep.pictures import augment
from mammobench.core.methods.deep.pretrained import BACKBONES, FineTuned, load_pretrained


def test_an_unreachable_hub_is_reported_at_once(monkeypatch, tmp_path, spots):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))  # never listens, so it refuses every connection
        template = f"http://127.0.0.1:{deaf.getsockname()[1]}/{{repo_id}}/{{revision}}/{{filename}}"
        monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        start = time.monotonic()
        for model, name in (FineTuned(), "microsoft/resnet-18"), (FrozenFeatures(), "facebook/dinov2-small"):
            with pytest.raises(UnavailableError, match=f"weights of {name}.*once while online"):
                model.fit(*spots(4))
    assert time.monotonic() - start < 15


@pytest.mark.parametrize(
    ("backbone", "repository"), [("resnet18", "microsoft/resnet-18"), ("dinov2", "facebook/dinov2-small")]
)
def test_a_grey_backbone_loads_silently_and_equals_the_colour_one(backbone, repository, capfd):
    grey = BACKBONES[backbone](28).model
    assert capfd.readouterr() == ("", "")
    images = torch.randn(2, 1, 28, 28)
    expected = load_pretrained(repository)(images.expand(-1, 3, -1, -1)).last_hidden_state
    torch.testing.assert_close(grey(images).last_hidden_state, expected, atol=1e-4, rtol=1e-4)


def test_a_fine_tuned_score_is_the_same_any_way_up(spots):
    images, labels = spots(8)
    model = FineTuned(input_size=32, epochs=1).fit(images, labels)
    for view in np.rot90(images, axes=(1, 2)), images[:, ::-1]:
        np.testing.assert_allclose(model.predict_proba(view), model.predict_proba(images), atol=1e-4)


def test_augmentation_turns_each_roi_its_own_way_and_keeps_the_middle():
    torch.manual_seed(0)
    images = torch.zeros(200, 1, 32, 32)
    images[..., :16] = 1
    images[..., 11:21, 11:21] = 2
    views = augment(images)[:, 0]
    assert views[:, 16, 16].min() == pytest.approx(2)
    for edge in views[:, 16, 2], views[:, 16, -3], views[:, 2, 16]:
        assert edge.mean() == pytest.approx(0.5, abs=0.12)


def test_an_embedding_depends_on_its_roi_alone_whatever_the_exposure(spots, reports):
    images, _ = spots(20)
    embedding = FrozenFeatures(input_size=50)
    table = embedding.fit_transform(images)
    assert (table.shape, table.dtype, embedding.network_.side) == ((20, 128), np.float32, 56)
    assert reports[-1] == "embedding ROI 20 of 20"
    np.testing.assert_allclose(embedding.transform(images[[3]] / 16), table[[3]], atol=0.03)
    assert np.abs(table[3] - table[4]).max() > 0.1
