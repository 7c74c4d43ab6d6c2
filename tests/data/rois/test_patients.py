import hashlib

import numpy as np
import pytest
from pydicom import Dataset, uid

from mammobench.core import api
from mammobench.core.data.rois.patients import Clues
from mammobench.core.data.rois.sets import import_rois
from mammobench.core.engine.command import command_for
from mammobench.core.engine.settings import Settings
from mammobench.core.errors import InputError

CASES = [(woman, view) for woman in range(24) for view in range(3)]
LABELS = [("benign", "malignant")[woman % 2] for woman, _ in CASES]
WOMEN = [woman for woman, _ in CASES]


def spelled(pattern):
    return [
        pattern.format(
            c=LABELS[n],
            w=woman,
            v=view,
            n=n,
            k=woman // 2 * 3 + view,  # counts within the class
            view=("CC", "MLO", "ML")[view],
            name="".join(chr(97 + int(digit)) for digit in f"{woman:03}"),
            hash=hashlib.md5(bytes([n])).hexdigest()[:12],
            split=("train", "test")[view == 2],
        )
        for n, (woman, view) in enumerate(CASES)
    ]


def sets(files=None, group=None, labels=LABELS, **columns):
    columns = {name: spelled(pattern) for name, pattern in columns.items()}
    ids = Clues(spelled(files or "{n}.png"), labels, columns).patients(group).ids
    return ids and [list(dict.fromkeys(ids)).index(each) for each in ids]


@pytest.mark.parametrize(
    "files",
    [
        "{c}/Mass-Training_P_{w:05}_LEFT_CC_{v}/1-1.png",
        "{c}/{w:03}/{v}.png",
        "{w}/{c}/{hash}.png",
        "{c}/{name}/study{v}/image.dcm",
        "{split}/{c}/W{w:02}_{view}.png",
        "{c}/{view}-{w}.png",
        "{c}/{n}_x{w}y_MG_{view}_ANON.png",
        "{c}/SOB_B_A-14-{w}AB-40-00{v}.png",
        "{c}/p{w:02}{view}.png",
        "{c}/{view}/{w}.png",
        "{c}/A_{w:04}_1.{view}.png",
        "{c}/{hash} patient {w}.png",
    ],
)
def test_an_id_is_found_anywhere_in_the_path(files):
    assert sets(files) == WOMEN


@pytest.mark.parametrize(
    "files",
    [
        "{c}/{k}.png",
        "{c}/{c} ({k}).png",
        "{c}/img_{k:03}_a.png",
        "{c}/{hash}.png",
        "{c}/{view}_{n}.png",
        "{c}/site{v}/{n}.png",
    ],
)
def test_counters_views_and_hashes_are_no_ids(files):
    assert sets(files) is None


def test_a_woman_with_both_classes_is_one_patient():
    mixed = [("benign", "malignant")[view > 0] for _, view in CASES]
    assert sets("{w}_{v}.png", labels=mixed) == sets("{w}/{hash}.png", labels=mixed) == WOMEN


@pytest.mark.parametrize("heading", ["case_id", "MRN", "StudyID", "participant", "whatever"])
def test_any_id_column_gives_the_patients(heading):
    assert sets(image_id="{n}", site_id="{v}", lesion_id="{w}-{view:.1}", **{heading: "x{w}"}) == WOMEN


def test_a_tag_that_an_anonymiser_left_is_no_id():
    assert sets(PatientID="Anonymous") is sets(PatientID="0") is sets(PatientID="{c}") is None
    assert sets("{w}_{v}.dcm", PatientID="{hash}") == sets(PatientID="Mass-Test_P_{w:05}_{view}") == WOMEN


@pytest.mark.parametrize("gap", ["missing", "--", ""])
def test_a_gap_among_the_ids_is_asked_about(gap):
    clues = Clues(spelled("{n}.png"), LABELS, {"case_id": [gap, gap, *spelled("{w}")[2:]]})
    with pytest.raises(InputError, match=r"no patient in the column 'case_id' for 0\.png, 1\.png"):
        clues.patients()
    assert clues.patients("none").ids is None


@pytest.mark.parametrize(
    ("group", "count"),
    [
        ("folder", 3),
        ("folder1", 24),
        ("name", 72),
        ("name:2", 3),
        ("name:-1", 72),
        ("name:1-2", 3),
        ("Site", 3),
    ],
)
def test_the_source_can_be_named(group, count):
    assert len(set(sets("{c}/{w}/s{v}/a_{view}_{n}.png", group, site="{v}"))) == count


@pytest.mark.parametrize("group", ["sight", "name:9", "folder3", "name:x"])
def test_a_source_that_is_not_there_is_refused(group):
    with pytest.raises(InputError, match="`group=`"):
        sets("{c}/{w}/{v}.png", group)


def test_dicom_ids_reach_the_dataset_and_can_be_set_aside(tmp_path, empty_cache, tissue):
    for number in range(8):
        tags = Dataset()
        tags.SOPClassUID, tags.PatientID = uid.SecondaryCaptureImageStorage, f"W{number // 2}"
        tags.set_pixel_data(np.asarray(tissue()), "MONOCHROME2", 8)
        path = tmp_path / "rois" / ("benign", "malignant")[number // 4] / f"IM{number}"
        path.parent.mkdir(parents=True, exist_ok=True)
        tags.save_as(path, enforce_file_format=True)
    assert api.load(tmp_path / "rois").patients.tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
    import_rois(tmp_path / "rois", "scans", group="none")
    assert api.load("scans").groups is None
    data = api.load("scans", group="patientid")
    assert data.groups[::2].tolist() == ["W0", "W1", "W2", "W3"]
    assert command_for(data, Settings()).endswith("--group PatientID")
