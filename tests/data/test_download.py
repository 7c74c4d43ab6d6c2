import csv
import io
import socket
import threading
import zipfile
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from PIL import Image

from mammobench.core.data import downloads
from mammobench.core.data.downloads import download_cbis_masses
from mammobench.core.data.rois import sets
from mammobench.core.data.rois.sets import import_rois, imported_names, open_folder
from mammobench.core.data.rois.stored import read_set
from mammobench.core.errors import InputError
from mammobench.pages.widgets import keys, source
from tests.pages.conftest import Page

pytestmark = pytest.mark.usefixtures("empty_cache")
MASSES = [("true", "P_00004", 9), ("true", "P_00004", 10), ("false", "P_00001", 0)]  # in case order


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def serve():
    """Starts a loopback server that answers one request, and returns its address."""
    threads = []

    def start(body, status=200, length=None):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(status)
                if length != 0:
                    self.send_header("Content-Length", str(length or len(body)))
                self.end_headers()
                self.wfile.write(body)

        server = HTTPServer(("127.0.0.1", 0), Handler)
        server.timeout = 5

        def answer():
            with server:
                server.handle_request()

        threads.append(threading.Thread(target=answer))
        threads[-1].start()
        return f"http://127.0.0.1:{server.server_port}/archive.zip"

    yield start
    for thread in threads:
        thread.join()


def png(grey):
    file = io.BytesIO()
    Image.new("L", (8, 8), grey).save(file, "PNG")
    return file.getvalue()


def zipped(entries):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in sorted(entries.items()):
            archive.writestr(name, data)
    return file.getvalue()


