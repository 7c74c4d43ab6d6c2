"""The tables and figures that results give in a notebook."""

import inspect
import io
from importlib.metadata import version

import pandas as pd
import plotly.graph_objects as go
import pytest

import mammobench
from mammobench import InputError
from mammobench.core.engine import saved


@pytest.fixture(scope="module")
def results(clinic):
    frame = clinic.replace({"healthy": "<b>well</b>"})
    asked = {"reducers": "pca", "features": [2, 3], "classifiers": ["logistic", "svm-linear"], "folds": 2}
    return mammobench.run(frame, positive="cancer", **asked)


def without_arguments(holder):
    for name, method in inspect.getmembers(holder, inspect.ismethod):
        needed = [
            each for each in inspect.signature(method).parameters.values() if each.default is each.empty
        ]
        if not name.startswith("_") and not needed:
            yield name, method


def test_it_says_its_answer_briefly_and_shows_its_table(results):
    best = results.leaderboard().iloc[0]
    assert len(repr(results)) < 400
    assert best["method"] in " ".join(repr(results).split())
    view = results._repr_html_()
    assert f"{100 * best['accuracy']:.1f} (" in view
    assert "<b>well" not in view
    assert mammobench.__version__ == version("mammobench")


def test_every_view_gives_a_figure_or_a_table(results):
    views = (results, results.inspect("PCA (2) + Logistic regression"), mammobench.describe(results.cohort))
    for name, method in (each for view in views for each in without_arguments(view)):
        if name.endswith("added_value"):  # which needs `add=`
            continue
        found = method()
        for each in found.values() if isinstance(found, dict) else [found]:
            assert isinstance(each, go.Figure) == name.startswith("plot_"), name
            assert not isinstance(each, go.Figure) or (each.data and each.to_json()), name
    assert {*views[1].learned()} == {"boundary", "projection", "scree", "loadings", "weights"}


def test_the_views_hold_the_leaderboards_numbers(results):
    table = results.leaderboard().set_index("method")
    row = table.loc[name := "PCA (3) + Logistic regression"]
    assert len(results.inspect(name).mistakes("missed")) == row["fn"]
    assert results.inspect(name).operating_point()["sensitivity"] == row["sensitivity"]
    assert results.inspect(name).operating_point(0.1)["sensitivity"] > row["sensitivity"]
    drawn = [
        trace for trace in results.plot_sweep("features").data if trace.name == "PCA + Logistic regression"
    ]
    assert any(list(trace.y)[-1] == row["accuracy"] for trace in drawn)
    assert results.plot_subgroups("margin").data
    with pytest.raises(InputError, match="calibrate="):
        results.inspect("PCA (3) + Linear SVM").calibration()
    with pytest.raises(InputError, match="differ in: features"):
        results.plot_sweep("folds")


def test_a_saved_comparison_has_them_too_but_for_what_needs_the_data(results):
    opened = mammobench.open_saved(io.BytesIO(saved.to_bytes(results)))
    pd.testing.assert_frame_equal(opened.curves("roc"), results.curves("roc"))
    assert opened.plot_heat_map().to_json() == results.plot_heat_map().to_json()
    with pytest.raises(InputError, match="needs the data"):
        opened.fit()
