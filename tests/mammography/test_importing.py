import json
import shutil
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from mammobench.core import api
from mammobench.core.data import registry
from mammobench.core.data.rois import sets
from mammobench.core.errors import InputError
from mammobench.core.mammography.cases import Case, Film, Finding
from mammobench.core.mammography.collection import collection_names, open_collection
from mammobench.core.mammography.digitisers import DBA, HOWTEK_960, LUMISYS
from mammobench.core.mammography.ingest import importing
from mammobench.core.mammography.ingest.cutting import Cutting, Window
from mammobench.core.mammography.ingest.importing import import_collection
from mammobench.core.mammography.ingest.pieces import Piece
from mammobench.core.mammography.ingest.roi_set import roi_rows
from mammobench.core.mammography.ingest.stored import MANIFEST
from tests.mammography.examples import SHAPE, lesion_in, write_case, write_ddsm

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture
def ddsm(tmp_path):
    return write_ddsm(tmp_path / "ddsm")


def stop_after(films):
    def progress(done, total):
        if done == films:
            raise KeyboardInterrupt

    return progress


def test_a_planted_lesion_reaches_its_roi_and_a_comparison(tmp_path):
    for number in range(1, 13):
        write_case(
            tmp_path / "ddsm", number, "MALIGNANT" if number % 2 else None, lesion=(60 + number, 130, 18)
        )
    imported = import_collection("ddsm", tmp_path / "ddsm", jobs=1)
    assert imported.rois.counts == {"normal": 6, "malignant": 6}
    x, y, width = lesion_in(np.load(imported.rois.folder / "pixels.npy")[0])
    assert (x, y, width) == pytest.approx((63.5, 63.5, 128 / 1.5), abs=2)
    first = {column: values[0] for column, values in imported.rois.details.items()}
    assert first.items() >= {"x": 61, "y": 130, "assessment": 4, "subtlety": 3, "digitiser": LUMISYS}.items()
    assert (imported.rois.files[0], imported.rois.patients[0]) == ("malignant/B_0001_1.LEFT_CC_1", "B_0001")

    table = api.compare("ddsm", reducers=["pca"], features=[2], classifiers=["logistic"], folds=[2], jobs=1)
    assert table.loc[table.classifier == "logistic", ["tp", "fp", "tn", "fn"]].iloc[0].tolist() == [
        6,
        0,
        6,
        0,
    ]


def test_a_fixed_scale_keeps_sizes_and_the_centre_even_at_the_edge(tmp_path):
    write_case(tmp_path / "ddsm", 1, "MALIGNANT", lesion=(12, 130, 10))
    (roi,) = import_collection("ddsm", tmp_path / "ddsm", cutting=Cutting(25.6)).collection.rois(
        "B_0001_1.LEFT_CC"
    )
    assert lesion_in(roi) == pytest.approx((63.5, 63.5, 42), abs=1.5)  # 64 film pixels across
    assert roi[:, :32].max() == 0


def test_normal_rois_match_in_digitiser_view_and_size_and_lie_in_tissue(tmp_path):
    plan = [("MALIGNANT", DBA, 10), ("BENIGN", LUMISYS, 20), *[(None, DBA, 0)] * 3, (None, LUMISYS, 0)]
    for number, (pathology, digitiser, radius) in enumerate(plan):
        write_case(tmp_path / "ddsm", number, pathology, digitiser, (70, 130, radius), ("CC", "MLO"))
    rois = import_collection("ddsm", tmp_path / "ddsm", cutting=Cutting(normals=2), jobs=1).rois
    normal = np.array(rois.labels) == "normal"
    traits = np.column_stack([rois.details[column] for column in ("digitiser", "view", "width_mm")])
    assert sorted(traits[normal].tolist()) == sorted(traits[~normal].tolist() * 2)
    assert set(np.array(rois.details["volume"])[normal]) == {"normal"}
    brightness = np.load(rois.folder / "pixels.npy")[normal].mean(axis=(1, 2)) / 65535
    assert brightness == pytest.approx(0.51, abs=0.025)
    (note,) = rois.notes  # none about the normal ROIs
    assert "(DBA M2100, 2 of 2; Lumisys 200, 0 of 2), so on the malignancy task" in note


