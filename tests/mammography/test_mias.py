import io
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from mammobench.core.cli.main import main
from mammobench.core.errors import InputError
from mammobench.core.mammography.cases import films_of
from mammobench.core.mammography.evaluation import evaluate
from mammobench.core.mammography.ingest.importing import import_collection
from mammobench.core.mammography.readers import mias
from mammobench.core.mammography.readers.mias import index_mias
from tests.mammography.examples import lesion_in, write_mias

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture
def archive(tmp_path):
    with tarfile.open(tmp_path / "all.tar.gz", "w:gz") as tar:
        tar.add(write_mias(tmp_path / "mias"), "all-mias")
        tar.addfile(tarfile.TarInfo("../../escaped.txt"), io.BytesIO())
    return tmp_path / "all.tar.gz"


@contextmanager
def serving(file, monkeypatch):
    """Answers one request on loopback, in place of the real address."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=file.parent)) as server:
        server.timeout = 5
        monkeypatch.setattr(mias, "MIAS_URL", f"http://127.0.0.1:{server.server_port}/{file.name}")
        thread = threading.Thread(target=server.handle_request)
        thread.start()
        yield
        thread.join()


def test_pairs_are_patients_and_rows_are_findings(tmp_path):
    index = index_mias(write_mias(tmp_path / "mias"))
    assert [(case.patient, case.volume) for case in index.cases] == [
        ("mdb001-002", "cancer"),
        ("mdb003-004", "cancer"),
    ]
    films = [film for _, film in films_of(index.cases)]
    located = [[finding.outline is not None for finding in film.findings] for film in films]
    assert located == [[True, True], [], [False], [False]]
    assert [film.normal for film in films] == [False, True, False, False]
    assert [film.side for film in films] == ["left", "right"] * 2
    assert "2 more films" in index.notes[0]


def test_y_counts_from_the_bottom(archive):
    imported = import_collection("mias", archive)
    assert lesion_in(imported.collection.rois("mdb001")[0])[:2] == pytest.approx((63.5, 63.5), abs=1.5)
    assert imported.rois.counts == {"normal": 2, "benign": 1, "malignant": 1}
    assert "2 findings with no location" in imported.rois.notes[0]


def test_a_damaged_row_or_film_costs_only_that_film(tmp_path):
    folder = write_mias(tmp_path / "mias")
    (folder / "Info.txt").write_text((folder / "Info.txt").read_text().replace("CIRC B", "CIRC B 12"))
    (folder / "mdb004.pgm").write_bytes((folder / "mdb004.pgm").read_bytes()[:999])
    collection = import_collection("mias", folder).collection
    assert list(collection.pieces) == ["mdb001", "mdb002"]
    assert [problem.split()[0] for problem in collection.problems] == ["mdb003.pgm", "mdb004.pgm"]


def test_a_download_shows_the_terms_and_happens_once(archive, monkeypatch, capsys, empty_cache):
    with serving(archive, monkeypatch):
        assert main(["download", "mias"]) == 0
    assert "research use only" in capsys.readouterr().out.splitlines()[0]
    assert main(["download", "mias"]) == 0
    assert "Read 4 images (4 by an earlier import)" in capsys.readouterr().out
    assert not list(empty_cache.parent.rglob("escaped.txt"))


@pytest.mark.parametrize("damage", [lambda data: data[:-5], lambda data: data[:9000], lambda data: b"<html>"])
def test_a_damaged_download_stores_nothing(archive, monkeypatch, empty_cache, damage):
    archive.write_bytes(damage(archive.read_bytes()))
    with serving(archive, monkeypatch), pytest.raises(InputError, match="cut short, or is not"):
        mias.download_mias()
    assert not list(empty_cache.rglob("*.pgm"))


def test_real_masses_are_in_the_middle_of_their_rois_and_are_found(real_data, tmp_path):
    films = ("mdb021", "mdb025", "mdb132", "mdb184")
    with tarfile.open(real_data / "mias-subset.tar.gz") as tar:
        wanted = (entry for entry in tar if entry.name[:6] in (*films, "mdb059", "mdb216", "Info.t"))
        tar.extractall(tmp_path / "mias", wanted, filter="data")
    collection = import_collection("mias", tmp_path / "mias").collection
    for roi in np.concatenate([collection.rois(film) for film in films]):
        rim = np.concatenate([roi[:12], roi[-12:], roi.T[:12], roi.T[-12:]])
        assert roi[48:80, 48:80].mean() > np.percentile(rim, 75)
    froc = evaluate(collection).froc
    assert (froc.films, froc.regions, froc.unlocated) == (6, 5, 1)
    assert froc.at(4).tp >= 4
