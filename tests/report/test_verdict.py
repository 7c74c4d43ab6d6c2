"""What the headline says, and what is marked, on every interface."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mammobench.core import api
from mammobench.core.analysis.compare.headline import conditions, describe
from mammobench.core.analysis.compare.leaderboard import BASELINE, leaderboard, ranked_by
from mammobench.core.analysis.compare.verdict import verdict
from mammobench.core.cli.main import main
from mammobench.core.errors import InputError
from mammobench.core.report.document import to_html
from tests.report.cohorts import two_hospitals, written

TWO = {"reducers": "none", "classifiers": ["logistic", "svm-rbf"]}
FLAGS = ["--reducers", "none", "--classifiers", "logistic,svm-rbf", "--jobs", "1"]


def table_of(sick, signal, cases=200):
    ill = np.arange(cases) < sick
    size, age = np.random.default_rng(0).normal(size=(2, cases))
    return pd.DataFrame({"size": size + signal * ill, "age": age, "diagnosis": np.where(ill, "M", "B")})


@pytest.fixture
def results_of(run_here, tmp_path):
    return lambda *shape, **more: run_here(
        api.load(written(table_of(*shape), tmp_path / "a.csv")), **TWO | more
    )


def said(results, metric=None):
    return verdict(leaderboard(results, metric), results, *results.splits, ranked_by(results, metric))


def test_on_noise_the_baseline_is_the_headline_and_nothing_is_marked(results_of, tmp_path, capsys):
    results = results_of(90, 0)
    assert said(results).answer == "No method can be told from the baseline on accuracy."
    assert said(results, "sensitivity").answer.endswith("baseline on balanced accuracy.")
    assert "expect" not in said(results).lead
    assert api.leaderboard(results)["tied_with_best"].isna().all()
    assert "textbf" not in api.latex(results)
    assert not re.search(r'class="tied"|★|\\u2605', to_html(results).rpartition("<footer")[0])
    assert main(["run", str(tmp_path / "a.csv"), *FLAGS]) == 0
    printed = capsys.readouterr().out
    assert "*" not in printed
    assert "The 2 predictors are 'size', 'age'." in printed


@pytest.mark.parametrize(("sick", "metric"), [(49, "auc"), (50, "accuracy"), (151, "auc")])
def test_a_class_of_under_a_quarter_is_ranked_by_auc_with_the_reason(sick, metric, results_of):
    results = results_of(sick, 2)
    assert api.leaderboard(results)["ranked_by"][0] == metric
    assert ("Only 24.5% of the cases are" in said(results).lead) == (metric == "auc")
    assert re.search(f"the highest {metric}, ", said(results).answer, re.IGNORECASE)
    assert api.leaderboard(results, "f1")["ranked_by"][0] == "f1"


def test_margins_have_no_brier_score_or_calibration_and_the_terminal_shows_the_interval(tmp_path, capsys):
    path, out = written(table_of(80, 2), tmp_path / "a.csv"), tmp_path / "out.csv"
    assert main(["run", str(path), *FLAGS, "--metric", "brier", "--csv", str(out)]) == 0
    rows = pd.read_csv(out).set_index("classifier")
    assert "{brier_low:.3f}–{brier_high:.3f}".format(**rows.loc["logistic"]) in capsys.readouterr().out
    assert rows.loc["svm-rbf", ["brier", "calibration_slope", "calibration_intercept"]].isna().all()
    assert rows.loc["svm-rbf", "note"].endswith("are empty: its scores are not probabilities.")
    assert rows.loc["majority", ["brier", "ap"]].tolist() == pytest.approx([0.4 * 0.6, 0.4])


def test_the_curves_reach_the_api_and_the_report(results_of):
    results = results_of(80, 2)
    table = leaderboard(results).drop(BASELINE).set_index("classifier")
    for name, steps in api.curves(results, "precision_recall").groupby("classifier"):
        assert np.diff(steps["recall"], prepend=0) @ steps["precision"] == pytest.approx(table["ap"][name])
    at_half = api.curves(results, "decision").query("threshold == 0.5")
    assert at_half["net_benefit"].tolist() == pytest.approx([(table["tp"] - table["fp"])["logistic"] / 200])
    assert api.curves(results, "calibration")["patients"].sum() == 200
    figures = re.findall(r'download="figure-\d-(.*)\.svg"', to_html(results))
    assert figures[2:] == ["precision-recall", "calibration", "decision-curves"]
    with pytest.raises(InputError, match="needs probabilities"):
        api.curves(results_of(80, 2, classifiers="svm-rbf"), "decision")


def test_images_are_counted_as_images_and_unknown_patients_are_in_the_headline(results_of):
    rows = results_of(80, 2)
    assert "unknown" not in said(rows).answer
    assert "each row is taken to be a different patient" in said(rows).lead
    images = replace(rows, cohort=replace(rows.cohort, kind="images", positive="malignant"))
    assert said(images).answer.endswith("which may be too good because the patients are unknown.")
    assert "of 80 malignant images" in said(images).lead
    assert "on new patients" not in said(images).lead


def test_copies_are_stated_and_are_not_called_patients(results_of, run_here):
    data = replace(results_of(80, 2).cohort, copies=np.arange(200).clip(3))
    results = run_here(data, **TWO)
    assert conditions(results) == ["3 copies kept with their originals"]
    assert "200 cases, 80" in describe(data)
    assert said(run_here(data, groups=False, **TWO)).answer.endswith("copies were not kept apart.")


def test_a_second_file_with_most_cases_left_out_is_described_by_what_was_tested(tmp_path, capsys):
    first, second = two_hospitals()
    second = pd.concat([first.iloc[:148], second.query("diagnosis == 'benign'").iloc[:2]])[first.columns]
    paths = [str(written(each, tmp_path / name)) for each, name in ((first, "a.csv"), (second, "b.csv"))]
    assert main(["run", paths[0], "--external", paths[1], *FLAGS]) == 0
    printed = capsys.readouterr().out
    assert "tested on b.csv: 2 cases of 1 patient, 0 malignant" in printed
    assert "The methods cannot be judged: every case tested is “benign”." in printed
    assert not re.search(r"0 of 0|expect|\*", printed)