def archive(masses=MASSES, picture=png, top="repo-commit"):
    entries = {
        f"{top}/dataset16062024/cbis-ddsm/train/is_benign_{benign}/"
        f"patientcbis-ddsm__{patient}_image1_mass{number}_is_benign_0.png": picture(number)
        for benign, patient, number in masses
    }
    other_data = "repo-commit/dataset16062024/bcdr/test/is_benign_true/x_P_00009_image1_mass1_is_benign_1.png"
    return zipped({**entries, other_data: png(1), "repo-commit/README.md": bytes(200_000)})


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The masses of `archive()` as a folder, made to stand for the real ones."""
    folder = tmp_path / "cbis-masses"
    for benign, patient, number in MASSES:
        file = folder / ("benign" if benign == "true" else "malignant") / f"{patient}_{number:02}.png"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(png(number))
    monkeypatch.setattr(sets, "CBIS_DIGEST", open_folder(folder).content_digest)
    (tmp_path / "columns.csv").write_text("breast,birads\nP_00004_LEFT,4\nP_00004_LEFT,0\nP_00001_RIGHT,5\n")
    monkeypatch.setattr(sets, "CBIS_COLUMNS", tmp_path / "columns.csv")
    return folder


def test_the_data_pages_button_downloads_and_goes_on_to_compare(serve, folder, monkeypatch):
    def press(url):
        monkeypatch.setattr(source, "download_cbis_masses", partial(download_cbis_masses, url=url))
        next(each for each in page.app.button if each.label.startswith("Download")).click()
        assert not page.app.run().exception

    monkeypatch.setattr(source.st, "switch_page", (visited := []).append)
    page = Page("data", show="Add your own")
    press(serve(b"", 503))
    assert "The server refused the download" in page.text
    press(serve(archive()))
    assert (imported_names(), visited) == (["cbis-masses"], ["pages/compare.py"])
    assert page.app.session_state[keys.NEXT_DATASET] == "CBIS-DDSM masses: malignancy"


def test_a_download_is_stored_with_credit_and_not_repeated(serve, folder):
    steps, body = [], archive()
    url = serve(body)
    rois = download_cbis_masses(lambda *step: steps.append(step), url)
    assert rois.files == [
        "benign/P_00004_mass9.png",
        "benign/P_00004_mass10.png",
        "malignant/P_00001_mass0.png",
    ]
    assert (rois.name, rois.label) == ("cbis-masses", "CBIS-DDSM masses")
    assert rois.patients == ["P_00004", "P_00004", "P_00001"]
    assert "CC BY 3.0" in rois.source
    assert (rois.source, rois.dataset().digest) == (
        open_folder(folder).source,
        open_folder(folder).dataset().digest,
    )
    assert (steps[0], steps[-1]) == ((2**16, len(body)), (len(body), len(body)))
    assert steps == sorted(steps)
    assert download_cbis_masses(url=url).files == rois.files  # the server has closed by now
    assert import_rois(folder).source == rois.source


def test_a_stored_copy_gains_the_columns_and_keeps_its_results(serve, folder):
    stored = read_set(download_cbis_masses(url=serve(archive())).folder)
    assert stored.details == {}  # as every release has stored it
    dataset = sets.imported_set("cbis-masses").dataset()
    assert dataset.attributes["birads"].tolist() == [4, 0, 5]
    assert dataset.digest == stored.dataset().digest
    assert dataset.patients.tolist() == stored.dataset().patients.tolist()


def test_progress_without_a_length(serve, folder):
    steps = []
    download_cbis_masses(lambda *step: steps.append(step), serve(archive(), length=0))
    assert steps == sorted(steps)
    assert steps[0] == (2**16, 0)


def test_an_entry_cannot_choose_where_it_lands(serve, folder, tmp_path):
    download_cbis_masses(url=serve(archive(top="../../..")))
    assert not list(tmp_path.rglob("dataset16062024"))


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"body": archive()[:999], "length": 5000}, "was cut short"),
        ({"body": archive()[:999], "length": 0}, "cut short, or not a ZIP"),
        ({"body": b"<html>Sign in</html>"}, "not a ZIP archive"),
        ({"body": b"", "status": 404}, "refused the download .404"),
        ({"body": archive([])}, "does not hold the expected"),
        ({"body": archive(MASSES[1:])}, "does not hold the expected"),
        ({"body": archive([MASSES[0], ("false", "P_00000", 10), MASSES[2]])}, "does not hold the expected"),
        ({"body": archive(picture=lambda grey: png(grey + 1))}, "does not hold the expected"),
        ({"body": archive(picture=bytes)}, "does not hold the expected"),
    ],
)
def test_a_bad_download_is_explained_and_leaves_nothing(serve, folder, empty_cache, answer, message):
    with pytest.raises(InputError, match=message):
        download_cbis_masses(url=serve(**answer))
    assert imported_names() == []
    assert not list((empty_cache / "scratch" / "staging").iterdir())


def test_an_archive_that_unpacks_too_large_is_refused(serve, folder, monkeypatch):
    monkeypatch.setattr(downloads, "_MAX_UNPACKED", 10)
    with pytest.raises(InputError, match="does not hold the expected"):
        download_cbis_masses(url=serve(archive()))


@pytest.fixture
def dead_url():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}/archive.zip"


def test_offline(dead_url):
    with pytest.raises(InputError, match=r"may be offline.*phantoms"):
        download_cbis_masses(url=dead_url)


def test_other_content_under_the_name_is_not_passed_off(folder, dead_url):
    (folder / "benign" / "P_00004_09.png").unlink()
    assert import_rois(folder).source == ""
    with pytest.raises(InputError, match="taken by a set with other content"):
        download_cbis_masses(url=dead_url)


def test_the_real_masses_are_the_same_by_either_route(serve, real_data):
    folder = real_data / "cbis-masses"
    rows = list(csv.DictReader((folder / "labels.csv").read_text().splitlines()))
    body = zipped({f"repo-commit/{row['source_path']}": (folder / row["file"]).read_bytes() for row in rows})
    downloaded, opened = download_cbis_masses(url=serve(body)), open_folder(folder)
    assert downloaded.counts == {"benign": 914, "malignant": 784}
    assert len(set(downloaded.patients)) == 892
    assert (downloaded.dataset().digest, downloaded.patients) == (opened.dataset().digest, opened.patients)
    assert opened.source == sets.CBIS_CREDIT
    columns = downloaded.details
    assert columns["breast"] == [f"{row['patient']}_{row['side']}" for row in rows]
    assert columns["view"] == [row["view"] for row in rows]
    assert columns["split"] == [row["cbis_split"].removesuffix("ing") for row in rows]
