import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from mammobench.core.analysis.inspect.learned import Refit, kept_table, loss_table
from mammobench.core.analysis.inspect.subject import Subject
from mammobench.core.data.rois.phantoms import phantoms
from mammobench.core.data.wisconsin import wdbc
from mammobench.core.engine.batching import make_tasks
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.fitting import run_task
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.settings import Settings
from mammobench.core.engine.store import open_store
from mammobench.core.engine.tasks import Look
from mammobench.core.plots import learned as plots


@pytest.fixture
def refit(run_here, tmp_path):
    def refit(dataset, reducer, classifier="logistic", **settings):
        settings |= {"reducers": reducer, "classifiers": classifier, "folds": 2}
        results, store = run_here(dataset, **settings), open_store(tmp_path / "store")
        plan = Plan(Experiment(dataset, Settings.of(**settings))).closer_look(
            [results.outcomes[0].combination]
        )
        for task in make_tasks(plan.units.values(), lambda key: False):
            assert not run_task(task, store)
        (fit,) = plan.results(store, {}).outcomes[0].fits
        assert np.array_equal(fit.scores, results.outcomes[0].fits[0].scores)
        assert sum(array.nbytes for array in fit.diagnostics.values()) < 300_000
        return Refit(Subject(results, results.outcomes[0], "it"), dataset, fit)

    return refit


def test_pca_and_its_boundary_match_scikit_learn(refit):
    found = refit(wdbc(), "pca", features=2)
    train, truth = scale(wdbc().features[found.split.train]), wdbc().truth[found.split.train]
    pca = PCA(2, svd_solver="full").fit(train)
    assert found.scree().query("kept")["variance"].to_numpy() == pytest.approx(pca.explained_variance_ratio_)
    assert found.loadings()["Component 2"].to_numpy() == pytest.approx(pca.components_[1])
    model = LogisticRegression().fit(pca.transform(train), truth)
    weights = found.weights("weights").set_index("feature")["weights"]
    assert weights[["Component 1", "Component 2"]].to_numpy() == pytest.approx(
        model.coef_[0] * pca.transform(train).std(axis=0)
    )
    x, y = found.arrays["grid_axes"]
    assert found.arrays["grid_scores"][70, 30] == pytest.approx(model.predict_proba([[x[30], y[70]]])[0, 1])
    wrong = found.cases("plane", 0.5).query("role == 'wrong'")["case"].astype(int)
    assert set(wrong) == set(found.split.test[found.fit.predicted != wdbc().truth[found.split.test]])


@pytest.mark.parametrize("reducer", ["kmeans", "kmeans-label", "kmeans-append"])
def test_centroids_are_projected_with_the_cases(refit, reducer):
    found = refit(wdbc(), reducer, features=2)
    train = scale(wdbc().features[found.split.train])
    centres = KMeans(2, n_init=10, random_state=0).fit(train).cluster_centers_
    drawn = found.cases("points", 0.5).query("role == 'centroid'")
    assert drawn[["x", "y", "z"]].to_numpy() == pytest.approx(PCA(3).fit(train).transform(centres), abs=1e-4)
    assert len(found.input_names) == found.fit.n_inputs


def test_kept_features_and_importances_have_their_own_names(refit):
    found = refit(wdbc(), "rfe", "random-forest", features=1, params={"random-forest.trees": 3})
    kept = kept_table(found.subject)
    assert kept["kept"].sum() == 2
    name = wdbc().feature_names[found.arrays["kept"][0]]
    assert name in set(kept["feature"])
    assert found.weights("importances")[["feature", "importances"]].to_numpy().tolist() == [[name, 1]]
    assert plots.projection(found.cases("points", 0.5), wdbc(), found.projection_axes).to_json()


@pytest.mark.parametrize(("reducer", "count"), [("pca", 3), ("nmf", 3), ("stda", 9), ("kmeans", 3)])
def test_rois_have_basis_images(refit, reducer, count):
    found = refit(phantoms(10).dataset(), reducer, features=3)
    assert found.arrays["basis"].shape == (count, 128, 128)
    assert len(found.part_names) == count
    assert plots.coloured(found.arrays["basis"]).ndim == (4 if reducer in ("pca", "stda") else 3)


def test_the_autoencoder_has_losses_and_reconstructions(refit):
    found = refit(wdbc(), "none", "ssae", params={"ssae.epochs": 2, "ssae.pretrain_epochs": 1})
    assert loss_table(found.subject).groupby("stage", sort=False).size().tolist() == [2, 2, 4]
    table = found.rebuilt()
    assert table["given"].corr(table["rebuilt"]) > 0.5


def scored_again(trained):
    stage = trained.unit.stage
    return {"again": trained.scores(stage.dataset.features[stage.split.test])}


@pytest.mark.parametrize(
    ("data", "reducers"),
    [
        (wdbc, ["none", "pca", "nmf", "kmeans", "rfe", "correlation"]),
        (lambda: phantoms(5).dataset(), ["none", "texture"]),
    ],
)
def test_a_look_can_score_any_cases_as_the_fit_did(data, reducers, tmp_path):
    plan = Plan(Experiment(data(), Settings.of(reducers=reducers, classifiers="naive-bayes", folds=2)))
    plan, store = plan.closer_look(plan.rows, Look(f"{__name__}.scored_again", 1)), open_store(tmp_path)
    for task in make_tasks(plan.units.values(), lambda key: False):
        assert not run_task(task, store)
    fits = [outcome.fits[0] for outcome in plan.results(store, {}).finished()]
    assert len(fits) == len(reducers)
    for fit in fits:
        assert fit.diagnostics["again"] == pytest.approx(fit.scores, abs=1e-6)
