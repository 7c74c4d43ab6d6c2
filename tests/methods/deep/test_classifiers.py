"""What every network classifier must do."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from mammobench.core.errors import InputError
from mammobench.core.methods.deep.cnn import CNN
from mammobench.core.methods.entries.networks import DINOV2, NETWORKS
from mammobench.core.methods.spec import Setup

SMALL = {
    "ssae": {"pretrain_epochs": 2, "epochs": 4, "hidden_1": 32, "batch_size": 16},
    "cnn": {"epochs": 4, "batch_size": 16},
    "resnet18-finetuned": {"epochs": 4, "batch_size": 16, "input_size": 32, "learning_rate": 0.01},
    "dinov2-finetuned": {"epochs": 4, "batch_size": 16, "input_size": 42, "learning_rate": 0.003},
}


@pytest.fixture(params=NETWORKS, ids=lambda entry: entry.name)
def entry(request):
    return request.param


@pytest.fixture
def cases(entry, spots):
    def make(count, seed=0):
        images, labels = spots(count, seed)
        return images if entry.wants_pictures else images.reshape(count, -1), labels

    return make


def build(entry, seed=0, **changes):
    return entry.make(entry.defaults | SMALL[entry.name] | changes, Setup(seed=seed))


def test_learns_a_planted_spot(entry, cases, reports):
    model = clone(build(entry)).fit(*cases(64))
    X, y = cases(100, seed=1)
    scores = model.predict_proba(X)

    assert roc_auc_score(y, scores[:, 1]) > 0.95
    np.testing.assert_allclose(scores.sum(1), 1)
    np.testing.assert_array_equal(model.predict(X), scores[:, 1] > 0.5)
    assert len(np.unique(scores[:, 1])) >= 98, "scores are rounded into ties"
    loss = entry.diagnostics(model)["loss"]
    assert loss[-1] < loss[0]
    assert reports[-4:] == [f"epoch {index + 1} of 4, loss {value:.3f}" for index, value in enumerate(loss)]
    assert model.hardware_["device"] == "cpu"
    assert model.hardware_["threads"] == str(torch.get_num_threads())


def test_shuffled_labels_give_chance(entry, cases):
    shuffle = np.random.default_rng(0).permutation
    (X, y), (new_X, new_y) = cases(64), cases(300, seed=1)
    scores = build(entry).fit(X, shuffle(y)).predict_proba(new_X)[:, 1]
    assert roc_auc_score(shuffle(new_y), scores) == pytest.approx(0.5, abs=0.1)


def test_the_seed_alone_decides_the_scores(entry, cases):
    X, y = cases(16)

    def scores(seed):
        torch.rand(seed + 7)
        before = torch.get_rng_state()
        result = build(entry, seed, epochs=1).fit(X, y).predict_proba(X)
        assert torch.equal(torch.get_rng_state(), before)
        return result

    first, other, again = scores(0), scores(1), scores(0)
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_score_does_not_depend_on_the_other_cases(entry, cases):
    X, y = cases(32)
    model = build(entry).fit(X, y)
    alone = np.concatenate([model.predict_proba(X[[case]]) for case in range(4)])
    np.testing.assert_allclose(alone, model.predict_proba(X)[:4], atol=0.005)


@pytest.mark.parametrize(("count", "batch_size"), [(17, 16), (3, 2)])
def test_one_case_left_over_and_flat_read_only_images(entry, cases, count, batch_size):
    X, y = cases(count)
    X[0] = 0.5
    X.flags.writeable = False
    assert np.isfinite(build(entry, epochs=1, batch_size=batch_size).fit(X, y).predict_proba(X)).all()


def test_one_class_is_refused(entry, cases):
    with pytest.raises(InputError, match="two classes, not 1"):
        build(entry).fit(cases(4)[0], np.zeros(4))


def test_cnn_dropout_placement(spots):
    def dropouts(layers):
        network = CNN(epochs=1, dropout_layers=layers).fit(*spots(4)).network_
        return sum(isinstance(module, torch.nn.Dropout) for module in network.modules())

    assert (dropouts("dense"), dropouts("all")) == (2, 7)


@pytest.mark.parametrize("method", [*NETWORKS, DINOV2], ids=lambda method: method.name)
def test_defaults_are_allowed_and_reach_the_estimator(method):
    assert all(param.check(param.default, method.name) == param.default for param in method.params)
    built = method.make(method.defaults, Setup(device="mps")).get_params()
    assert built.items() >= (method.defaults | {"device": "mps"}).items()


def test_the_entries_load_without_torch(pytestconfig):
    code = "import sys, mammobench.core.methods.entries.networks; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=pytestconfig.rootpath, check=True)
