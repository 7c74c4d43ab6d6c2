"""Each lesson's effect, as its chart shows it."""

import re

import pytest

from mammobench.core.engine.store import open_store
from mammobench.core.studies.lessons import leaks
from tests.pages.browser import ROOT


def bars(page):
    return [trace for trace in page.traces() if trace["type"] == "bar"]


def test_accuracy_misleads(open_page):
    page = open_page("lessons")
    accuracy, sensitivity, specificity = (bar["y"] for bar in bars(page))
    assert accuracy == pytest.approx([9215 / 11218, 458 / 699])
    assert (sensitivity, specificity) == ([0, 0], [1, 1])
    assert page.answer.endswith("is 66% accurate, and finds 0 of 241 cancers.")
    page.app.slider(key="clusters").set_value(2)
    assert bars(page.settle())[1]["y"][1] > 0.9


def test_selecting_before_splitting_makes_noise_look_predictive(open_page):
    page = open_page("lessons", lesson="2: Selecting before splitting", noise="1000")
    wrong, right = (bar["x"][0] for bar in bars(page))
    assert wrong > 0.75
    assert right == pytest.approx(0.5, abs=0.06)
    assert (
        page.answer
        == f"Selecting first scores {wrong:.0%} on pure noise; splitting first scores {right:.0%}."
    )
    page.app.select_slider(key="noise").set_value(10)
    assert len({bar["x"][0] for bar in bars(page.settle())}) == 1


def test_splitting_images_inflates_the_score(open_page):
    page = open_page("lessons", lesson="3: Splitting images, not patients", views="3")
    wrong, right = (bar["x"][0] for bar in bars(page))
    assert wrong > right + 0.25
    assert "Synthetic" in page.text
    page.app.slider(key="views").set_value(1)
    assert len({bar["x"][0] for bar in bars(page.settle())}) == 1


def test_tuning_on_the_test_folds_makes_noise_look_predictive(open_page):
    page = open_page("lessons", lesson="7: Tuning on the test folds")
    assert len({bar["x"][0] for bar in bars(page)}) == 1
    page.app.select_slider(key="settings_tried").set_value(100)
    wrong, right = (bar["x"][0] for bar in bars(page.settle()))
    assert wrong > 0.6
    assert right == pytest.approx(0.5, abs=0.04)
    assert page.answer.endswith(f"the best of 100 settings scores {wrong:.0%}; nested tuning, {right:.0%}.")


def test_the_wrong_procedures_store_nothing(empty_cache):
    leaks.noise.__wrapped__(30)
    leaks.shared_patients.__wrapped__(2)
    leaks.tuning.__wrapped__(3)
    store = open_store(empty_cache)
    assert len(store.results) == len(store.scratch) == 0


def test_only_the_lessons_page_reaches_the_wrong_procedures():
    sources = [path for folder in ("core", "pages") for path in (ROOT / folder).rglob("*.py")]
    importing = re.compile(r"^\s*(from|import) .*\bleaks\b", re.MULTILINE)
    assert [path.name for path in sources if importing.search(path.read_text("utf-8"))] == ["lessons.py"]


def test_the_winner_changes_with_the_shuffle(open_page):
    page = open_page("lessons", lesson="4: The seed lottery", shuffles="10")
    labels = {trace["name"]: trace["text"] for trace in page.traces() if "text" in trace}
    winners = {name for name, cells in labels.items() if any("★" in cell for cell in cells)}
    assert len(winners) >= 3
    assert page.answer == f"10 shuffles of the same data give {len(winners)} different winners."
    page.app.slider(key="shuffles").set_value(1)
    assert page.settle().answer.startswith("After 1 shuffle, ")


def test_scaling_rescues_linear_svc_and_leaves_the_forest(open_page):
    page = open_page("lessons", lesson="5: Scaling")
    _, svc, forest = (bar["x"][0] for bar in bars(page))
    assert svc > forest + 0.02
    assert "before converging on 20 of 20 splits" in page.text
    page.app.toggle(key="lesson_scale").set_value(True)
    _, scaled_svc, scaled_forest = (bar["x"][0] for bar in bars(page.settle()))
    assert scaled_svc < 0.04
    assert scaled_forest == pytest.approx(forest, abs=0.002)


def test_most_alarms_are_false_at_screening_prevalence(open_page):
    page = open_page("lessons", lesson="6: Screening prevalence", lesson_prevalence="0.5%")
    assert [trace["name"] for trace in page.traces()] == [
        "5 found",
        "0 missed",
        "20 false alarms",
        "975 cleared",
    ]
    assert f"{0.005 * 0.96 / (0.005 * 0.96 + 0.995 * 0.02):.1%} have the disease" in page.text
    page.app.select_slider(key="lesson_prevalence").set_value("40%")
    assert "97.0% have the disease" in page.settle().text


@pytest.mark.parametrize(
    ("lesson", "start", "answer"),
    [
        ("2: Selecting before splitting", "Start at 10 features", "With only 10 features"),
        ("3: Splitting images, not patients", "Start at one image", "With one image a patient"),
        ("4: The seed lottery", "Start at two shuffles", "2 shuffles"),
        ("6: Screening prevalence", "Start at 40%", "400 with the disease"),
    ],
)
def test_a_lesson_opens_where_its_class_starts(open_page, lesson, start, answer):
    page = open_page("lessons", lesson=lesson)
    assert start in page.text
    assert answer in page.answer


def test_a_sentence_and_its_chart_round_a_half_alike(open_page):
    page = open_page("lessons", lesson="3: Splitting images, not patients", views="2")
    assert bars(page)[0]["x"] == pytest.approx([0.925])
    labels = [trace["text"][0] for trace in page.traces() if trace.get("mode") == "text"]
    assert labels == [f"<b>{each}</b>" for each in re.findall(r"\d+%", page.answer)]
