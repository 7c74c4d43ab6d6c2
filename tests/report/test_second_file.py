import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.stats import binomtest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from mammobench.core.analysis.compare.exports import score_table
from mammobench.core.analysis.compare.gather import gather
from mammobench.core.analysis.compare.headline import conditions, describe
from mammobench.core.analysis.compare.leaderboard import BASELINE, leaderboard
from mammobench.core.analysis.compare.second_file import overlap
from mammobench.core.api import load
from mammobench.core.cli.main import main
from mammobench.core.data.second_file import with_second
from mammobench.core.data.tables.writer import to_csv
from mammobench.core.engine import saved
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.repeating import script
from mammobench.core.engine.settings import Settings
from mammobench.core.errors import InputError
from mammobench.core.report.document import to_html
from mammobench.core.stats.intervals import difference_widening, interval_widening
from mammobench.core.stats.metrics import METRICS
from tests.report.cohorts import FEATURES, two_hospitals, written

ONE = {"reducers": "none", "classifiers": "logistic"}
FIRST, SECOND = two_hospitals()


@pytest.fixture
def joined(tmp_path):
    def join(second=SECOND, first=FIRST):
        return with_second(
            load(written(first, tmp_path / "first.csv")), written(second, tmp_path / "second.csv")
        )

    return join


def test_scores_are_those_of_a_plain_pipeline_fitted_on_the_first_file(joined, run_here):
    second = SECOND[SECOND.columns[::-1]].rename(columns={"size": "SIZE"})
    results = run_here(joined(second), reducers="pca", features=2, classifiers="logistic")
    encode = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(sparse_output=False))
    columns = make_column_transformer((SimpleImputer(strategy="median"), FEATURES[:3]), (encode, ["density"]))
    model = make_pipeline(columns, StandardScaler(), PCA(2, svd_solver="full"), LogisticRegression())
    model.fit(FIRST[FEATURES], FIRST["diagnosis"] == "malignant")
    scores = score_table(results)
    expected = model.predict_proba(SECOND[FEATURES].replace("mixed", np.nan))[:, 1]
    assert scores["score"].to_numpy() == pytest.approx(expected, abs=1e-6)
    assert list(scores["case"]) == list(SECOND.index)
    assert list(scores["group"]) == list(SECOND["patient"])
    assert list(scores["truth"]) == list(SECOND["diagnosis"] == "malignant")


def test_a_case_keeps_its_row_and_score_whatever_else_the_second_file_holds(joined, run_here):
    settings = {"reducers": ["nmf", "kmeans", "rfe"], "features": 2, "classifiers": "lda"}
    changed = SECOND.copy()
    changed.loc[50:, "texture"] *= 100
    changed.loc[0, "diagnosis"] = ""
    whole, other = (score_table(run_here(joined(each), **settings)) for each in (SECOND, changed))
    assert other["case"].min() == 1
    kept = [each.loc[each["case"].between(1, 49), "score"].to_numpy() for each in (whole, other)]
    assert kept[0] == pytest.approx(kept[1], abs=1e-3)  # NMF's solver stops on all rows at once


def test_intervals_are_not_widened_and_the_baseline_learns_from_the_first_file(joined, run_here):
    second = SECOND.iloc[::2]
    results = run_here(joined(second), reducers="none", classifiers=["logistic", "lda"])
    table, ill = leaderboard(results), (second["diagnosis"] == "malignant").sum()
    best = table.iloc[0]
    wilson = binomtest(int(best["tp"]), int(ill)).proportion_ci(method="wilson")
    assert (best["sensitivity_low"], best["sensitivity_high"]) == pytest.approx(wilson)
    held_out = gather(results, *results.splits, results.outcomes)
    assert (interval_widening(held_out, METRICS["auc"].widening) == 1).all()
    assert (difference_widening(held_out, METRICS["auc"].difference_widening) == 1).all()
    assert table.loc[BASELINE, "accuracy"] == pytest.approx(1 - ill / 50)
    assert ill > 25
    assert f"tested on second.csv: 50 cases, {ill} malignant" in describe(results.cohort)


def test_a_patient_counts_once_however_many_rows_she_has(joined, run_here):
    once = SECOND.iloc[::2]
    single, double = (
        leaderboard(run_here(joined(each), **ONE)).iloc[0] for each in (once, pd.concat([once] * 2))
    )
    assert double["accuracy_low"] == pytest.approx(single["accuracy_low"])


def test_patients_in_both_files_are_reported_and_not_tested_unless_asked(joined, run_here):
    returning = FIRST.iloc[:2].assign(size=[11.5, 12.5])
    renamed = FIRST.iloc[10:12].assign(patient="P9999", texture=[FIRST["texture"][10], 0.123])
    dataset = joined(pd.concat([SECOND, returning, renamed]))
    results = run_here(dataset, **ONE)
    assert list(score_table(results)["case"]) == list(range(100))
    assert overlap(results).startswith(
        "Found 1 patient and 1 identical row in both files. The test leaves out 4"
    )
    assert conditions(results) == ["4 cases of patients in both files left out"]
    assert "We excluded 4 external cases" in to_html(results)
    kept = run_here(dataset, groups=False, **ONE)
    assert len(score_table(kept)) == 104
    assert conditions(kept) == ["patients NOT kept apart"]
    with pytest.raises(InputError, match=r"80 shared ids.*nothing new is left"):
        Experiment(joined(FIRST), Settings.of())


