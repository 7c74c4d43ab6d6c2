import base64
import io
import json
import shutil

import numpy as np
import pytest
from PIL import Image

from mammobench.core.mammography import viewing
from mammobench.core.mammography.ingest.importing import import_collection
from tests.mammography.examples import write_ddsm

MARKUP = "<b>![x](y)</b>"
DETECTIONS = (
    b"film;x;y;score\nB_0001_1.LEFT_CC;70;130;2\nB_0001_1.RIGHT_CC;10;10;3\nB_0002_1.LEFT_CC;70;130;1"
)


@pytest.fixture
def films(tmp_path, empty_cache):
    overlay = write_ddsm(tmp_path / "films") / "case0002" / "B_0002_1.LEFT_CC.OVERLAY"
    overlay.write_text(overlay.read_text().replace("OVAL", MARKUP))
    return import_collection("ddsm", tmp_path / "films").collection


def layout(page):
    return json.loads(page.app.get("plotly_chart")[0].proto.spec)["layout"]


def values(trace, axis):
    return (
        np.frombuffer(base64.b64decode(trace[axis]["bdata"]))
        if isinstance(trace[axis], dict)
        else trace[axis]
    )


def named(page):
    return {trace.get("name"): trace for trace in page.traces()}


def picture(image):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(image["source"].partition(",")[2]))))


def upload(page, number, content):
    page.app.file_uploader[number].set_value(("mine.csv", content, "text/csv"))
    return page.settle()


def test_with_no_collection_it_shows_synthetic_films_and_how_to_get_real_ones(open_page):
    page = open_page("mammograms")
    assert "of 6 masses" in page.answer
    assert "on 16 synthetic films" in page.answer
    assert "mammobench download mias" in page.text
    assert "Synthetic film, Left CC #1" in page.text
    assert [label["text"] for label in layout(page)["annotations"]] == [
        "Right CC",
        "Left CC",
        "Right MLO",
        "Left MLO",
    ]


def test_the_outline_and_the_prompt_lie_on_the_lesion(open_page, films):
    page = open_page("mammograms")
    assert page.answer.startswith("The baseline detector finds 2 of 2 masses (100%) on 6 films")
    image, traces = layout(page)["images"][0], named(page)
    for name in ("Malignant finding", "Malignant core", "True prompt"):
        x, y = (
            (np.nanmin(along) + np.nanmax(along)) / 2
            for along in (values(traces[name], axis) for axis in "xy")
        )
        place = 180 * (x - image["x"]) / image["sizex"], 240 * (y - image["y"]) / image["sizey"]
        assert place == pytest.approx((70.5, 130.5), abs=2)
    assert picture(image)[130, 70] == pytest.approx(0.81 * 255, abs=5)
    assert "Found by the detector" in page.text


def test_the_window_and_the_zoom_apply(open_page, films, tmp_path, monkeypatch):
    monkeypatch.setattr(viewing, "PREVIEW_MICRONS", 1000)  # as if the film were finer than its preview
    shown = layout(open_page("mammograms", window=["50", "100"], film_zoom="Left CC #1"))
    assert shown["xaxis"]["range"] == pytest.approx([75 + 28 - 20, 75 + 28 + 20])  # millimetres
    assert (shown["images"][2]["y"], picture(shown["images"][2]).shape) == (32, (100, 180))
    assert picture(shown["images"][2])[50, 70] == pytest.approx(0.62 * 255, abs=8)
    shutil.rmtree(tmp_path / "films")
    assert "reduced preview" in open_page("mammograms", case="B_0002_1 (benign)", film_zoom="Left CC #1").text


def test_a_search_narrows_the_cases_and_the_score(open_page, films):
    page = open_page("mammograms", find_pathology="benign", film_view="All cases")
    assert "1 of 1 mass (100%) on 2 films" in page.answer
    assert page.app.dataframe[0].value["Case"].tolist() == ["B_0002_1"]
    normal = open_page("mammograms", find_volume="normal")
    assert "on 6 films" in normal.answer
    assert "That is for all the cases" in normal.text
    assert open_page("mammograms", find_volume="normal", find_subtlety="3").answer.startswith("No case")


def test_the_next_case_keeps_its_words_plain(open_page, films):
    page = open_page("mammograms")
    page.app.button(key="next case").click()
    page.settle()
    assert MARKUP in page.text
    assert not any("![" in each.value or "<b>" in each.value for each in page.app.markdown)
    assert "&lt;b&gt;" in named(page)["Benign finding"]["hovertext"][0]


def test_uploaded_detections_and_cases_are_scored(open_page, films, empty_cache):
    page = upload(open_page("mammograms", film_view="FROC curve"), 0, DETECTIONS)
    assert page.answer.startswith("Your detector finds 2 of 2 masses")
    page.app.session_state["film_view"] = "FROC curve"
    curve = page.settle().traces(1)[0]
    assert list(values(curve, "x")) == pytest.approx([0, 1 / 6, 1 / 6, 8])
    assert list(values(curve, "y")) == [0, 0.5, 1, 1]
    page.app.select_slider[0].set_value(0.25)
    assert "finds 0 of 1 mass (0%) on 2 films" in upload(page, 1, b"case0001").answer
    assert "needs a header" in upload(page, 0, b"a,b").text
    assert open_page("mammograms").answer.startswith("Your detector finds")  # in a new tab
    assert "Your detector" not in open_page("mammograms", "bob").answer
    assert str(empty_cache) not in page.text


def test_a_damaged_collection_leaves_the_others_in_reach(open_page, films):
    (films.folder / "collection.json").write_text("{")
    page = open_page("mammograms")
    assert "is damaged" in page.text
    assert page.app.selectbox[0].options == ["ddsm", "synthetic"]
