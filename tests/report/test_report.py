import html
import io
import re
import shlex
from dataclasses import replace

import pandas as pd
import pytest

from mammobench.core import api
from mammobench.core.analysis.compare.leaderboard import leaderboard
from mammobench.core.api import load
from mammobench.core.cli.main import main
from mammobench.core.engine import saved
from mammobench.core.engine.command import portable
from mammobench.core.report.document import to_html
from mammobench.core.report.latex import to_latex
from mammobench.core.workspace import close_workspaces
from tests.engine.examples import made_up
from tests.report.cohorts import two_hospitals, written

FIRST, SECOND = two_hospitals()
TWO = {"reducers": "none", "classifiers": ["logistic", "lda"]}


def words(report):
    """What a reader sees."""
    return " ".join(html.unescape(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", report)).split())


def test_the_reports_command_gives_the_same_files_beside_the_data(tmp_path, monkeypatch, capsys):
    folder = tmp_path / "private folder"
    first, second = written(FIRST, folder / "my first.csv"), written(SECOND, folder / "second.csv")
    monkeypatch.chdir(tmp_path)
    options = "--reducers pca --features 2 --classifiers knn,lda --set knn.neighbours=3,9 --no-scale --seed 4"
    options += " --drop texture --missing drop --metric auc --by age:60"
    outputs = shlex.split("--jobs 1 --csv a.csv --subgroups b.csv --report c.html --latex d.tex")
    assert main(["run", str(first), "--external", str(second), *options.split(), *outputs]) == 0
    assert "60 or more" in capsys.readouterr().out
    report = (tmp_path / "c.html").read_text()
    assert "private folder" not in report
    command = shlex.split(html.unescape(re.search(r'<pre id="command">(.*)</pre>', report)[1]))
    monkeypatch.chdir(folder)
    assert main([*command[1:], *outputs]) == 0
    for name in ("b.csv", "c.html", "d.tex"):
        assert (folder / name).read_bytes() == (tmp_path / name).read_bytes(), name
    best = pd.read_csv(tmp_path / "a.csv").iloc[0]
    assert "{auc:.3f} ({auc_low:.3f}–{auc_high:.3f})".format(**best) in words(report)


def test_the_api_gives_the_command_lines_files(tmp_path, monkeypatch, empty_cache):
    monkeypatch.chdir(tmp_path)
    written(FIRST, tmp_path / "a.csv")
    written(SECOND, tmp_path / "b.csv")
    options = "a.csv --external b.csv --reducers none --classifiers logistic,lda --metric auc --by age:60"
    assert main(f"run {options} --report cli.html --latex cli.tex --subgroups cli.csv".split()) == 0
    try:
        results = api.run("a.csv", external="b.csv", jobs=1, **TWO)
    finally:
        close_workspaces()
    api.report(results, "api.html", metric="auc", by="age:60")
    assert (tmp_path / "api.html").read_bytes() == (tmp_path / "cli.html").read_bytes()
    assert api.latex(results, "auc") == (tmp_path / "cli.tex").read_text(encoding="utf-8")
    found, expected = (
        each.set_index(["classifier", "subgroup"]).sort_index()
        for each in (api.subgroups(results, "age:60"), pd.read_csv("cli.csv"))
    )
    assert found.loc[("lda", "under 60"), "cases"] == (SECOND["age"] < 60).sum()
    assert found["auc"].tolist() == pytest.approx(expected["auc"].tolist())


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("/home/ann/a.csv", "a.csv"),
        ("../ann/a.csv", "a.csv"),
        ("data/a.csv",) * 2,
        ("/x/wdbc", "./wdbc"),
        ("wdbc",) * 2,
    ],
)
def test_only_folders_below_the_working_one_are_named(name, short):
    assert portable(name) == short


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        (
            {"folds": [3, 4], "repeats": 2},
            ["3-fold and 4-fold cross-validation, repeated 2 times", "Results: 4-fold x 2"],
        ),
        (
            {"test_size": 0.25, "groups": False},
            ["25% of the cases", "could fall on both sides", "placements)."],
        ),
        ({"bootstrap": True, "repeats": 3}, ["3 stratified bootstrap resamples", "same side", "and widened"]),
        ({"scale": False, "missing": "drop"}, ["were not scaled", "excluded 2 cases with a missing value"]),
        ({"params": {"logistic.C": [0.1, 2]}}, ["C = 0.1 or 2", "in 2 cases, were replaced by the median"]),
        (
            {"reducers": ["nmf"], "features": 2},
            [
                "reduced by NMF (components = 2; iterations = 200)",
                "from 0 to 1",
                "outputs of NMF were standardised",
            ],
        ),
    ],
)
def test_the_methods_follow_the_settings(settings, said, run_here, tmp_path):
    text = words(to_html(run_here(load(written(SECOND, tmp_path / "a.csv")), **TWO | settings)))
    assert [each for each in said if each not in text] == []


def test_a_saved_synthetic_comparison_with_a_skipped_row(run_here):
    dataset = made_up(synthetic=True)
    results = run_here(replace(dataset, salt="an upload's"), reducers="none", classifiers=["lda", "cnn"])
    opened = saved.read(io.BytesIO(saved.to_bytes(results)))
    text = words(to_html(opened))
    for said in (
        "80 synthetic cases",
        "Skipped: CNN. CNN needs images.",
        "checks could not run",
        dataset.digest,
    ):
        assert said in text
    latex = to_latex(opened, leaderboard(opened), "accuracy")
    assert r"\caption{Synthetic data." in latex
    assert "Not shown: 1 combination" in latex


def test_latex_has_the_numbers_and_keeps_labels_as_text(run_here):
    results = run_here(made_up(negative="[a] \\input{x} 5% & $b_c^#~\n"), **TWO)
    table = leaderboard(results)
    latex = to_latex(results, table, "accuracy")
    assert r"{[}a{]} \textbackslash{}input\{x\} 5\% \& \$b\_c\textasciicircum{}\#\textasciitilde{}" in latex
    best = 100 * table.iloc[0][["accuracy", "accuracy_low", "accuracy_high"]]
    assert r"{:.1f} {{\scriptsize ({:.1f}--{:.1f})}}".format(*best) in latex
    assert [line.count(" & ") for line in latex.splitlines() if line.endswith(r"\\")] == [4] * 4
