import os
import shutil
from collections import Counter

import numpy as np
import pytest

from mammobench.core.errors import InputError
from mammobench.core.mammography.cases import films_of
from mammobench.core.mammography.digitisers import DBA, HOWTEK_850, HOWTEK_960, LUMISYS, optical_density
from mammobench.core.mammography.outlines import centre_and_width
from mammobench.core.mammography.pixels import read_brightness
from mammobench.core.mammography.readers.ddsm import index_ddsm, read_overlay
from tests.mammography.examples import LESION, SCANNERS, brightness, overlay, write_case

TEXT = overlay(("MALIGNANT", LESION))


def parse(tmp_path, text):
    (tmp_path / "a.OVERLAY").write_text(text, newline="")
    return read_overlay(tmp_path / "a.OVERLAY")


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("digitiser", "grey", "density"),
    [
        (DBA, 1000, 1.557906),
        (DBA, 0, 4.267004),
        (HOWTEK_960, 2000, 1.897930),
        (LUMISYS, 2000, 2.078159),
        (HOWTEK_850, 2000, 1.984925),
    ],
)
def test_optical_density_follows_the_published_calibration(digitiser, grey, density):
    assert optical_density(np.uint16([grey]), digitiser) == pytest.approx(density, abs=1e-6)


@pytest.mark.parametrize("digitiser", SCANNERS)
def test_one_film_is_equally_bright_on_every_digitiser(tmp_path, digitiser):
    write_case(tmp_path, 1, digitiser=digitiser)
    film = index_ddsm(tmp_path).cases[0].films[0]
    assert film.digitiser == digitiser
    assert np.abs(read_brightness(film) / 65535 - brightness(seed=1)).max() < 0.006


def test_a_chain_starts_at_a_column_and_row_and_steps_clockwise_from_up(tmp_path):
    (finding,) = parse(tmp_path, "ABNORMALITY 1\nPATHOLOGY BENIGN\nBOUNDARY\n10 20 0 1 2 2 3 4 5 6 6 7 #")
    corners = [[10, 20], [10, 19], [11, 18], [13, 18], [14, 19], [14, 20], [13, 21], [11, 21], [10, 20]]
    assert finding.outline.tolist() == corners


def test_wrong_totals_windows_lines_and_several_lesion_types_are_read(tmp_path):
    text = overlay(("MALIGNANT", LESION), ("UNPROVEN", (9, 9, 5))).replace("ITIES 2", "ITIES 1")
    text = text.replace("OUTLINES 2", "OUTLINES 7")
    text = text.replace("ASSESS", "LESION_TYPE CALCIFICATION TYPE COARSE DISTRIBUTION N/A\nASSESS", 1)
    first, second = parse(tmp_path, text.replace("\n", " \r\n"))
    assert (first.kinds, first.assessment, first.subtlety) == (("mass", "calcification"), 4, 3)
    assert first.keywords == ("shape: oval", "shape: lobulated", "margins: ill defined", "type: coarse")
    assert [np.ptp(core) for core in first.cores] == [68]
    assert (first.label, second.label) == ("malignant", None)


@pytest.mark.parametrize(
    "text", ["", TEXT[:250], TEXT[:-9], TEXT.replace("MALIG", "X"), TEXT.replace(" 6 ", " 9 ")], ids=range(5)
)
def test_a_damaged_overlay_is_refused(tmp_path, text):
    with pytest.raises(InputError, match=r"(?i)abnormality"):
        parse(tmp_path, text)


def test_an_outline_that_leaves_the_film_is_centred_on_what_is_left(tmp_path):
    (finding,) = parse(tmp_path, overlay(("BENIGN", (95, 50, 15))))
    centre, width = centre_and_width(finding.outline, (200, 100))
    assert (centre.tolist(), width) == ([89.5, 50], 31)


def test_an_ics_file_may_lack_age_and_density_and_has_the_day_first(tmp_path):
    ics = write_case(tmp_path, 4) / "B-0004-1.ics"
    assert (index_ddsm(tmp_path).cases[0].age, index_ddsm(tmp_path).cases[0].density) == (62, "1")
    edit(ics, "PATIENT_AGE 62\nDENSITY 1", "PATIENT_AGE \nDENSITY 0")
    (case,) = index_ddsm(tmp_path).cases
    assert (case.age, case.density, case.date) == (None, None, "1989-07-05")


def test_one_number_under_two_prefixes_is_two_patients(tmp_path):
    write_case(tmp_path / "a", 7, digitiser=HOWTEK_960)
    write_case(tmp_path / "d", 7, digitiser=HOWTEK_850)
    assert [case.patient for case in index_ddsm(tmp_path).cases] == ["A_0007", "D_0007"]


def test_a_case_that_is_there_twice_counts_once(tmp_path):
    shutil.copytree(write_case(tmp_path / "a", 1), tmp_path / "b" / "case0001")
    (tmp_path / "a" / "case0001" / "B_0001_1.LEFT_CC.LJPEG").unlink()
    (case,) = index_ddsm(tmp_path).cases
    assert all(film.file for film in case.films)


