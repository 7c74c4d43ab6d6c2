import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mammobench.core.analysis.compare.exports import split_table
from mammobench.core.analysis.compare.leaderboard import (
    BASELINE,
    finished_rows,
    leaderboard,
    ranked_by,
    usual_metric,
)
from mammobench.core.analysis.compare.tuning import tuning_table
from mammobench.core.cli.main import main
from mammobench.core.data.rois.phantoms import phantoms
from mammobench.core.data.wisconsin import wdbc
from mammobench.core.engine import saved
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.hardware import Hardware
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.settings import Settings
from mammobench.core.engine.spaces import spaces
from mammobench.core.errors import InputError
from mammobench.core.methods import catalogue
from mammobench.core.report.document import to_html
from mammobench.core.report.methods import paragraphs
from mammobench.core.workspace import VISITOR_FITS
from tests.engine.examples import all_scores, made_up, table
from tests.pages.browser import wait_until

KNN = {"reducers": "none", "classifiers": "knn", "params": {"knn.neighbours": [1, 5, 15]}}
SVM = {"reducers": "pca", "classifiers": "svm-rbf", "features": [1, 4], "params": {"svm-rbf.C": [0.1, 10]}}


def plan_of(dataset, **settings):
    return Plan(Experiment(dataset, Settings.of(**settings)))


def first_best(found):
    return int(np.argmax(found["mean_test_score"] >= found["mean_test_score"].max() - 1e-12))


@pytest.mark.parametrize(
    ("settings", "grouped", "metric", "scoring"),
    [
        (SVM, False, "auc", "roc_auc"),
        (SVM, True, "sensitivity", "balanced_accuracy"),
        (KNN, True, None, "accuracy"),
        (KNN, False, "mcc", "matthews_corrcoef"),
    ],
)
def test_predictions_equal_a_nested_grid_search(run_here, settings, grouped, metric, scoring):
    groups = np.arange(90) // 3 if grouped else None
    dataset = made_up(90, signal=0.5, groups=groups)
    results = run_here(dataset, tune=True, folds=3, seed=4, metric=metric, **settings)
    if settings is SVM:
        steps, grid = [("a", PCA()), ("b", SVC())], {"a__n_components": [1, 4], "b__C": [0.1, 10]}
    else:
        steps, grid = [("b", KNeighborsClassifier())], {"b__n_neighbors": [1, 5, 15]}
    inner = (StratifiedGroupKFold if grouped else StratifiedKFold)(5, shuffle=True, random_state=4)
    model = Pipeline([("scale", StandardScaler()), *steps])
    search = GridSearchCV(model, grid, scoring=scoring, cv=inner, refit=first_best)
    (outcome,), (splits,) = results.outcomes, results.splits.values()
    for split, fit in zip(splits, outcome.fits, strict=True):
        patients = {"groups": groups[split.train]} if grouped else {}
        search.fit(dataset.features[split.train], dataset.truth[split.train], **patients)
        test = dataset.features[split.test]
        scores = search.decision_function(test) if settings is SVM else search.predict_proba(test)[:, 1]
        assert list(fit.chosen.values()) == list(search.best_params_.values())
        assert fit.scores == pytest.approx(scores, abs=1e-6)
        assert fit.predicted.tolist() == (search.predict(test) == 1).tolist()


@pytest.mark.parametrize("values", [[3, 1, 5], [5, 3, 1]])
def test_ties_go_to_the_first_candidate_listed(run_here, values):
    settings = KNN | {"params": {"knn.neighbours": values}}
    (outcome,) = run_here(made_up(signal=9), tune=True, folds=2, **settings).outcomes
    assert [fit.chosen for fit in outcome.fits] == [{"knn.neighbours": values[0]}] * 2


