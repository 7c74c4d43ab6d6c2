"""The engine shares work, yet must predict exactly as a plain pipeline does."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF, PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC
from xgboost import XGBClassifier

from mammobench.core.analysis.compare.exports import score_table
from mammobench.core.data.rois.phantoms import phantoms
from mammobench.core.data.wisconsin import wbc, wdbc
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.fitting import reduce
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.settings import Settings
from mammobench.core.engine.store import open_store
from mammobench.core.engine.tasks import key_of
from mammobench.core.methods import catalogue
from mammobench.core.methods.estimators.table_reducers import ClusterLabel, CorrelationFilter
from tests.engine.examples import all_scores, made_up, table

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

KMEANS = KMeans(4, n_init=10, random_state=0)
REDUCERS = {
    "none": [StandardScaler()],
    "pca": [StandardScaler(), PCA(4, svd_solver="full")],
    "nmf": [MinMaxScaler(clip=True), NMF(4, random_state=0), StandardScaler()],
    "kmeans": [StandardScaler(), KMEANS],
    "kmeans-label": [StandardScaler(), ClusterLabel(KMEANS)],
    "kmeans-append": [StandardScaler(), make_union("passthrough", KMEANS)],
    "rfe": [StandardScaler(), RFE(LogisticRegression(), n_features_to_select=4)],
    "correlation": [StandardScaler(), CorrelationFilter(0.9)],
}
CLASSIFIERS = {
    "logistic": LogisticRegression(),
    "naive-bayes": GaussianNB(),
    "lda": LinearDiscriminantAnalysis(),
    "knn": KNeighborsClassifier(),
    "linear-svc": LinearSVC(random_state=0),
    "svm-linear": SVC(kernel="linear"),
    "svm-rbf": SVC(),
    "random-forest": RandomForestClassifier(20, random_state=0),
    "xgboost": XGBClassifier(n_jobs=1),
}


def predictions(outcome):
    return np.concatenate([fit.predicted for fit in outcome.fits])


def test_every_table_method_is_checked_here():
    assert tuple(REDUCERS) == catalogue.DEFAULT_REDUCERS["table"]
    assert tuple(CLASSIFIERS) == catalogue.DEFAULT_CLASSIFIERS["table"]


@pytest.mark.parametrize("reducer", REDUCERS)
def test_predictions_equal_the_plain_pipelines(run_here, reducer):
    X, y = wdbc().features, wdbc().truth
    results = run_here(wdbc(), reducers=reducer, features=4, params={"random-forest.trees": 20})
    expected = {name: [] for name in CLASSIFIERS}
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        steps = clone(make_pipeline(*REDUCERS[reducer]))
        seen, unseen = steps.fit_transform(X[train], y[train]), steps.transform(X[test])
        for name, classifier in CLASSIFIERS.items():
            expected[name].extend(clone(classifier).fit(seen, y[train]).predict(unseen))
    assert {
        each.combination.classifier.name: predictions(each).tolist() for each in results.outcomes
    } == expected


def test_the_known_figures_on_wdbc(table_here):
    rows = table_here(wdbc(), reducers="none", classifiers=["logistic", "lda", "svm-rbf"]).set_index(
        "classifier"
    )
    assert rows[["accuracy", "sensitivity"]].round(4).T.to_dict("list") == {
        "logistic": [0.9789, 0.9575],
        "svm-rbf": [0.9772, 0.9623],
        "lda": [0.9543, 0.8868],
        "majority": [0.6274, 0],
    }


def test_gaps_are_imputed_inside_grouped_folds(run_here):
    data = wbc()
    scores = score_table(run_here(data, reducers="none", classifiers="logistic")).sort_values("case")
    plain = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), LogisticRegression())
    folds = StratifiedGroupKFold(5, shuffle=True, random_state=0)
    expected = cross_val_predict(
        plain, data.features, data.truth, groups=data.groups, cv=folds, method="predict_proba"
    )
    assert scores["score"].to_numpy() == pytest.approx(expected[:, 1], abs=1e-12)


def test_dropping_gaps_keeps_the_row_numbers(run_here):
    scores = score_table(run_here(wbc(), reducers="none", classifiers="lda", missing="drop"))
    assert sorted(scores["case"]) == np.flatnonzero(~np.isnan(wbc().features).any(axis=1)).tolist()
    assert len(scores) == 683


def test_rfe_can_rank_with_the_classifier_itself(run_here):
    data, classifiers = made_up(columns=8, signal=0.4), ["linear-svc", "naive-bayes"]
    svc, bayes = run_here(
        data, reducers="rfe", classifiers=classifiers, params={"rfe.ranker": "classifier"}
    ).outcomes
    train = next(StratifiedKFold(5, shuffle=True, random_state=0).split(data.features, data.truth))[0]
    plain = RFE(LinearSVC(), n_features_to_select=5)
    plain.fit(StandardScaler().fit_transform(data.features[train]), data.truth[train])
    assert svc.fits[0].diagnostics["kept"].tolist() == plain.get_support(indices=True).tolist()
    assert (bayes.status, bayes.note[:32]) == ("skipped", "Naive Bayes cannot rank features")


def test_pca_by_share_of_variance(run_here):
    results = run_here(wdbc(), reducers="pca", classifiers="lda", params={"pca.variance": 0.9})
    train = next(iter(results.splits.values()))[0].train
    plain = PCA(0.9).fit(StandardScaler().fit_transform(wdbc().features[train]))
    assert results.outcomes[0].fits[0].n_inputs == plain.n_components_ == 7


def test_rfe_on_pure_noise_stays_at_chance(table_here):
    noise = made_up(rows=120, columns=250, signal=0)
    row = table_here(noise, reducers="rfe", classifiers="logistic", features=10, folds=3).iloc[0]
    assert row["train_accuracy"] > 0.85  # it does find columns that fit the training part
    assert 0.38 < row["accuracy"] < 0.62


@pytest.mark.parametrize("reducer", REDUCERS)
def test_no_test_case_shapes_the_model(run_here, reducer):
    data = made_up()
    settings = {"reducers": reducer, "classifiers": "logistic", "test_size": 0.3, "features": 3}
    before = run_here(data, **settings)
    (split,) = next(iter(before.splits.values()))
    features = data.features.copy()
    features[split.test[1:]] *= 100
    after = run_here(replace(data, features=features), **settings)
    assert all_scores(after)[0][0] == pytest.approx(
        all_scores(before)[0][0], abs=1e-3 if reducer == "nmf" else 1e-12
    )
    assert all_scores(after)[0][1:] != all_scores(before)[0][1:]


@pytest.mark.parametrize("scale", [True, False])
def test_nmf_takes_negative_features(table_here, scale):
    assert (
        table_here(made_up(signal=2), reducers="nmf", classifiers="lda", scale=scale)["accuracy"].iloc[0]
        > 0.9
    )


def test_one_cluster_finds_no_cancer_with_any_classifier(table_here):
    rows = table_here(wbc(), reducers="kmeans-label", features=1)
    assert (rows[["sensitivity", "specificity", "auc"]] == [0, 1, 0.5]).all(axis=None)
    assert rows["ppv"].isna().all()
    assert rows["note"].str.contains("PPV is empty: no case was called positive").all()


def test_one_failure_leaves_the_others_standing(table_here, monkeypatch):
    monkeypatch.setattr(GaussianNB, "fit", lambda *_: 1 / 0)
    methods = {"reducers": "none", "classifiers": ["naive-bayes", "knn", "lda", "cnn"]}
    rows = table_here(made_up(), **methods, params={"knn.neighbours": 200}).set_index("classifier")
    assert rows.drop("majority")[["status", "note"]].T.to_dict("list") == {
        "lda": ["ok", ""],
        "naive-bayes": ["failed", "Naive Bayes failed: division by zero"],
        "knn": ["skipped", "kNN needs 200 neighbours, but has only 64 training cases. Use fewer."],
        "cnn": ["skipped", "CNN needs images."],
    }
    assert rows.loc["knn", ["accuracy", "tp"]].isna().all()


def test_categories_are_encoded_not_ranked(table_here):
    codes = np.arange(90.0) % 3
    data = table(codes[:, None], codes == 1, categories={0: ("left", "both", "right")})
    assert table_here(data, reducers="none", classifiers="logistic")["accuracy"].iloc[0] == 1


def test_a_result_does_not_depend_on_what_else_was_asked(run_here):
    methods = {"reducers": ["pca", "rfe", "nmf"], "classifiers": ["logistic", "svm-rbf"]}
    together = run_here(made_up(), "together", features=[2, 3, 5], **methods)
    for outcome in together.outcomes[2::7]:
        each = outcome.combination
        alone = run_here(
            made_up(),
            "alone",
            reducers=each.reducer.name,
            classifiers=each.classifier.name,
            features=each.n_features,
        )
        assert all_scores(alone) == all_scores(replace(together, outcomes=(outcome,)))


@pytest.mark.filterwarnings("ignore:Features .* are constant", "ignore:invalid value")
def test_the_univariate_filter_keeps_what_select_k_best_does(run_here):
    data = made_up(columns=4, signal=0.3)
    data = table(np.column_stack([np.ones(80), data.features, data.features[:, :2]]), data.truth)
    results = run_here(
        data, reducers="univariate", classifiers="logistic", features=range(1, 8), test_size=0.3
    )
    ((split,),) = results.splits.values()
    seen = StandardScaler().fit_transform(data.features[split.train])
    for count, outcome in enumerate(results.outcomes, 1):
        plain = SelectKBest(k=count).fit(seen, data.truth[split.train])
        assert outcome.fits[0].diagnostics["kept"].tolist() == plain.get_support(indices=True).tolist()


def test_the_univariate_filter_stays_at_chance_on_noise(table_here):
    noise = made_up(rows=120, columns=1000, signal=0)
    row = table_here(noise, reducers="univariate", classifiers="elastic-net", features=10).set_index(
        "classifier"
    )
    assert row.loc["elastic-net", "train_accuracy"] > 0.75
    assert 0.38 < row.loc["elastic-net", "accuracy"] < 0.62


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("reducer", ["pca", "nmf", "stda"])
def test_outputs_of_arbitrary_scale_are_standardised_under_new_keys(reducer, scale, tmp_path):
    settings = Settings.of(reducers=reducer, classifiers="lda", features=2, folds=2, scale=scale)
    stage = next(iter(Plan(Experiment(phantoms(6).dataset(), settings)).units.values())).stage
    reduced, expected = reduce(stage, open_store(tmp_path)), scale and reducer != "pca"
    assert np.allclose(reduced.train.std(axis=0), 1, atol=1e-4) == expected
    assert not np.allclose(reduced.test.std(axis=0), 1, atol=1e-4)
    assert (stage.key != key_of(stage.table_key, stage.split.digest, scale, 0, None)) == expected
