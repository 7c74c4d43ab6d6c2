import numpy as np
import pytest

from mammobench.core.mammography.collection import open_collection
from mammobench.core.mammography.detector import PIXEL_MM, breast_mask, detect
from mammobench.core.mammography.evaluation import evaluate
from tests.mammography.examples import SHAPE, brightness


def prompts_on(film):
    return detect(film, breast_mask(film, PIXEL_MM), film.shape)


def test_the_breast_is_kept_and_the_label_is_not():
    film = brightness()
    assert (breast_mask(film, PIXEL_MM) != ((film > 0.4) & (film < 0.9))).mean() < 0.02
    assert not breast_mask(film, PIXEL_MM)[5:25, 150:175].any()
    assert breast_mask(film[80:160, :80], PIXEL_MM).mean() > 0.99  # a film with no air on it


@pytest.mark.parametrize("radius", [7, 14, 24])
def test_a_mass_of_any_size_comes_first_and_beats_a_brighter_ridge(radius):
    y, x = np.indices(SHAPE)
    film = brightness() + 0.1 * np.exp(-((np.hypot(x - 70, y - 140) / radius) ** 2))
    film[70:76, :120] += 0.4
    assert prompts_on(film)[0][:2] == pytest.approx((70, 140), abs=2)


def test_exposure_and_mirroring_change_nothing():
    film = brightness((70, 130, 12))
    best, dim, mirrored = (prompts_on(each)[0] for each in (film, 0.5 * film + 0.03, film[:, ::-1]))
    assert dim == pytest.approx(best, abs=1e-3)
    assert (SHAPE[1] - 1 - mirrored.x, *mirrored[1:]) == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("film", [np.zeros(SHAPE), np.ones(SHAPE), np.eye(3), np.ones((1, 1))], ids=range(4))
def test_a_blank_film_has_no_prompts(film):
    assert prompts_on(film) == []


def test_the_synthetic_films_say_what_they_are():
    collection = open_collection("synthetic")
    evaluation = evaluate(collection)
    assert "on 16 synthetic films" in evaluation.headline()
    assert evaluation.froc.at(4).tp >= 4
    assert all(name.startswith("synthetic") for name in collection.films)
    assert (collection.preview("synthetic_4.LEFT_CC")[10:40, -170:] == 170).sum() > 200  # the stamped word
