from dataclasses import replace

import pandas as pd
import pytest

from mammobench.core.cli.main import main
from mammobench.core.data.rois.phantoms import phantoms
from mammobench.core.engine import saved
from mammobench.core.engine.store import open_store
from mammobench.core.errors import InputError
from mammobench.core.studies import catalogue, ranking
from mammobench.core.studies.papers import ddsm, xu


def test_the_csv_keeps_published_and_rerun_apart_and_nothing_is_fitted(empty_cache, tmp_path, capsys):
    assert main(["study", "wbc-pca-kmeans", "--csv", str(tmp_path / "out.csv")]) == 0
    rows = pd.read_csv(tmp_path / "out.csv")
    assert (len(rows), rows["within_range"].sum(), set(rows["practice"])) == (108, 106, {"published"})
    assert list(rows.loc[0, ["published", "rerun_mean"]]) == pytest.approx([0.664, 147 / 226])
    assert "From results saved on" in capsys.readouterr().out
    assert len(open_store(empty_cache).results) == 0


def test_save_fits_the_models_and_writes_only_where_told(tmp_path, monkeypatch, capsys):
    part = replace(xu.HOLD_OUT, published={**xu.HOLD_OUT.published, "repeats": 2})
    small = replace(xu.STUDY, figures=(), tables=(replace(xu.STUDY.tables[0], part=part),))
    monkeypatch.setitem(catalogue.STUDIES, small.name, small)
    assert main(["study", small.name, "--practice", "today", "--save", str(tmp_path), "--jobs", "1"]) == 0
    (file,) = tmp_path.iterdir()
    assert file.name == "wdbc-five-models-hold-out-today.mammobench"
    assert saved.read(file).settings == part.experiment("today").settings
    assert "over 2 splits" in capsys.readouterr().out


def test_a_rerun_goes_to_the_scheduler(monkeypatch, capsys):
    def refuse(address):
        raise InputError(f"Asked for {address}.")

    monkeypatch.setattr("mammobench.core.engine.jobs.cluster.Cluster", refuse)
    assert main(["study", "wbc-pca-kmeans", "--rerun", "--scheduler", "the-cluster"]) == 2
    assert "Asked for the-cluster." in capsys.readouterr().err


def test_the_ddsm_study_on_a_folder_of_rois(tmp_path, monkeypatch, capsys):
    from PIL import Image

    rois = phantoms(20).dataset("malignancy")
    for name, picture in zip(rois.case_names, rois.features[:], strict=True):
        (path := tmp_path / "rois" / f"{name}.png").parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray((255 * picture).astype("uint8")).save(path)
    monkeypatch.setattr(ranking.Lineup, "parts", replace(ddsm.LINEUP, methods=(("pca", "lda"),)).parts)
    csv = tmp_path / "out.csv"
    assert (
        main(["study", "ddsm-comparison", "--rois", str(tmp_path / "rois"), "--csv", str(csv), "--jobs", "1"])
        == 0
    )
    rows = pd.read_csv(csv)
    assert set(rows["table"]) == {"Table 3"}  # there is no normal tissue for Table 2
    assert rows.dropna(subset="rerun_mean")["method"].tolist() == ["PCA + LDA"]
    said = capsys.readouterr().out
    assert "One table is left out" in said
    assert "These ROIs are not the paper's" in said


def test_the_ddsm_study_without_its_saved_comparisons(monkeypatch, capsys):
    monkeypatch.setattr(saved, "saved_files", list)
    assert main(["study", "ddsm-comparison"]) == 0
    assert "There is no saved comparison cbis-masses" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("wdbc-five-model", "Did you mean 'wdbc-five-models'?"),
        ("wbc-pca-kmeans --rois phantoms", "--rois and --task are for a study on ROIs, not wbc-pca-kmeans"),
        ("wbc-pca-kmeans --save no/such/folder", "there is no folder"),
        ("wbc-pca-kmeans --csv no/such/file.csv", "there is no folder"),
        ("ddsm-comparison --rerun", "name one with --rois"),
        ("ddsm-comparison --rois wdbc", "--rois takes a set of ROIs"),
    ],
)
def test_bad_input_gives_one_message(words, message, capsys):
    assert main(["study", *words.split()]) == 2
    assert message in capsys.readouterr().err
