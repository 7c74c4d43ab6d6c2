"""The image methods through the engine, on a few phantoms and with small random pretrained weights."""

from dataclasses import replace

import huggingface_hub.constants
import numpy as np
import pytest

from mammobench.core.analysis.compare.leaderboard import leaderboard
from mammobench.core.data.rois.phantoms import phantoms
from mammobench.core.engine import saved
from mammobench.core.methods import catalogue
from mammobench.core.methods.backbones import named_backbones
from mammobench.core.methods.deep.frozen import FrozenFeatures
from mammobench.core.methods.estimators.texture import TextureFeatures
from mammobench.core.report.document import to_html
from tests.methods.deep.conftest import _offline_with_tiny_weights, tiny_hub_cache  # noqa: F401
from tests.methods.deep.test_frozen import MODELS

SMALL = {
    "ssae": {"hidden_1": 8, "hidden_2": 4, "pretrain_epochs": 1, "epochs": 2},
    "knn": {"neighbours": 1},
    "cnn": {"epochs": 2},
    "resnet18-finetuned": {"epochs": 2, "input_size": 32},
    "dinov2-finetuned": {"epochs": 2, "input_size": 42},
    "dinov2": {"input_size": 42},
    "dinov2-base": {"input_size": 42},
}
REDUCERS = [name for name, entry in catalogue.REDUCERS.items() if "images" in entry.inputs]
NETWORKS = [name for name, entry in catalogue.CLASSIFIERS.items() if entry.network]


@pytest.fixture
def run(run_here):
    def run(reducers, classifiers, dataset=None, **more):
        params = {
            f"{method}.{name}": value
            for method in (*reducers, *classifiers)
            for name, value in SMALL.get(method, {}).items()
        }
        settings = {"reducers": reducers, "classifiers": classifiers, "params": params, "folds": [2]}
        return run_here(dataset or phantoms(5).dataset(), **settings, device="cpu", **more)

    return run


def by_method(results):
    return {
        (each.combination.reducer.name, each.combination.classifier.name): each for each in results.outcomes
    }


def test_every_reducer_gives_scores_or_says_that_it_needs_a_table(run):
    results = run(list(catalogue.REDUCERS), ["logistic"], features=[2])
    for (reducer, _), outcome in by_method(results).items():
        if reducer in REDUCERS:
            assert (outcome.status, outcome.note) == ("ok", "")
            scores = np.concatenate([fit.scores for fit in outcome.fits])
            assert (len(scores), np.ptp(scores) > 0) == (12, True)
        else:
            assert (outcome.status, outcome.note.endswith("needs a table.")) == ("skipped", True)
    table = leaderboard(results).query("status == 'ok' and classifier == 'logistic'").set_index("reducer")
    assert table.synthetic.all()
    assert "logistic.C=0.0006" in table.params["dinov2"].split("; ")
    assert "logistic.C=1" in table.params["texture"].split("; ")
    assert by_method(results)["dinov2", "logistic"].fits[0].hardware["device"] == "cpu"


def test_every_network_keeps_its_hardware_and_loss_curve_in_a_saved_file(run, tmp_path):
    (tmp_path / "saved").write_bytes(saved.to_bytes(run(["none", "pca"], NETWORKS)))
    outcomes = by_method(saved.read(tmp_path / "saved"))
    assert len(outcomes) == 8
    for (reducer, network), outcome in outcomes.items():
        if reducer == "pca" and network != "ssae":
            assert (outcome.status, outcome.note.endswith("takes no reducer.")) == ("skipped", True)
            continue
        assert (outcome.status, len(outcome.fits)) == ("ok", 2)
        for fit in outcome.fits:
            assert ((fit.scores > 0) & (fit.scores < 1)).all()
            assert (fit.hardware["device"], fit.hardware.keys()) == (
                "cpu",
                {"device", "precision", "threads"},
            )
            assert (fit.diagnostics["loss"] > 0).tolist() == [True, True]


@pytest.mark.parametrize(("name", "reducer"), [("texture", TextureFeatures), ("dinov2", FrozenFeatures)])
def test_features_of_each_case_are_computed_once_for_all_splits(run, monkeypatch, name, reducer):
    seen, transform = [], reducer.transform
    monkeypatch.setattr(reducer, "transform", lambda self, X: seen.append(len(X)) or transform(self, X))
    for seed in (0, 1):
        assert len(run([name], ["logistic", "lda"], seed=seed).finished()) == 2
    assert seen == [12]


def test_without_weights_the_pretrained_rows_say_so_and_the_rest_run(run, monkeypatch, tmp_path):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "empty"))
    outcomes = by_method(run(["none", "dinov2"], ["knn", "resnet18-finetuned"]))
    assert outcomes["none", "knn"].status == "ok"
    for method in ("none", "resnet18-finetuned"), ("dinov2", "knn"):
        assert (outcomes[method].status, "while online" in outcomes[method].note) == ("skipped", True)


def test_labels_shuffled_among_patients_give_chance(run):
    """A patient's views look alike, and STDA sees labels, so a leak of either would lift the score."""
    dataset = phantoms(50).dataset()
    shuffled = replace(dataset, truth=np.random.default_rng(0).permutation(dataset.truth[::3]).repeat(3))

    def aucs(reducers, **more):
        return leaderboard(run(reducers, ["knn"], shuffled, **more)).query("classifier == 'knn'").auc.tolist()

    assert aucs(["pca", "stda"]) == pytest.approx([0.5, 0.5], abs=0.17)
    assert aucs(["pca"], groups=False)[0] > 0.7


def test_a_users_backbone_is_named_in_a_saved_file_and_its_report_without_its_place(run, tmp_path):
    MODELS["vit"][0]().save_pretrained(tmp_path / "my-vit")
    content = saved.to_bytes(run(named_backbones(tmp_path / "my-vit"), ["logistic"]))
    (tmp_path / "saved").write_bytes(content)
    results = saved.read(tmp_path / "saved")
    row = leaderboard(results).set_index("reducer").loc["frozen-my-vit"]
    assert (row.status, row.method) == ("ok", "Frozen my-vit + Logistic regression")
    assert "logistic.C=0.06" in row.params
    assert "--backbone my-vit" in results.origin["command"]
    assert results.settings.reducers[0].facts.location == ""
    assert "was the pretrained network my-vit" in to_html(results)
