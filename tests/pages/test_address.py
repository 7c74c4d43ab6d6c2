"""Whatever is done to the controls, the address reopens the same page."""

import random
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from tests.pages.browser import settle
from tests.pages.settling import settled

DATASETS = ("Wisconsin diagnostic (WDBC)", "Wisconsin original (WBC)")
START = {"reducers": ["No reducer", "PCA"], "classifiers": ["LDA", "Naive Bayes"], "folds": "2"}
# Each control's choices, where not all of its own are quick to compute.
QUICK = {
    "dataset": DATASETS,
    "reducers": (["PCA"], ["No reducer"], ["No reducer", "PCA"], []),
    "classifiers": (["LDA"], ["kNN", "LDA"], ["LDA", "Naive Bayes"], []),
    "folds": (2, 3),
    "resamples": (5,),
    "split": ("Folds", "Hold-out"),
    "vary": ("Feature count", "Shrinkage (LDA)"),
}
QUICK |= {f"sweep_{key}": QUICK[key] for key in ("reducers", "classifiers")}
LEFT_ALONE = {"repeats", "tune", "calibrate", "against", "tuned_method", "external"}


def dashboard():
    import runpy

    import streamlit as st

    from mammobench.pages.widgets import address

    with address.followed(page := st.session_state["shown_page"]):
        runpy.run_module(f"mammobench.pages.{page}")


def opened(page, query):
    app = AppTest.from_function(dashboard, default_timeout=90)
    app.session_state["shown_page"] = page
    app.query_params.update(query)
    return settled(app)


def seen(app):
    words = [each.value for kind in ("subheader", "warning", "code") for each in app.get(kind)]
    return words, [chart.proto.spec for chart in app.get("plotly_chart")]


def move_a_control(app, chance):
    assert [each.label for each in app.selectbox if not each.options] == []
    kinds = ("selectbox", "select_slider", "slider", "toggle", "button_group")
    controls = [each for kind in kinds for each in app.get(kind) if each.key not in LEFT_ALONE]
    controls = [each for each in controls if not each.disabled and not each.key.startswith("range_")]
    control = chance.choice(controls + 3 * [each for each in controls if each.key in ("dataset", "features")])
    if control.type == "toggle":
        return control.set_value(not control.value)
    if control.type == "slider":
        return control.set_value(chance.choice(QUICK.get(control.key, (control.min, control.max))))
    label = chance.choice(QUICK.get(control.key, control.options))
    if control.type == "button_group":  # these hold names, and show labels
        names = {"No reducer": "none", "Naive Bayes": "naive-bayes"}
        if isinstance(label, list):
            return control.set_value([names.get(each, each.lower()) for each in label])
        return control.set_value(label if control.key in ("split", "mistakes") else control.value)
    return control.set_value(label) if label in control.options else None


@pytest.mark.parametrize("seed", range(2))
def test_random_changes_leave_an_address_that_reopens_the_same_numbers(open_page, seed):
    chance, page = random.Random(seed), "compare"
    app = opened(page, START | {"range_features_30": ["2", "3"], "range_features_9": ["2", "3"]})
    for step in range(12):
        if step % 4 == 3:
            page = app.session_state["shown_page"] = chance.choice(["compare", "sweep", "inspect_method"])
        else:
            move_a_control(app, chance)
        settled(app)
        assert seen(opened(page, app.query_params)) == seen(app), (step, app.query_params)


def test_a_count_that_the_next_dataset_lacks_leaves_the_address(open_page):
    app = opened("compare", START | {"features": "20"})
    for dataset in DATASETS[::-1]:
        app.selectbox("dataset").set_value(dataset).run()
    assert int(app.select_slider("features").value) == 5
    assert "features" not in app.query_params


def test_a_walk_with_back_reloads_and_other_pages(page, server):
    chance = random.Random(1)

    def view():
        """Once it holds still."""
        views = []
        while len(views) < 2 or views[-1] != views[-2]:
            page.wait_for_timeout(200)
            settle(page)
            url, main = urlsplit(page.url), page.get_by_test_id("stMain")
            values = page.get_by_role("slider").evaluate_all("all => all.map(each => each.ariaValueText)")
            views.append((url.path, parse_qs(url.query), main.locator("h3").first.inner_text(), values))
        return views[-1]

    def choose_dataset(name):
        page.get_by_role("combobox", name="Dataset").click()
        page.get_by_role("option", name=name).click()
        expect(page.get_by_test_id("stMain")).to_contain_text(name, timeout=60_000)
        return view()

    ranges = "&".join(f"range_features_{most}={end}" for most in (9, 30) for end in (2, 3))
    page.goto(f"{server[0]}/?reducers=PCA&classifiers=LDA&folds=2&features=20&{ranges}")
    assert view()[2].startswith("PCA (20) + LDA")
    first_step = page.evaluate("history.length")
    choose_dataset(DATASETS[1])
    left = [choose_dataset(DATASETS[0])]
    assert left[0][2].startswith("PCA (5) + LDA")
    assert "features" not in left[0][1]

    for name in chance.sample(["Inspect", "Sweep", "Data"], 3):
        page.get_by_role("link", name=name).first.click()
        page.wait_for_url(f"**/{name.lower()}*")
        view()
        if (
            sliders := page.get_by_role("slider", name="Folds")
            .or_(page.get_by_role("slider", name="Features"))
            .all()
        ):
            chance.choice(sliders).press("ArrowRight")
        left.append(view())
        assert left[-1][1]["classifiers"] == ["LDA"]
    assert page.evaluate("history.length") == first_step + 3

    for number, before in enumerate(left[-2::-1]):
        page.go_back()
        expect(page.get_by_test_id("stMain").locator("h3").first).to_have_text(before[2], timeout=60_000)
        assert view() == before
        if number:
            page.reload()
            assert view() == before
