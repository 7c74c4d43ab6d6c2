from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from mammobench.core.cli.main import main
from tests.mammography.examples import write_ddsm


@pytest.fixture(autouse=True)
def imported(tmp_path, empty_cache, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (write_ddsm(tmp_path / "films") / "case0002" / "B_0002_1.RIGHT_CC.LJPEG").write_bytes(b"\xff\xd8")
    Path("mine.csv").write_text("film,x,y,score\nB_0001_1.LEFT_CC,70,130,2\nB_0003_1.LEFT_CC,70,130,1\n")
    assert main(["import", "ddsm", "films", "--name", "small"]) == 0
    return capsys.readouterr().out


def test_an_import_closes_with_its_counts_and_its_bad_files(imported):
    assert "3 cases, 6 films and 2 findings. Read 5 images." in imported
    assert "4 ROIs of 3 patients (2 normal, 1 benign, 1 malignant)" in imported
    assert imported.splitlines()[-1].startswith("- B_0002_1.RIGHT_CC.LJPEG cannot be used: it is truncated")


def test_an_import_of_rois_warns_that_it_knows_no_patients(capsys):
    for grey, label in enumerate(("benign", "malignant")):
        Path("rois", label).mkdir(parents=True)
        Image.new("L", (4, 4), grey).save(f"rois/{label}/a.png")
    assert main(["import", "rois", "rois"]) == 0
    assert "Check: The images have no patient ids." in capsys.readouterr().out


def test_froc_scores_the_baseline(capsys):
    assert main(["froc", "small", "--prompts", "prompts.csv"]) == 0
    out = capsys.readouterr().out
    assert "finds 2 of 2 masses (100%) on 5 films" in out
    assert "want of an image: 1 film" in out
    assert pd.read_csv("prompts.csv").outcome[:2].tolist() == ["hit", "hit"]


def test_froc_scores_a_file_on_chosen_cases_and_findings(capsys):
    assert main(["froc", "small", "--detections", "mine.csv", "--csv", "curve.csv"]) == 0
    curve = pd.read_csv("curve.csv")
    assert (curve.sensitivity.tolist(), curve.false_prompts_per_film.tolist()) == ([0, 0.5, 0.5], [0, 0, 0.2])
    assert "3 films with no row" in capsys.readouterr().out
    Path("cases.txt").write_text("case0001\ncase0002")
    chosen = ["--cases", "cases.txt", "--pathology", "malignant", "--findings", "all"]
    assert main(["froc", "small", "--detections", "mine.csv", *chosen]) == 0
    out = capsys.readouterr().out
    assert "finds 1 of 1 finding (100%) on 3 films" in out
    assert "not on the scored films: 1 detection" in out


def test_export_writes_what_it_can_and_fails_for_the_rest(capsys):
    assert (
        main(["export", "small", "--out", "out/pgm", "--format", "pgm", "--bits", "8", "--microns", "800"])
        == 1
    )
    assert "Wrote 5 films" in capsys.readouterr().out
    assert Path("out/pgm/B_0001_1.LEFT_CC.pgm").read_bytes().startswith(b"P5\n90 120\n255\n")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("import ddsm nowhere", "not a folder"),
        ("import mias films", "no Info.txt"),
        ("import ddsm films --roi-mm nan", "2 to 200 mm"),
        ("import ddsm films --jobs 0", "1 or more"),
        ("froc smal", "Did you mean 'small'"),
        ("froc small --detections absent.csv", "absent.csv cannot be read"),
        ("froc small --detections mine.csv --csv mine.csv", "named twice"),
        ("froc small --findings calcification", "nothing to find"),
        ("export small --out mine.csv", "mine.csv cannot be used"),
        ("export small --out out --microns 0.2", "25 to 5000"),
    ],
)
def test_bad_input_exits_2_with_the_cause(capsys, command, cause):
    assert main(command.split()) == 2
    assert cause in capsys.readouterr().err
