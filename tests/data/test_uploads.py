import io
import os
import stat
import zipfile

import numpy as np
import pytest
from PIL import Image

from mammobench.core.data import limits, registry, uploads
from mammobench.core.data.tables.choices import Choices, propose
from mammobench.core.data.tables.conversion import to_dataset
from mammobench.core.data.tables.reader import read_table
from mammobench.core.errors import InputError

pytestmark = pytest.mark.usefixtures("empty_cache")


def png(grey):
    Image.new("L", (8, 8), grey).save(file := io.BytesIO(), "png")
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, content)
    return file.getvalue()


ROIS = [("benign/a.png", png(0)), ("benign/b.png", png(51)), ("malignant/c.png", png(255))]


def test_a_table_is_private_until_deleted():
    before = registry.listed()
    table = read_table(b"size,class\n1,M\n2,B\n", "C:\\mine\\cases.csv")
    token = uploads.keep_table(table, propose(table).choices)
    dataset = uploads.open_upload(token)
    assert (dataset.name, dataset.truth.tolist()) == ("cases.csv", [1, 0])
    assert uploads.listed(token) == [registry.Listed(token, "cases.csv")]
    assert registry.listed() == before
    uploads.delete(token)
    with pytest.raises(InputError, match="no such upload"):
        uploads.open_upload(token)
    with pytest.raises(InputError, match="`positive=`"):
        uploads.keep_table(table, Choices("class"))


@pytest.mark.parametrize("token", ["", ".", "../datasets", "a" * 32 + "\n", "a" * 32 + "/.."])
@pytest.mark.parametrize("action", [uploads.open_upload, uploads.delete, uploads.keep_rois])
def test_a_token_cannot_name_another_path(token, action):
    with pytest.raises(InputError, match="no such upload"):
        action(token)


@pytest.mark.parametrize("pack", [zipped, list])
@pytest.mark.parametrize("top", ["", "study/", "a\\b\\"])
def test_rois_are_previewed_and_then_kept(pack, top):
    files = [*((top + name, content) for name, content in ROIS), ("__MACOSX/._a.png", b"x")]
    preview = uploads.preview_rois(pack(files), "study.zip")
    assert preview.rois.counts == {"benign": 2, "malignant": 1}
    assert preview.examples["benign"][:, 0, 0].tolist() == pytest.approx([0, 0.2])
    assert not uploads.exists(preview.token)
    uploads.keep_rois(preview.token)
    dataset = uploads.open_upload(preview.token)
    assert (dataset.name, dataset.case_names.tolist()) == ("study", [name for name, _ in ROIS])
    assert dataset.features[2:].min() == 1


def test_labels_are_found_inside_a_wrapping_folder():
    labels = b"file,label,patient\na.png,normal,1\nb.png,cancer,2\n"
    files = [("cancer/labels.csv", labels), ("cancer/a.png", png(1)), ("cancer/b.png", png(2))]
    assert uploads.preview_rois(files, "cancer").rois.patients == ["1", "2"]


def test_other_columns_of_labels_csv_describe_the_cases():
    labels = b"file,label,site,empty\na.png,normal,Leeds,\nb.png,benign,York,\nc.png,cancer\n"
    files = [("labels.csv", labels), *((f"{name}.png", png(1)) for name in "abc")]
    uploads.keep_rois(token := uploads.preview_rois(files, "study").token)
    for task, sites in (("abnormality", ["Leeds", "York", ""]), ("malignancy", ["York", ""])):
        found = uploads.open_upload(token, task).attributes
        assert {name: cells.tolist() for name, cells in found.items()} == {"site": sites}


def test_the_same_table_twice_shares_no_results():
    table = read_table(b"size,class\n1,M\n2,B\n", "cases.csv")
    choices = propose(table).choices
    public = to_dataset(table, choices)
    mine, yours = (uploads.open_upload(uploads.keep_table(table, choices)) for _ in range(2))
    assert len({public.digest, mine.digest, yours.digest}) == 3
    assert mine.content_digest == yours.content_digest == public.digest


@pytest.mark.parametrize(("file", "name"), [("wdbc", "./wdbc"), ("-a.csv", "./-a.csv"), ("a.csv", "a.csv")])
def test_an_uploads_name_is_its_file_on_the_command_line(file, name):
    table = read_table(b"size,class\n1,M\n2,B\n", file)
    assert uploads.open_upload(uploads.keep_table(table, propose(table).choices)).name == name


def test_an_upload_that_cannot_be_opened_says_why_without_its_token(empty_cache):
    uploads.keep_rois(token := uploads.preview_rois(ROIS, "study").token)
    with pytest.raises(InputError, match="needs normal and abnormal ROIs, but your upload has 2 benign"):
        uploads.open_upload(token, "abnormality")
    (empty_cache / "uploads" / token / "rois.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="Upgrade mammobench"):
        uploads.listed(token)


def test_a_draft_lapses():
    draft = uploads.preview_rois(ROIS, "first")
    os.utime(draft.rois.folder, (0, 0))
    uploads.preview_rois(ROIS, "second")
    with pytest.raises(InputError, match="no such upload"):
        uploads.keep_rois(draft.token)


@pytest.mark.parametrize("pack", [zipped, list])
@pytest.mark.parametrize("name", ["../x.png", "benign/../../x.png", "..\\x.png", "{}/x.png", "C:x.png"])
def test_entries_cannot_leave_their_folder(tmp_path, pack, name):
    with pytest.raises(InputError, match="not a path inside the folder"):
        uploads.preview_rois(pack([*ROIS, (name.format(tmp_path), png(1))]), "study.zip")
    assert not list(tmp_path.rglob("*.png"))


def test_bad_uploads_are_explained_without_the_servers_paths(tmp_path):
    link = zipfile.ZipInfo("benign/link.png")
    link.external_attr = stat.S_IFLNK << 16
    for upload, message in [
        (zipped([*ROIS, (link, "a.png")]), "is a link"),
        (zipped(ROIS)[:-30], "damaged"),
        ([*ROIS, ROIS[0]], "twice"),
        ([*ROIS, ("benign/d.png", b"no image")], "study cannot be used.*\n.*benign/d.png"),
        (ROIS[:2], "no normal or malignant"),
        ([], "no labelled images"),
    ]:
        with pytest.raises(InputError, match=message) as refusal:
            uploads.preview_rois(upload, "study")
        assert str(tmp_path) not in str(refusal.value)


@pytest.mark.parametrize("limit", ["UPLOAD_BYTES", "UNPACKED_UPLOAD_BYTES", "ENTRIES", "UPLOAD_PIXELS"])
def test_limits_hold(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="over the limit of 2"):
        uploads.preview_rois(zipped(ROIS), "study.zip")


@pytest.mark.parametrize(
    ("cells", "typed"),
    [
        (["600", '"2,400"', "NA"], [600, 2400, np.nan]),
        (['"1,5"', '"2,400"', "unknown"], [1.5, 2.4, np.nan]),
        (["2", '"2,400"', ""], ["2", "2,400", ""]),
        (["3", "4a", "5"], ["3", "4a", "5"]),
    ],
)
def test_columns_of_labels_csv_are_typed_as_in_any_table(cells, typed):
    labels = "file,label,mass\na.png,normal,{}\nb.png,benign,{}\nc.png,cancer,{}\n".format(*cells)
    files = [("labels.csv", labels.encode()), *((f"{name}.png", png(1)) for name in "abc")]
    found = uploads.preview_rois(files, "study").rois.dataset("abnormality").attributes["mass"]
    np.testing.assert_equal(found.tolist(), typed)