def test_only_winners_are_fitted_and_no_other_choice_repeats_an_inner_fit(manager, run_here):
    dataset, request = made_up(seed=7, signal=0.5), {"tune": True, "folds": 3, **SVM}
    plan = plan_of(dataset, **request)
    assert manager.estimate(plan) > 0
    job = manager.submit(plan)
    results = manager.results(job)
    assert (job.fitted_classifiers, job.units_left, plan.n_fits) == (3 * (4 * 5 + 2), 0, 3 * (4 * 5 + 2))
    assert (manager.estimate(plan), job.found_stored) == (0, 0)
    assert all_scores(results) == all_scores(run_here(dataset, **request))
    untuned = run_here(dataset, reducers="pca", classifiers="svm-rbf", folds=3)
    beside = replace(results, outcomes=[replace(results.outcomes[0], fits=results.outcomes[0].untuned)])
    assert all_scores(beside) == all_scores(untuned)

    for more in ({"threshold": "sensitivity:0.9"}, {"calibrate": True, "threshold": 0.3}):
        again = manager.submit(plan_of(dataset, **request, **more))
        assert (again.wait(0), again.wanted, again.results().pending) == (True, set(), 0)
    other = plan_of(dataset, **request, metric="auc")
    again = manager.submit(other)
    assert not manager.results(again).pending
    assert other.key != plan.key
    assert again.wanted <= {unit.key for search in other.later for unit in search.outer}


def test_on_grouped_noise_tuned_methods_stay_at_chance(run_here):
    """A patient's three cases are nearly the same, so any leak would let one neighbour find her outcome."""
    random = np.random.default_rng(0)
    patients = np.arange(200).repeat(3)
    features = random.normal(size=(200, 8))[patients] + 0.01 * random.normal(size=(600, 8))
    dataset = table(features, patients % 2, groups=patients)
    lists = {"knn.neighbours": [1, 9, 45], "svm-rbf.gamma": [10, 0.01]}
    request = {
        "tune": True,
        "reducers": "none",
        "classifiers": ["knn", "svm-rbf"],
        "params": lists,
        "folds": 2,
    }
    assert (
        finished_rows(leaderboard(run_here(dataset, **request)))["auc"].between(0.4, 0.6).tolist()
        == [True] * 2
    )
    assert finished_rows(leaderboard(run_here(dataset, groups=False, **request)))["auc"].min() > 0.8


@pytest.mark.parametrize(
    "splits", [{}, {"bootstrap": True, "repeats": 2}, {"bootstrap": True, "repeats": 2, "groups": False}]
)
def test_inner_folds_keep_patients_and_resampled_copies_apart(splits):
    dataset = made_up(120, groups=np.arange(120) % 40)
    experiment = Experiment(dataset, Settings.of(calibrate=True, **splits))
    who = dataset.patients if splits.get("groups", True) else np.arange(120)
    ((outer,), (inner,)) = experiment.splits.values(), experiment.inner_splits.values()
    for split, folds in zip(outer, inner, strict=True):
        assert len(folds) == 5
        assert sorted(np.concatenate([fold.test for fold in folds])) == sorted(split.train)
        for fold in folds:
            assert sorted([*fold.train, *fold.test]) == sorted(split.train)
            assert not set(who[fold.train]) & set(who[fold.test])


def test_the_test_cases_play_no_part_in_any_choice(run_here):
    dataset, request = made_up(signal=0.6), {"test_size": 0.3, "calibrate": True, "threshold": "balanced"}
    first = run_here(dataset, tune=True, **request, **SVM)
    ((split,),), features = first.splits.values(), dataset.features.copy()
    features[split.test] *= -3
    second = run_here(replace(dataset, features=features), tune=True, **request, **SVM)
    (one,), (other,) = first.outcomes[0].fits, second.outcomes[0].fits
    assert (one.chosen, one.calibration, one.threshold) == (other.chosen, other.calibration, other.threshold)
    assert one.scores.tolist() != other.scores.tolist()


def test_a_given_test_parts_outcomes_do_not_pick_the_metric_that_tunes(run_here):
    part = np.where(np.arange(200) < 60, "train", "test")
    balanced = made_up(200, signal=0.5, attributes={"part": part})
    rare = replace(balanced, truth=balanced.truth * (np.arange(200) < 70))
    first, second = (run_here(each, tune=True, split_by="part", **KNN) for each in (balanced, rare))
    assert (ranked_by(first), ranked_by(second), usual_metric(second)) == ("accuracy",) * 3
    assert all_scores(first) == all_scores(second)


