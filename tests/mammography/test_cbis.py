import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pydicom import Dataset, uid

from mammobench.core.errors import InputError
from mammobench.core.mammography.ingest.importing import import_collection
from mammobench.core.mammography.readers.cbis import index_cbis
from tests.mammography.examples import LESION, brightness, lesion_in

pytestmark = pytest.mark.usefixtures("empty_cache")
FILM = brightness(LESION)
MASK = (FILM > 0.7) & (FILM < 0.9)
LAYOUTS = {
    "series": "{subject}/1.2/{series}/{file}.dcm",
    "described": "{subject}/07-20-2016-DDSM-NA-1/1.000000-images-2/{file}.dcm",
    "jpeg": "jpeg/{series}/{file}.jpg",
}


def save(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".jpg":
        Image.fromarray((255 * image).astype(np.uint8)).save(path)
        return
    dicom = Dataset()
    dicom.SOPClassUID = uid.SecondaryCaptureImageStorage
    dicom.set_pixel_data((65535 * image).astype(np.uint16), "MONOCHROME2", 16)
    dicom.save_as(path, enforce_file_format=True)


def write_cbis(root, layout="series", mask=MASK):
    """Three listed films, of which two are there. Their crops and masks are in opposite orders."""
    rows = []
    for number, pathology in enumerate(("MALIGNANT", "BENIGN_WITHOUT_CALLBACK", "BENIGN"), 1):
        subject = f"Mass-Test_P_0000{number}_LEFT_CC"
        pair = [FILM[110:150, 50:90], mask][:: 1 if number == 1 else -1]
        for suffix, images in (("", [FILM]), ("_1", pair)) if number < 3 else ():
            for file, image in enumerate(images):
                names = {"subject": subject + suffix, "series": f"1.3.{number}{suffix}", "file": f"1-{file}"}
                save(root / LAYOUTS[layout].format(**names), image)
        rows.append(
            {
                "patient_id": f"P_0000{number}",
                "breast_density": 3,
                "left or right breast": "LEFT",
                "image view": "CC",
                "abnormality type": "mass",
                "mass shape": "OVAL",
                "mass margins": "N/A",
                "assessment": 0,
                "pathology": pathology,
                "subtlety": 5,
                "image file path": f"{subject}/1.2/1.3.{number}/000000.dcm",
                "cropped image file path": f"{subject}_1/1.2/1.3.{number}_1/000000.dcm",
                "ROI mask file path": f"{subject}_1/1.2/1.3.{number}_1/000001.dcm\n",
            }
        )
    pd.DataFrame(rows).to_csv(root / "mass_case_description_test_set.csv", index=False)
    return root


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_mask_is_told_from_the_crop_in_either_order(tmp_path, layout):
    imported = import_collection("cbis", write_cbis(tmp_path / "cbis", layout))
    assert imported.rois.labels == ["malignant", "benign"]
    assert imported.rois.patients == ["P_00001", "P_00002"]
    details = imported.rois.details
    assert (details["x"], details["y"], details["assessment"]) == ([70, 70], [130, 130], [0, 0])
    assert (details["keywords"], details["density"]) == (["shape: oval"] * 2, ["3"] * 2)
    assert (details["lesion"], details["split"]) == (["P_00001_LEFT_1", "P_00002_LEFT_1"], ["test"] * 2)
    assert lesion_in(imported.collection.rois("P_00002_LEFT_CC")[0])[:2] == pytest.approx((63.5, 63.5), abs=1)
    assert "1 more film" in imported.collection.notes[0]


def test_a_mask_at_another_scale_is_fitted_to_its_film(tmp_path):
    root = write_cbis(tmp_path / "cbis", mask=MASK.repeat(2, 0).repeat(2, 1))
    details = import_collection("cbis", root).rois.details
    assert (details["x"][0], details["y"][0]) == (70, 130)


@pytest.mark.parametrize(("mask", "cause"), [(MASK[:9, :9], "shape of the film"), (MASK & False, "empty")])
def test_a_crop_is_never_taken_for_a_missing_mask(tmp_path, mask, cause):
    imported = import_collection("cbis", write_cbis(tmp_path / "cbis", mask=mask))
    assert imported.rois is None
    assert [cause in problem for problem in imported.collection.problems] == [True, True]


def test_a_film_in_the_mass_and_calcification_tables_is_one_film(tmp_path):
    root = write_cbis(tmp_path / "cbis")
    table = pd.read_csv(root / "mass_case_description_test_set.csv").assign(
        **{"abnormality type": "calcification"}
    )
    table = table.rename(columns={"breast_density": "breast density", "mass shape": "calc type"})
    table.to_csv(root / "calc_case_description_test_set.csv", index=False)
    (film,) = index_cbis(root).cases[0].films
    assert [finding.kinds for finding in film.findings] == [("calcification",), ("mass",)]


def test_images_without_their_tables_are_refused(tmp_path):
    with pytest.raises(InputError, match="no case description"):
        index_cbis(tmp_path)


def test_the_real_tables_and_dicom_film_are_read(real_data):
    imported = import_collection("cbis", real_data / "cbis-original")
    (film,) = imported.collection.films.values()
    assert (film.name, film.shape, film.bits) == ("P_00820_RIGHT_CC", (4688, 2592), 16)
    assert film.findings[0].keywords == ("shape: oval", "margins: circumscribed")
    assert imported.collection.problems == []
    assert "3,031 more films" in imported.collection.notes[0]
    assert imported.collection.notes[1] == "The folder lacks the mask of a finding on P_00820_RIGHT_CC."
