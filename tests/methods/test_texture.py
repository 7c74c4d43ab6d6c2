from contextvars import copy_context

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from mammobench.core.methods import progress
from mammobench.core.methods.estimators import texture
from mammobench.core.methods.estimators.texture import TextureFeatures, describe, segment


def outline(spikes=0, centre=(64, 64)):
    rows, columns = np.indices((128, 128)) - np.reshape(centre, (2, 1, 1))
    radius = 24 + (20 * np.cos(spikes / 2 * np.arctan2(rows, columns)) ** 8 if spikes else 0)
    return np.hypot(rows, columns) <= radius


def roi(mass, blur=1, seed=0):
    grain = np.random.default_rng(seed).normal(0, 0.01, mass.shape)
    return (0.3 + 0.3 * gaussian_filter(mass.astype(float), blur) + grain).astype(np.float32)


def test_outlines_an_off_centre_mass_on_a_slope():
    mass = outline(centre=(80, 74))
    found = segment(gaussian_filter(roi(mass) + np.linspace(0.3, 0, 128), 1.5))
    assert (found & mass).sum() / (found | mass).sum() > 0.85


def test_a_disc_has_a_discs_measurements():
    features = describe(roi(outline()))
    assert features["mass area"] == pytest.approx(np.pi * 24**2 / 128**2, rel=0.1)
    assert features["circularity"] == pytest.approx(1, abs=0.05)
    assert features["brightness around the mass"] == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_tells_round_from_spiculated(seed):
    disc, star = describe(roi(outline(), seed=seed)), describe(roi(outline(spikes=12), seed=seed))
    for name, gap in {
        "circularity": 0.3,
        "solidity": 0.1,
        "fine edges facing the centre at the margin": 0.2,
    }.items():
        assert disc[name] - star[name] > gap, name
    for name, gap in {
        "outline spikes": 0.05,
        "coarse lines pointing at the centre at the margin": 0.2,
    }.items():
        assert star[name] - disc[name] > gap, name


def test_a_blurred_margin_is_less_sharp():
    sharp, blurred = (describe(roi(outline(), blur))["margin sharpness"] for blur in (1, 5))
    assert sharp > 2 * blurred


def test_exposure_changes_only_the_brightness_features():
    image = roi(outline(spikes=8))
    plain, dimmed = describe(image), describe(image / 2 + 0.1)
    changed = [name for name in plain if plain[name] != pytest.approx(dimmed[name], abs=0.01)]
    assert "brightness in the mass" in changed
    assert all(name.startswith("brightness") for name in changed)


def test_is_finite_with_no_mass_to_find():
    corner, speck = np.zeros((2, 128, 128))
    corner[0, 0] = speck[64, 64] = 1
    checks = np.indices((128, 128)).sum(axis=0) % 2
    images = np.array([corner, speck, 1 - speck, checks, ~outline(), np.ones((128, 128))], np.float32)
    table = TextureFeatures().transform(images)
    assert table.shape == (6, len(TextureFeatures().get_feature_names_out()))
    assert np.isfinite(table).all()


def test_reports_progress(monkeypatch):
    monkeypatch.setattr(texture, "describe", lambda image: {"nothing": 0})
    heard = []
    context = copy_context()
    context.run(progress.listener.set, heard.append)
    context.run(TextureFeatures().transform, np.zeros((1050, 1, 1)))
    assert (heard[0], heard[-1]) == ("ROI 100 of 1,050", "ROI 1,000 of 1,050")
