"""A cache folder as the first release wrote it. Every later release must open it: never regenerate it."""

import shutil
from pathlib import Path

import pytest

from mammobench.core.data import registry, uploads
from mammobench.core.engine.results import Fit
from mammobench.core.engine.store import Store
from mammobench.core.mammography.collection import open_collection
from tests.mammography.examples import lesion_in


@pytest.fixture(autouse=True)
def _first_release(empty_cache):
    shutil.unpack_archive(Path(__file__).with_name("cache_format_1.zip"), empty_cache)


def test_an_roi_set():
    rois = registry.load("crops")
    assert (rois.truth.tolist(), rois.features[:].mean(axis=(1, 2)).tolist()) == (
        [0, 1],
        pytest.approx([0.2, 0.8]),
    )


def test_an_upload():
    table = uploads.open_upload("0" * 32)
    assert (table.name, table.features.tolist(), table.truth.tolist()) == ("cases.csv", [[1.5], [2]], [1, 0])


def test_a_collection_of_films():
    films, name = open_collection("ddsm"), "B_0001_1.LEFT_CC"
    assert [finding.pathology.lower() for finding in films.films[name].findings] == ["malignant"]
    assert lesion_in(films.rois(name)[0]) == pytest.approx((63.5, 63.5, 128 / 1.5), abs=2)
    assert films.preview(name).any()


def test_a_stored_fit(empty_cache):
    fit = Fit.from_record(*Store(empty_cache).results.get("fit"))
    assert (fit.scores.tolist(), fit.predicted.tolist(), fit.n_inputs) == ([0.25, 0.75], [False, True], 3)