def test_digitisers_with_equal_shares_of_cancers_get_no_warning(ddsm):
    for number, pathology in enumerate(("MALIGNANT", "BENIGN", None), 4):
        write_case(ddsm, number, pathology, DBA)
    assert import_collection("ddsm", ddsm).rois.notes == ()


def test_a_digitiser_with_no_normal_case_is_warned_of(ddsm):
    write_case(ddsm, 4, "MALIGNANT", HOWTEK_960)
    write_case(ddsm, 5, "UNPROVEN")
    rois = import_collection("ddsm", ddsm).rois
    assert rois.counts == {"normal": 2, "benign": 1, "malignant": 2}
    assert "1 finding of unproven pathology" in rois.notes[0]
    assert "Howtek 960, 0 to 1; Lumisys 200, 2 to 2" in rois.notes[1]


def test_a_partial_download_works_and_is_completed_later(ddsm):
    cut, absent = ddsm / "case0002" / "B_0002_1.LEFT_CC.LJPEG", ddsm / "case0001" / "B_0001_1.RIGHT_CC.LJPEG"
    whole = {file: file.read_bytes() for file in (cut, absent)}
    cut.write_bytes(whole[cut][:500])
    absent.unlink()
    first = import_collection("ddsm", ddsm)
    assert (len(first.collection.pieces), first.rois.counts) == (4, {"normal": 1, "malignant": 1})
    assert [problem.split(":")[0] for problem in first.collection.problems] == [f"{cut.name} cannot be used"]
    for file, content in whole.items():
        file.write_bytes(content)
    second = import_collection("ddsm", ddsm)
    assert (second.resumed, len(second.rois), second.collection.problems) == (3, 4, [])
    assert len(list(second.collection.folder.glob("*.npz"))) == 6


def test_an_interrupted_import_resumes_to_the_same_result(ddsm):
    with pytest.raises(KeyboardInterrupt):
        import_collection("ddsm", ddsm, progress=stop_after(3))
    assert collection_names() == sets.imported_names() == []
    resumed, fresh = import_collection("ddsm", ddsm), import_collection("ddsm", ddsm, "fresh")
    assert (resumed.resumed, fresh.resumed) == (3, 0)
    assert resumed.rois.content_digest == fresh.rois.content_digest
    assert open_collection("ddsm").prompts == fresh.collection.prompts


def test_an_interrupted_or_poorer_import_leaves_a_finished_one_alone(ddsm):
    before = import_collection("ddsm", ddsm)
    roi = before.collection.rois("B_0001_1.LEFT_CC")
    with pytest.raises(KeyboardInterrupt):
        import_collection("ddsm", ddsm, cutting=Cutting(40), progress=stop_after(5))
    with pytest.raises(InputError, match="has 4 films that this import lacks"):
        import_collection("ddsm", ddsm / "case0001")
    (ddsm / "case0002" / "B_0002_1.LEFT_CC.LJPEG").write_bytes(b"")
    with pytest.raises(InputError, match=r"cannot read, such as B_0002_1\.LEFT_CC"):
        import_collection("ddsm", ddsm)
    shutil.rmtree(ddsm)
    assert sets.imported_set("ddsm").content_digest == before.rois.content_digest
    assert (open_collection("ddsm").rois("B_0001_1.LEFT_CC") == roi).all()