def test_a_tuned_row_does_not_widen_the_intervals_of_the_others(table_here):
    request = {"reducers": "none", "folds": 2}
    alone = table_here(made_up(), classifiers="lda", params={"lda.shrinkage": 0.5}, **request)
    params = KNN["params"] | {"lda.shrinkage": 0.5}
    beside = table_here(made_up(), classifiers=["lda", "knn"], params=params, tune=True, **request)
    for end in ("auc_low", "accuracy_high"):
        assert beside.loc[[0, BASELINE], end].tolist() == alone.loc[[0, BASELINE], end].tolist()


def test_a_small_class_gets_fewer_inner_folds_or_a_reason():
    def inner_folds(diseased):
        dataset = table(made_up().features, np.arange(80) < diseased)
        (inner,) = Experiment(dataset, Settings.of(tune=True, folds=2)).inner_splits.values()
        return [len(folds) for folds in inner]

    assert inner_folds(6) == [3, 3]
    with pytest.raises(InputError, match="too few patients of one class"):
        inner_folds(3)


def space_of(dataset, reducer, classifier, **settings):
    (row,) = plan_of(dataset, tune=True, reducers=reducer, classifiers=classifier, folds=2, **settings).rows
    return row, dict(row.space)


def test_a_list_replaces_its_methods_space_and_a_single_value_stays_fixed():
    usual, dataset = catalogue.classifier("svm-rbf").space, made_up(columns=6)
    _, space = space_of(dataset, "pca", "svm-rbf")
    assert space == {"features": (5, 2, 6), "svm-rbf.C": usual["C"], "svm-rbf.gamma": usual["gamma"]}
    row, space = space_of(dataset, "pca", "svm-rbf", features=3, params={"svm-rbf.C": 7})
    assert (row.n_features, row.params["svm-rbf.C"], space) == (3, 7, {"svm-rbf.gamma": usual["gamma"]})
    _, space = space_of(dataset, "pca", "svm-rbf", features=[3, 1], params={"svm-rbf.C": [7, 2]})
    assert space == {"features": (3, 1), "svm-rbf.C": (7, 2)}
    assert "features" not in space_of(dataset, "pca", "lda", params={"pca.variance": 0.9})[1]
    row, space = space_of(phantoms(15).dataset(), "pca", "logistic", features=3)
    assert (row.n_features, list(space)) == (3, ["logistic.C"])


def test_values_that_the_inner_folds_are_too_small_for(run_here):
    assert max(space_of(made_up(), "none", "knn")[1]["knn.neighbours"]) <= 32
    settings = KNN | {"params": {"knn.neighbours": [1, 35]}}
    (outcome,) = run_here(made_up(), tune=True, folds=2, **settings).outcomes
    assert (outcome.status, "only 32 training cases" in outcome.note) == ("skipped", True)


def test_a_network_tunes_only_over_the_users_lists():
    def plan(**settings):
        request = Settings.of(tune=True, classifiers="cnn", folds=2, **settings)
        return Plan(
            Experiment(phantoms(15).dataset(), request), hardware=lambda _: Hardware("cpu", "float32", 1)
        )

    assert plan().n_fits == 2
    assert [row.space for row in plan(params={"cnn.epochs": [1, 2]}).rows] == [(("cnn.epochs", (1, 2)),)]


def test_the_fit_limit_counts_inner_fits_and_admits_the_first_screen():
    experiment = Experiment(made_up(), Settings.of(tune=True, folds=3, **SVM))
    assert Plan(experiment, max_fits=66).n_fits == 66
    with pytest.raises(InputError, match="limit of 65 fits"):
        Plan(experiment, max_fits=65)
    assert spaces(Experiment(wdbc(), Settings.of(tune=True)), VISITOR_FITS)


def test_a_failed_inner_fit_ends_its_row_with_the_reason(manager):
    dataset = made_up(seed=11)
    dataset.features[0] *= 1e200
    plan = plan_of(dataset, tune=True, scale=False, folds=2, reducers="none", classifiers="naive-bayes")
    job = manager.submit(plan)
    (outcome,) = manager.results(job).outcomes
    assert (outcome.status, job.units_left) == ("failed", 0)
    assert "That was in tuning, at naive-bayes.smoothing=" in outcome.note


