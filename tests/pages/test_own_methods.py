"""An operator's methods file on the dashboard and the command line, and its comparison without it."""

import sys

import pandas as pd
import pytest

import mammobench
from mammobench.core.cli.main import main
from mammobench.core.workspace import close_workspaces, workspace

FILE = """
from sklearn.tree import DecisionTreeClassifier
classifiers = {"our_stump": DecisionTreeClassifier(max_depth=1)}
"""


@pytest.fixture
def methods(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (path := tmp_path / "ours.py").write_text(FILE)
    yield path
    close_workspaces()


@pytest.mark.prefetch
def test_the_pages_and_the_command_line_give_the_apis_row(open_page, methods, monkeypatch, capsys):
    asked = {"reducers": "none", "classifiers": "our_stump", "folds": 2}
    row = mammobench.compare("wdbc", methods=methods, **asked).iloc[0]
    words = [f"--{name}={value}" for name, value in asked.items()]
    assert (
        main(["run", "wdbc", *words, "--methods", str(methods), "--csv", str(methods.parent / "t.csv")]) == 0
    )
    assert "Fitted 0 classifiers" in capsys.readouterr().out
    assert pd.read_csv(methods.parent / "t.csv").iloc[0][["classifier", "tp"]].tolist() == [
        "our_stump",
        row["tp"],
    ]

    monkeypatch.setenv("MAMMOBENCH_METHODS", str(methods))
    monkeypatch.setattr(workspace(), "_own", None)
    chosen = {"reducers": "No reducer", "classifiers": "LDA", "folds": "2"}
    assert "--methods ours.py" in open_page("compare", **chosen, view="Export").app.code[0].value
    page = open_page("inspect_method", **chosen, method="our_stump", detail="What it learned")
    assert f"finds {row['tp']} of 212" in page.answer
    assert "The largest importance" in page.text


def test_its_saved_comparison_opens_where_the_file_is_not(open_page, methods, empty_cache):
    results = mammobench.run("wdbc", methods=methods, reducers="none", classifiers="our_stump", folds=2)
    (empty_cache / "saved").mkdir()
    results.save(empty_cache / "saved" / "ours.mammobench")
    methods.unlink()
    page = open_page("compare", **{"reducers": "No reducer", "classifiers": "LDA", "folds": "2"})
    listed = page.app.sidebar.selectbox[0]
    listed.set_value(next(each for each in listed.options if "WDBC" in each and "saved" in each.lower()))
    assert "our_stump" in page.settle().answer
    assert f"{results.leaderboard()['accuracy'].iloc[0]:.1%}" in page.answer


def test_a_broken_file_stops_the_dashboard_before_it_starts(methods, capsys):
    methods.write_text("classifiers = [1]")
    assert main(["app", "--methods", str(methods)]) == 2
    assert "must define a dict" in capsys.readouterr().err