def test_what_a_discarded_copy_lacks_is_no_problem(tmp_path):
    write_case(tmp_path / "cancers", 1, "MALIGNANT")
    (write_case(tmp_path / "bcrp", 1, "MALIGNANT") / "B_0001_1.LEFT_CC.OVERLAY").unlink()
    index = index_ddsm(tmp_path)
    assert (len(index.cases[0].films), index.problems) == (2, [])
    assert index.notes == ["Of cases that are there twice, the more complete copy was kept: B_0001_1."]


def test_a_folder_that_cannot_be_listed_is_named(tmp_path, monkeypatch):
    write_case(tmp_path, 1)
    locked, scandir = write_case(tmp_path, 2), os.scandir

    def refusing(path):  # permissions would not stop root
        if path == str(locked):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    index = index_ddsm(tmp_path)
    assert [case.name for case in index.cases] == ["B_0001_1"]
    assert index.problems == ["The folder case0002 cannot be used: Permission denied."]


def test_findings_give_the_label_and_only_a_normal_case_gives_normal_films(tmp_path):
    write_case(tmp_path / "cancers" / "cancer_01", 1, "BENIGN_WITHOUT_CALLBACK")
    write_case(tmp_path / "normals" / "normal_01", 2)
    write_case(tmp_path / "cancers" / "cancer_01", 3)
    cases = index_ddsm(tmp_path).cases
    assert [case.volume for case in cases] == ["cancer", "normal", "cancer"]
    assert cases[0].films[0].findings[0].label == "benign"
    assert [film.normal for _, film in films_of(cases)] == [False, False, True, True, False, False]


def test_stray_denied_and_missing_overlays_are_named_and_give_no_false_truth(tmp_path):
    folder = write_case(tmp_path, 1, "MALIGNANT")
    (folder / "B_0002_1.LEFT_CC.OVERLAY").write_text(TEXT)
    (folder / "B_0001_1.RIGHT_CC.OVERLAY").write_text(TEXT)
    (write_case(tmp_path, 2, "MALIGNANT") / "B_0002_1.LEFT_CC.OVERLAY").unlink()
    index = index_ddsm(tmp_path)
    films = {film.name: (len(film.findings), film.normal) for _, film in films_of(index.cases)}
    assert films == {
        "B_0001_1.LEFT_CC": (1, False),
        "B_0001_1.RIGHT_CC": (0, False),
        "B_0002_1.RIGHT_CC": (0, False),
    }
    named = sorted(problem.split()[0] for problem in index.problems)
    assert named == ["B_0001_1.RIGHT_CC.OVERLAY", "B_0002_1.LEFT_CC.OVERLAY", "B_0002_1.LEFT_CC.OVERLAY"]


@pytest.mark.parametrize(
    ("old", "new"), [("LUMISYS", "HOWTEK"), ("180 BITS_PER_PIXEL 12 RESOLUTION 400 OVERLAY", "")]
)
def test_a_damaged_ics_file_is_named_and_the_rest_is_read(tmp_path, old, new):
    edit(write_case(tmp_path, 1, "MALIGNANT") / "B-0001-1.ics", old, new)
    write_case(tmp_path, 2)
    index = index_ddsm(tmp_path)
    assert [case.name for case in index.cases] == ["B_0002_1"]
    assert index.problems[0].startswith("B-0001-1.ics cannot be used")


def test_all_real_overlays_parse(real_data):
    files = {file.name[:-8]: read_overlay(file) for file in real_data.glob("ddsm-format/*/*/*.OVERLAY")}
    findings = [finding for held in files.values() for finding in held]
    assert len(files) == 332
    counts = Counter(finding.pathology for finding in findings)
    assert counts == {"malignant": 344, "benign": 16, "benign_without_callback": 9, "unproven": 6}
    assert sum(len(finding.cores) for finding in findings) == 47
    assert len(files["A_1251_1.LEFT_CC"]) == 2
    assert files["B_3401_1.LEFT_CC"][0].cores == ()
    assert files["C_0022_1.RIGHT_CC"][0].kinds == ("mass", "calcification")
    assert len(files["B_3030_1.LEFT_CC"][0].cores) == 3


def test_real_cases_index_without_their_two_stray_files(real_data):
    index = index_ddsm(real_data / "ddsm-format" / "cancers")
    films = {film.name: film for _, film in films_of(index.cases)}
    assert (len(index.cases), len(films)) == (162, 648)
    assert sum(len(film.findings) for film in films.values()) == 373
    assert [problem.split()[0] for problem in index.problems] == [
        "A_1045_1.RIGHT_MLO.OVERLAY",
        "A_1694_1.LEFT_CC.OVERLAY",
    ]
    assert {film.digitiser for film in films.values()} == set(SCANNERS)
    leaving = [
        (film, finding) for name, film in films.items() if "A_1016_1" in name for finding in film.findings
    ]
    assert any(
        (finding.outline >= film.shape[::-1]).any() or finding.outline.min() < 0 for film, finding in leaving
    )


def test_real_ics_files_are_read(real_data):
    cases = {case.name: case for case in index_ddsm(real_data / "ddsm-format" / "ics").cases}
    assert (cases["A_1621_1"].age, cases["A_1621_1"].date) == (None, "1998-06-26")
    assert (cases["A_1059_1"].films[0].shape, cases["A_1059_1"].films[0].bits) == ((6316, 3256), 16)
    assert (cases["D_4070_1"].films[0].digitiser, cases["D_4070_1"].films[0].microns) == (HOWTEK_850, 43.5)