def test_an_inner_fit_is_news_only_when_it_ends_a_search(manager):
    job = manager.submit(plan_of(made_up(seed=13), tune=True, folds=2, **KNN))
    manager.results(job)
    assert job.news in (4, 5, 6)  # two searches, two untuned fits, and the winners that are not those


def test_a_cancelled_run_resumes_where_it_stopped(manager):
    plan = plan_of(made_up(seed=12), tune=True, repeats=2, **SVM)
    job = manager.submit(plan)
    wait_until(lambda: job.units_left < plan.n_fits)
    manager.cancel(job)
    again = manager.submit(plan)
    assert [outcome.status for outcome in manager.results(again).outcomes] == ["ok"]
    assert again.found_stored >= job.fitted_classifiers > 0


@pytest.fixture
def tuned(run_here):
    """Few neighbours do badly on such noisy features, so the largest count wins."""
    settings = KNN | {"params": {"knn.neighbours": [1, 2, 25]}, "metric": "auc"}
    return run_here(made_up(200, signal=0.6), tune=True, folds=2, threshold="balanced", **settings)


def test_the_tables_say_what_was_chosen_and_gained(tuned, table_here):
    row, splits, (beside,) = leaderboard(tuned).loc[0], split_table(tuned), tuning_table(tuned).itertuples()
    assert (row["chosen"], splits["chosen"].tolist()) == ("knn.neighbours=25", ["knn.neighbours=25"] * 2)
    assert splits["threshold"].tolist() == [fit.threshold for fit in tuned.outcomes[0].fits]
    assert row["threshold"] in splits["threshold"].tolist()
    assert "knn.neighbours was mostly at the upper edge" in row["note"]
    assert np.isnan(row["train_accuracy"])
    untuned = table_here(made_up(200, signal=0.6), folds=2, reducers="none", classifiers="knn").loc[0]
    assert (beside.tuned, beside.untuned) == pytest.approx((row["auc"], untuned["auc"]))
    assert beside.gain_low < beside.gain == pytest.approx(row["auc"] - untuned["auc"])
    assert beside.on_edge == "neighbours at the upper end in 2 of 2"


def test_a_list_of_two_numbers_has_no_edges(run_here):
    settings = KNN | {"params": {"knn.neighbours": [2, 25]}}
    fits = run_here(made_up(200, signal=0.6), tune=True, folds=2, **settings).outcomes[0].fits
    assert [(list(fit.chosen), fit.edges) for fit in fits] == [(["knn.neighbours"], {})] * 2


def test_a_saved_comparison_and_its_report_keep_every_choice(tuned):
    opened = saved.read(io.BytesIO(saved.to_bytes(tuned)))
    for view in (leaderboard, split_table, tuning_table):
        pd.testing.assert_frame_equal(view(opened), view(tuned))
    assert "--metric auc --tune --threshold balanced" in opened.origin["command"]
    text = " ".join(paragraphs(opened, "auc", opened.origin))
    for words in ("best mean AUC over the inner folds", "kNN (neighbours = 1, 2 or 25)", "Youden"):
        assert words in text
    assert "no nested tuning" not in text
    assert "neighbours at the upper end" in to_html(opened, "auc")


def test_the_terminal_shows_tuned_beside_untuned(capsys, tmp_path, table_here):
    words = "run wdbc --reducers none --classifiers lda --folds 2 --tune --metric auc --threshold balanced"
    words += " --set lda.shrinkage=0.999,0.99,0.5"
    assert main([*words.split(), "--splits", str(tmp_path / "s.csv")]) == 0
    said = " ".join(capsys.readouterr().out.split())
    untuned = table_here(wdbc(), reducers="none", classifiers="lda", folds=2).loc[0, "auc"]
    splits = pd.read_csv(tmp_path / "s.csv")
    assert f"LDA {untuned:.3f} {splits['auc'].mean():.3f}" in said
    assert "chose shrinkage 0.5. On an edge: shrinkage at the lower end in 2 of 2" in said
    assert splits["chosen"].tolist() == ["lda.shrinkage=0.5"] * 2