def test_a_dataset_opened_before_a_new_import_never_pairs_its_labels_with_other_pixels(ddsm):
    opened = import_collection("ddsm", ddsm).rois.dataset()
    before, listed = opened.features[:], registry.listed()
    import_collection("ddsm", ddsm)
    assert (opened.features[:] == before).all()
    write_case(ddsm, 0, "BENIGN")
    import_collection("ddsm", ddsm)
    with pytest.raises(InputError, match="replaced or deleted"):
        opened.features[:]
    assert {each.name for each in set(listed) - set(registry.listed())} == {"ddsm"}


def test_a_damaged_piece_is_made_again(ddsm):
    collection = import_collection("ddsm", ddsm).collection
    (collection.folder / f"{collection.pieces['B_0001_1.LEFT_CC'].key}.npz").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match="Import the collection again"):
        collection.preview("B_0001_1.LEFT_CC")
    assert import_collection("ddsm", ddsm).resumed == 5
    assert collection.preview("B_0001_1.LEFT_CC").shape == SHAPE


def test_workers_give_the_same_result(ddsm, monkeypatch):
    monkeypatch.setattr(importing, "_FILMS_A_WORKER", 1)
    one, two = (import_collection("ddsm", ddsm, f"jobs{jobs}", jobs=jobs) for jobs in (1, 2))
    assert one.rois.content_digest == two.rois.content_digest
    assert one.collection.prompts == two.collection.prompts


def test_memory_does_not_grow_by_a_film_for_each_film(tmp_path):
    def peak(name, cases):
        for number in range(cases):
            write_case(tmp_path / name, number, "MALIGNANT" if number % 2 else None)
        tracemalloc.start()
        import_collection("ddsm", tmp_path / name, name, jobs=1)
        held = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return held

    few, many = peak("few", 2), peak("many", 10)
    assert many - few < 2 * (2 * SHAPE[0] * SHAPE[1])  # 16 more films cost under two films' bytes


@pytest.mark.parametrize("name", ["mine", "synthetic", "wdbc", "../up"])
def test_another_datasets_name_is_refused(ddsm, tmp_path, name):
    for label in ("benign", "malignant"):
        (tmp_path / "mine" / label).mkdir(parents=True)
        Image.new("L", (4, 4)).save(tmp_path / "mine" / label / "a.png")
    sets.import_rois(tmp_path / "mine")
    with pytest.raises(InputError, match="`name=`"):
        import_collection("ddsm", ddsm, name)


@pytest.mark.parametrize(("change", "advice"), [({"format": 2}, "Upgrade"), ({"cases": [1]}, "damaged")])
def test_a_newer_or_damaged_collection_says_what_to_do(ddsm, change, advice):
    manifest = import_collection("ddsm", ddsm).collection.folder / MANIFEST
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(InputError, match=advice):
        open_collection("ddsm")


def test_a_breasts_views_share_a_lesion_only_where_their_findings_agree():
    def film(side, view, *pathologies):
        findings = [
            Finding(number=n, kinds=("mass",), pathology=each) for n, each in enumerate(pathologies, 1)
        ]
        where = {"side": side, "view": view, "shape": SHAPE, "microns": 50, "bits": 8}
        return Film(name=side + view, **where, findings=tuple(findings))

    films = [
        film("left", "CC", "malignant", "benign"),
        film("left", "MLO", "malignant", "malignant"),
        film("right", "CC"),
        film("right", "MLO"),
    ]
    pieces = {
        each.name: Piece(
            "", [Window(0, 0, 10, 1, number) for number in ((1, 2) if each.findings else [None])], []
        )
        for each in films
    }
    rows = list(
        roi_rows(SimpleNamespace(pieces=pieces), [Case(name="c", patient="A", volume="", films=films)])
    )
    assert [row["breast"] for row in rows] == ["A_LEFT"] * 4 + ["A_RIGHT"] * 2
    lesions = ["A_LEFT_1", "A_LEFT_2", "A_LEFT_1", "A_LEFT_3", "A_RIGHT_1", "A_RIGHT_2"]
    assert [row["lesion"] for row in rows] == lesions
