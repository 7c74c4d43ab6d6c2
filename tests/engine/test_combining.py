"""Verdicts by unit, the ensemble, and methods fused with clinical columns."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import mammobench
from mammobench.core.analysis.compare.added import added_headline, added_table
from mammobench.core.analysis.compare.exports import score_table
from mammobench.core.analysis.compare.leaderboard import finished_rows, leaderboard
from mammobench.core.analysis.compare.narrow import judged_again, narrowed
from mammobench.core.analysis.compare.subgroups import grouping
from mammobench.core.analysis.compare.verdict import verdict
from mammobench.core.data.second_file import _join, with_second
from mammobench.core.data.units import with_unit
from mammobench.core.engine import saved
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.fusing import Columns, evidence_of
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.settings import Settings
from mammobench.core.errors import InputError
from mammobench.core.report.document import to_html
from mammobench.core.storage import SHIPPED_COMPARISONS
from tests.engine.examples import all_scores, table

PLAIN = {"reducers": "none", "classifiers": ["lda", "naive-bayes"]}


def clinic(patients=100, seed=0, shuffled=False):
    """Two breasts a patient and two views a breast. A few breasts have one benign and one malignant case."""
    random, n = np.random.default_rng(seed), 4 * patients
    breast = np.arange(n) // 2
    truth = (random.random(n // 2) < 0.4)[breast] & (random.random(n) < 0.9)
    grade = np.clip(np.rint(3 + 1.2 * truth + 0.7 * random.normal(size=n // 2)[breast]), 1, 5)
    attributes = {
        "breast": np.array([f"secret-{each}" for each in breast], object),
        "side": np.array(["left", "right"], object)[breast % 2],
        "view": np.array(["cc", "mlo"], object)[np.arange(n) % 2],
        "site": np.arange(n) // 200.0,
        "birads": np.where(truth & (random.random(n) < 0.3), 0, grade),  # as a number, 0 would mislead
        "noise": random.normal(size=n),
    }
    features = random.normal(size=(n, 3)) + 0.8 * truth[:, None]
    truth = random.permutation(truth) if shuffled else truth
    return table(features, truth, groups=np.arange(n) // 4, attributes=attributes)


def reopened(results):
    return saved.read(io.BytesIO(saved.to_bytes(results)))


def rows_of(results):
    return finished_rows(leaderboard(results, "auc")).set_index(["classifier", "added"])


def test_a_unit_gets_its_mean_score_and_any_disease_with_no_new_fit(run_here):
    data = clinic()
    by_case, by_breast = run_here(data, **PLAIN), run_here(data, **PLAIN, unit="breast")
    cases = score_table(by_case).query("classifier == 'lda'")
    breasts = cases.groupby(["split", cases["case"] // 2]).agg({"score": "mean", "truth": "max"})
    row, flagged = rows_of(by_breast).loc["lda", ""], breasts["score"] > 0.5
    aucs = [roc_auc_score(each["truth"], each["score"]) for _, each in breasts.groupby("split")]
    assert row["auc"] == pytest.approx(np.mean(aucs))
    counts = pd.crosstab(breasts["truth"], flagged).to_numpy().ravel().tolist()
    assert row[["tn", "fp", "fn", "tp"]].tolist() == counts
    assert set(score_table(by_breast)["unit"]) == set(data.attributes["breast"])
    said = verdict(leaderboard(by_breast), by_breast, *by_breast.splits, "accuracy")
    assert f"of {breasts['truth'].sum()} breasts labelled" in said.lead
    keys = {
        Plan(Experiment(data, Settings.of(**PLAIN, unit=unit))).key for unit in (None, "breast", "patient")
    }
    assert len(keys) == 1


def test_sides_count_within_a_patient_and_a_site_is_no_unit():
    data = clinic()
    assert np.array_equal(with_unit(data, "side").representatives, with_unit(data, "breast").representatives)
    assert grouping(with_unit(data, "breast"), "view").labels[-1] == "(mixed)"
    with pytest.raises(InputError, match="one value to different patients"):
        with_unit(data, "site")


def test_no_unit_lies_on_both_sides_of_a_split(run_here):
    with pytest.raises(InputError, match="A breast has cases on both sides"):
        run_here(clinic(), **PLAIN, unit="breast", groups=False)
    with pytest.raises(InputError, match="both sides"):
        judged_again(reopened(run_here(clinic(), **PLAIN, groups=False)), unit="breast")
    unknown = Experiment(replace(clinic(), groups=None), Settings.of(**PLAIN, unit="breast", calibrate=True))
    (outer,), (inner,) = unknown.splits.values(), unknown.inner_splits.values()
    assert not any({*each.train // 2} & {*each.test // 2} for each in (*outer, *inner[0]))


def two_files(tmp_path, first=lambda frame: frame):
    """The second file spells its shapes in capitals."""

    def frame(seed):
        data = clinic(25, seed)
        columns = {
            "shape": np.where(data.features[:, 0] + data.truth > 1, "spiky", "round"),
            "age": data.attributes["noise"] + 2 * data.truth,
        }
        return pd.DataFrame(data.features, columns=list("abc")).assign(**columns, sick=data.truth)

    later = frame(1).assign(shape=lambda each: each["shape"].str.upper())
    later.to_csv(tmp_path / "later.csv", index=False)
    own = first(frame(0))
    data = mammobench.load(own, target="sick", positive="1", group="none", drop=list({"age"} & {*own}))
    return with_second(data, tmp_path / "later.csv"), later


def test_beside_a_second_file_the_training_cases_have_their_units_too():
    both = _join(*(replace(clinic(25, seed), groups=None) for seed in (0, 1)))
    experiment = Experiment(both, Settings.of(**PLAIN, unit="breast", threshold="sensitivity:0.9"))
    ((folds,),) = experiment.inner_splits.values()
    assert (len(set(experiment.dataset.representatives)), len(folds)) == (100, 5)
    assert not any(np.isin(fold.test // 2, fold.train // 2).any() for fold in folds)


def test_beside_a_second_file_the_added_columns_are_learned_from_the_first(tmp_path, run_here):
    both, later = two_files(tmp_path)
    for name, cells in {"age": later["age"], "shape": later["shape"] == "SPIKY"}.items():
        auc = rows_of(run_here(both, **PLAIN, add=name))["auc"]["columns", name]
        assert auc == pytest.approx(roc_auc_score(later["sick"], cells))
        assert auc > 0.6
    with pytest.raises(InputError, match="'age' is empty or missing"):
        Experiment(two_files(tmp_path, lambda frame: frame.drop(columns="age"))[0], Settings.of(add="age"))


def test_an_added_birads_of_six_is_pointed_out(run_here):
    data = clinic()
    assert not rows_of(run_here(data, **PLAIN, add="birads"))["note"]["columns", "birads"]
    data.attributes["birads"][:3] = 6
    note = rows_of(run_here(data, **PLAIN, add="birads"))["note"]["columns", "birads"]
    assert "already proven, and was given to 3 cases" in note


def test_a_chosen_threshold_follows_the_unit_in_a_saved_comparison_too(run_here):
    asked = PLAIN | {"threshold": "sensitivity:0.9", "ensemble": True, "add": "birads"}
    by_case, by_breast = run_here(clinic(), **asked), run_here(clinic(), **asked, unit="breast")
    for outcome in by_breast.outcomes:
        train, fit = next(iter(by_breast.splits.values()))[0].train, outcome.fits[0]
        known = pd.DataFrame({"score": fit.inner, "truth": by_breast.cohort.truth[train]}).groupby(train // 2)
        sick = known["score"].mean()[known["truth"].max() == 1]
        assert (sick > fit.threshold).mean() >= 0.9 > (sick > sick[sick > fit.threshold].min()).mean()
    switched = judged_again(reopened(by_case), unit="breast")
    pd.testing.assert_frame_equal(leaderboard(switched), leaderboard(by_breast))
    pd.testing.assert_frame_equal(leaderboard(judged_again(switched, unit=None)), leaderboard(by_case))
    assert "--unit breast" in switched.origin["command"]


def test_the_ensemble_is_the_mean_with_margins_calibrated_on_inner_scores(run_here):
    data, asked = clinic(), {"reducers": "none", "classifiers": ["lda", "svm-rbf"]}
    results = run_here(data, **asked, ensemble=True)
    lda, _, ensemble = all_scores(results)
    _, calibrated = all_scores(run_here(data, **asked, calibrate=True))
    assert ensemble == pytest.approx(np.mean([lda, calibrated], axis=0))
    assert leaderboard(results).query("classifier == 'ensemble'")["tied_with_best"].notna().all()
    lacking = judged_again(reopened(run_here(data, **asked)), ensemble=True).outcomes[-1]
    assert lacking.status == "skipped"
    assert "which this file lacks" in lacking.note


def test_a_saved_comparison_gains_an_ensemble_of_the_methods_on_show(run_here):
    asked = {"reducers": "none", "classifiers": ["lda", "naive-bayes", "knn"]}
    plain = reopened(run_here(clinic(), **asked))
    whole = judged_again(plain, ensemble=True)
    assert all_scores(whole)[-1] == pytest.approx(np.mean(all_scores(plain), axis=0))
    two = np.mean(all_scores(plain)[:2], axis=0)
    assert all_scores(narrowed(whole, *whole.splits, {"none", "lda", "naive-bayes"}))[-1] == pytest.approx(
        two
    )
    assert all_scores(judged_again(plain, members=["lda", "none+naive-bayes"]))[-1] == pytest.approx(two)
    with pytest.raises(InputError, match="member"):
        judged_again(plain, members=["pca+lda"])


def test_the_fusing_model_is_scikit_learns_with_birads_as_categories():
    data, train, test = clinic(), np.arange(300), np.arange(300, 400)
    score = data.features[:, 0]
    found = Columns.of(data, ["birads", "noise"]).risks(train, data.truth, test, (score[train], score[test]))
    numbers = np.column_stack([data.attributes["noise"], score])
    numbers = (numbers - numbers[train].mean(axis=0)) / numbers[train].std(axis=0)
    inputs = np.column_stack([pd.get_dummies(data.attributes["birads"]), numbers])
    model = LogisticRegression(tol=1e-10, max_iter=1000).fit(inputs[train], data.truth[train])
    assert found == pytest.approx(model.predict_proba(inputs[test])[:, 1], abs=1e-5)


def test_evidence_keeps_the_order_of_the_surest_scores():
    risks = np.array([0, *expit([-200, -50, -1, 0, 30]), 1])
    assert all(
        (np.diff(each) > 0).all() and np.isfinite(each).all() for each in evidence_of(risks, risks, True)
    )


def test_fused_rows_stand_beside_the_methods_and_the_columns(run_here):
    results = run_here(clinic(), **PLAIN, ensemble=True, add="birads", unit="breast")
    auc = rows_of(results)["auc"]
    assert set(auc.index) == {("columns", "birads")} | {
        (name, added) for name in ("lda", "naive-bayes", "ensemble") for added in ("", "birads")
    }
    row = added_table(results).set_index("classifier").loc["ensemble"]
    assert row[["alone", "columns", "both"]].tolist() == pytest.approx(
        [auc["ensemble", ""], auc["columns", "birads"], auc["ensemble", "birads"]]
    )
    assert 0 < row["over_columns_low"] < row["both"] - row["columns"] < row["over_columns_high"]
    assert added_headline(results, *results.splits).answer.startswith("The other features add to BI-RADS")
    report = to_html(reopened(results))
    assert all(words in report for words in ("Added value", "every metric counts breasts", "--add birads"))


def test_no_test_outcome_reaches_a_fused_score_or_the_ensemble(run_here):
    data = clinic()
    data = replace(data, attributes={**data.attributes, "part": np.repeat(["train", "test"], [300, 100])})
    flipped = replace(data, truth=np.concatenate([data.truth[:300], 1 - data.truth[300:]]))
    asked = {"reducers": "none", "classifiers": ["lda", "svm-rbf"], "split_by": "part", "unit": "breast"}
    one, other = (
        run_here(each, **asked, ensemble=True, add="birads", threshold="balanced") for each in (data, flipped)
    )
    assert all_scores(one) == all_scores(other)
    assert [each.thresholds for each in one.outcomes] == [each.thresholds for each in other.outcomes]


def test_with_shuffled_labels_every_fused_row_is_at_chance(run_here):
    # One neighbour is perfect on its own training cases, so it would show a fusion on those.
    asked = {"classifiers": ["lda", "knn"], "params": {"knn.neighbours": 1}, "ensemble": True}
    results = run_here(clinic(250, shuffled=True), reducers="none", **asked, add=["birads", "view"])
    fused = leaderboard(results, "auc").query("added != ''")
    assert len(fused) == 4
    assert (abs(fused["auc"] - 0.5) < 0.06).all()
    assert (fused["brier"] < 0.24).all()
    assert not fused["beats_baseline"].any()
    assert "not shown to add" in added_headline(results, *results.splits).answer


def test_a_column_of_noise_changes_the_auc_by_under_a_hundredth(run_here):
    classifiers = ["lda", "naive-bayes", "knn", "svm-rbf"]
    rows = added_table(
        run_here(clinic(250), reducers="none", classifiers=classifiers, ensemble=True, add="noise")
    )
    assert len(rows) == 5
    assert (rows["over_alone"].abs() < 0.01).all()


def test_an_added_feature_is_no_predictor_and_a_saved_file_holds_no_cell(run_here):
    results = run_here(clinic(), **PLAIN, add=["x0", "noise"], unit="breast")
    assert results.cohort.feature_names == ("x1", "x2")
    arrays = np.load(io.BytesIO(saved.to_bytes(results)))
    content = b"".join(arrays[name].tobytes() for name in arrays)
    assert b"secret" not in content
    assert clinic().attributes["noise"][:1].tobytes() not in content
    pd.testing.assert_frame_equal(leaderboard(reopened(results)), leaderboard(results))


def test_the_shipped_masses_hold_the_headline_by_breast():
    file = SHIPPED_COMPARISONS / "cbis-masses.mammobench"
    results = mammobench.open_saved(file).by_unit("breast")
    rows = results.leaderboard("auc").query("status == 'ok'").set_index(["reducer", "classifier", "added"])
    assert rows.loc[("none", "ensemble", ""), ["tp", "fp", "tn", "fn"]].sum() == 932
    assert rows["auc"]["none", "ensemble", ""] >= 0.87
    assert rows["auc"]["none", "ensemble", "birads"] >= 0.905
    assert (results.added_value()["over_columns_low"] > 0).all()
    pair = results.with_ensemble(["dinov2+logistic", "texture+logistic"]).leaderboard("auc")
    (auc,) = pair.query("classifier == 'ensemble'")["auc"]  # the fused one went with its members
    assert auc >= 0.855
    two = results.with_ensemble(["dinov2-base+logistic", "texture+logistic"]).leaderboard("auc")
    assert two.query("classifier == 'ensemble'")["auc"].round(3).tolist() == [0.922, 0.869]
    assert file.stat().st_size < 2e6
