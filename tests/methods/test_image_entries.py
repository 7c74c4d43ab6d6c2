import numpy as np
import pytest
from sklearn.base import clone

from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Setup

PCA, NMF, STDA, TEXTURE = (catalogue.reducer(name, "images") for name in ("pca", "nmf", "stda", "texture"))
LABELS = np.arange(8) % 2

pytestmark = pytest.mark.parametrize("entry", [PCA, NMF, STDA, TEXTURE], ids=lambda entry: entry.name)


@pytest.fixture
def images():
    """Read-only, as a memory-mapped dataset is, so a reducer that writes to its input fails."""
    images = np.random.default_rng(0).random((8, 16, 16), np.float32)
    images.flags.writeable = False
    return images


def build(entry, count=3):
    return clone(entry.make({"n_features": count}, Setup(seed=1)))


def test_the_largest_count_works_and_gives_the_stated_width(entry, images):
    count = entry.max_count(8, 256)
    features = build(entry, count).fit_transform(images, LABELS)
    assert features.shape == (8, entry.width(256, count))
    assert np.isfinite(features).all()


def test_the_same_seed_gives_the_same_features(entry, images):
    first, second = (build(entry).fit_transform(images, LABELS) for _ in range(2))
    assert np.array_equal(first, second)


def test_a_case_gets_the_same_features_in_training_as_alone(entry, images):
    reducer = build(entry)
    features = reducer.fit_transform(images, LABELS)
    assert reducer.transform(images[5:6])[0] == pytest.approx(features[5], abs=1e-4)


@pytest.mark.parametrize("grey", [0, 0.3])
def test_blank_images_give_finite_features(entry, grey):
    reducer = build(entry)
    features = reducer.fit_transform(np.full((8, 16, 16), grey, np.float32), LABELS)
    assert all(np.isfinite(array).all() for array in [features, *entry.diagnostics(reducer).values()])
