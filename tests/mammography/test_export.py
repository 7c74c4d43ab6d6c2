import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from mammobench.core.errors import InputError
from mammobench.core.mammography.export import Export, Exported, export_films
from mammobench.core.mammography.froc import Targets
from mammobench.core.mammography.ingest.importing import import_collection
from mammobench.core.mammography.pixels import read_film
from tests.mammography.examples import LESION, brightness, write_case, write_mias

pytestmark = pytest.mark.usefixtures("empty_cache")
FILM = "B_0001_1.LEFT_CC"


@pytest.fixture
def collection(tmp_path):
    return import_collection("ddsm", write_case(tmp_path, 1, "MALIGNANT")).collection


def image(path):
    with Image.open(path) as opened:
        return np.asarray(opened)


@pytest.mark.parametrize("format", ["png", "tiff", "pgm"])
def test_grey_values_fill_the_depth_and_16_bits_lose_nothing(collection, tmp_path, format):
    stored = read_film(collection.films[FILM])
    for bits in (8, 16):
        exported = export_films(collection, tmp_path / str(bits), Export(format=format, bits=bits))
        assert exported == Exported(2, [], [])
    assert_array_equal((image(tmp_path / "16" / f"{FILM}.{format}") * (4095 / 65535)).round(), stored)
    assert np.abs(image(tmp_path / "8" / f"{FILM}.{format}") - stored * (255 / 4095)).max() < 0.51


@pytest.mark.parametrize(("bits", "levels"), [(8, 50), (16, 10_000)])
def test_optical_density_has_a_fixed_scale(collection, tmp_path, bits, levels):
    export_films(collection, tmp_path, Export(bits=bits, values="density"))
    assert np.abs(image(tmp_path / f"{FILM}.png") / levels - 3 * (1 - brightness(LESION, 1))).max() < 0.012


def test_masks_cover_the_outline_and_follow_the_resolution(collection, tmp_path):
    export_films(collection, tmp_path, Export())
    expected = np.zeros((240, 180))
    expected[112:149, 52:89] = 255
    assert_array_equal(image(tmp_path / f"{FILM}_mask.png"), expected)
    assert np.count_nonzero(image(tmp_path / f"{FILM}_core.png")) == 81
    assert image(tmp_path / "B_0001_1.RIGHT_CC_mask.png").max() == 0

    export_films(collection, tmp_path, Export(microns=800))
    assert image(tmp_path / f"{FILM}.png").shape == (120, 90)
    assert np.argwhere(image(tmp_path / f"{FILM}_mask.png")).mean(axis=0).tolist() == [65, 35]
    row = pd.read_csv(tmp_path / "films.csv").iloc[0]
    assert (row.width, row.height, row.microns, row.pathology) == (90, 120, 800, "malignant")

    export_films(collection, tmp_path, Export(targets=Targets(("calcification",))))
    assert image(tmp_path / f"{FILM}_mask.png").max() == 0


def test_a_moved_film_is_named_and_the_rest_is_written(collection, tmp_path):
    (tmp_path / "case0001" / f"{FILM}.LJPEG").unlink()
    exported = export_films(collection, tmp_path / "out", Export())
    assert (exported.written, [problem.split()[0] for problem in exported.problems]) == (1, [FILM])


def test_mias_has_no_density_no_false_masks_and_keeps_its_own_files(tmp_path):
    collection = import_collection("mias", write_mias(tmp_path / "mias")).collection
    with pytest.raises(InputError, match="calibration"):
        export_films(collection, tmp_path, Export(values="density"))
    with pytest.raises(InputError, match="overwrite"):
        export_films(collection, tmp_path / "mias", Export(format="pgm"))
    notes = export_films(collection, tmp_path, Export(bits=8)).notes
    assert notes == ["No mask, as a finding has no location: mdb003, mdb004."]
    assert_array_equal(image(tmp_path / "mdb001.png"), image(tmp_path / "mias" / "mdb001.pgm"))
    assert sorted(file.name for file in tmp_path.glob("*_mask.png")) == ["mdb001_mask.png", "mdb002_mask.png"]