def test_coarse_rows_that_match_by_chance_are_kept(joined, run_here):
    first, second = (each[["density", "diagnosis"]].assign(old=each["age"] > 60) for each in (FIRST, SECOND))
    results = run_here(joined(second, first), **ONE)
    assert len(score_table(results)) == 100
    assert "so they are kept" in overlap(results)


def test_without_outcomes_there_are_scores_and_no_metric(joined, run_here):
    results = run_here(joined(SECOND.drop(columns="diagnosis")), **ONE)
    scores = pd.read_csv(io.BytesIO(to_csv(score_table(results))))
    assert scores["truth"].isna().all()
    assert list(scores["score"]) == pytest.approx(list(score_table(run_here(joined(), **ONE))["score"]))
    assert leaderboard(results)[[*METRICS, "tp", "train_auc"]].isna().all(axis=None)
    with pytest.raises(InputError, match="needs outcomes"):
        to_html(results)


def test_a_saved_comparison_keeps_the_numbers_but_no_folder_or_id(joined, run_here, tmp_path):
    results = run_here(joined(pd.concat([SECOND, FIRST.iloc[:2]])), **ONE)
    content = saved.to_bytes(results)
    opened = saved.read(io.BytesIO(content))
    same = ["accuracy", "auc_low", "tp", "method"]
    pd.testing.assert_frame_equal(leaderboard(opened)[same], leaderboard(results)[same])
    assert list(score_table(opened)["case"]) == list(range(100))
    assert (describe(opened.cohort), overlap(opened)) == (describe(results.cohort), overlap(results))
    manifest = np.load(io.BytesIO(content))["manifest"].tobytes().decode()
    assert "run first.csv --external second.csv" in manifest
    assert tmp_path.name not in manifest
    assert "P0001" not in manifest


def test_the_script_repeats_the_external_test(joined, run_here, tmp_path, monkeypatch, capsys):
    dataset, settings = joined(pd.concat([SECOND, FIRST.iloc[:2]])), ONE | {"missing": "drop"}
    plan, row = (
        Plan(Experiment(dataset, Settings.of(**settings))),
        leaderboard(run_here(dataset, **settings)).iloc[0],
    )
    monkeypatch.chdir(tmp_path)
    written(script.data_table(dataset), tmp_path / script.DATA_FILE)
    exec(script.script(plan, *plan.rows), {})
    assert "tp {tp}  fp {fp}  tn {tn}  fn {fn}".format(**row) in capsys.readouterr().out


@pytest.mark.parametrize(
    ("second", "options", "message"),
    [
        (SECOND, ["--folds", "5"], "Leave out --folds"),
        (SECOND, ["--bootstrap", "--repeats", "3"], "Leave out --bootstrap and --repeats"),
        (SECOND, ["--scores", "second.csv"], "named twice"),
        (SECOND, ["--by", "sight"], "Did you mean 'site'"),
        (SECOND, ["--subgroups", "out.csv"], "Add --by"),
        (SECOND.drop(columns="size"), [], "lacks 1 column"),
        (SECOND.drop(columns="diagnosis"), [], "Add --scores FILE"),
        (SECOND.drop(columns="diagnosis"), ["--report", "out.html"], "--report needs outcomes"),
    ],
)
def test_the_command_refuses_before_it_fits(second, options, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    written(FIRST, tmp_path / "first.csv"), written(second, tmp_path / "second.csv")
    assert main(["run", "first.csv", "--external", "second.csv", *options]) == 2
    assert message in capsys.readouterr().err


def rois(folder, seed, classes=("benign", "malignant")):
    random = np.random.default_rng(seed)
    for level, name in enumerate(classes):
        (folder / name).mkdir(parents=True)
        for number in range(6):
            pixels = random.integers(0, 100, (128, 128), np.uint8) + np.uint8(40 * level)
            Image.fromarray(pixels).save(folder / name / f"{number}.png")
    return folder


def test_a_second_folder_of_rois_with_and_without_classes(tmp_path, run_here):
    first, folder = load(rois(tmp_path / "a", 0)), rois(tmp_path / "b", 1)
    second, settings = load(folder), {"reducers": "none", "classifiers": "naive-bayes"}
    (folder / "benign" / "copy.png").write_bytes((tmp_path / "a" / "benign" / "0.png").read_bytes())
    dataset = with_second(first, folder)
    assert (dataset.features[np.array([12, 0])] == [second.features[:1][0], first.features[:1][0]]).all()
    results = run_here(dataset, **settings)
    scores = score_table(results)
    assert list(scores["case"]) == list(second.case_names)
    assert list(scores["predicted"]) == list(second.truth)
    assert "1 copied image" in overlap(results)
    bare = score_table(run_here(with_second(first, rois(tmp_path / "c", 1, "xy")), **settings))
    assert list(bare["score"]) == list(scores["score"])
    assert bare["truth"].isna().all()
