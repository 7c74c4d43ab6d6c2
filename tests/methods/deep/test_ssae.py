import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split

from mammobench.core.methods.deep.device import precision_of
from mammobench.core.methods.deep.ssae import SSAE
from mammobench.core.methods.deep.ssae_sizes import hidden_sizes


@pytest.fixture(scope="module")
def wdbc():
    return train_test_split(*load_breast_cancer(return_X_y=True), random_state=0)


def test_sizes_are_the_studys_on_pixels_and_scale_to_tables():
    assert hidden_sizes(16384, "auto", "auto") == (4096, 512)
    assert hidden_sizes(30, "auto", "auto") == (64, 32)
    assert hidden_sizes(30, 800, "auto") == (800, 100)


@pytest.mark.parametrize(("columns", "accuracy"), [(30, 0.95), (1, 0.85)])
def test_is_accurate_on_unscaled_wdbc(wdbc, columns, accuracy):
    X, new_X, y, new_y = wdbc
    model = SSAE().fit(X[:, :columns], y)
    assert model.score(new_X[:, :columns], new_y) > accuracy
    assert model.hardware_["precision"] == "float32"


def test_mean_activation_moves_toward_its_target(wdbc):
    X, _, y, _ = wdbc

    def activation(**settings):
        return SSAE(epochs=1, **settings).fit(X, y).activation_

    untrained = activation(pretrain_epochs=0)
    assert untrained == pytest.approx([0.5, 0.5], abs=0.05)
    assert (activation() < untrained).all()
    assert (activation() < activation(sparsity_weight=0)).all()
    for target in (0.05, 0.2):
        reached = activation(sparsity_target=target, sparsity_weight=3, pretrain_epochs=30)
        assert reached == pytest.approx([target, target], abs=0.03)


def test_pretrains_each_layer_in_turn(wdbc, reports):
    X, _, y, _ = wdbc
    model = SSAE(pretrain_epochs=5, epochs=1).fit(X, y)
    assert model.pretrain_loss_1_[-1] < model.pretrain_loss_1_[0] / 2
    assert model.pretrain_loss_2_[-1] < model.pretrain_loss_2_[0] / 2
    assert reports[0].startswith("pretraining layer 1, epoch 1 of 5, loss ")
    assert reports[5].startswith("pretraining layer 2, epoch 1 of 5, loss ")


def test_redraws_new_images_after_fine_tuning():
    random = np.random.default_rng(0)
    amounts = random.normal(size=(120, 3))
    pixels = 0.5 + 0.1 * amounts @ random.normal(size=(3, 128 * 128))
    model = SSAE(hidden_1=32, pretrain_epochs=2, epochs=3).fit(pixels[:100], amounts[:100, 0] > 0)
    assert np.mean((model.reconstruct(pixels[100:]) - pixels[100:]) ** 2) < 0.2 * pixels.var(0).mean()
    assert model.hardware_["precision"] == precision_of("cpu")


def test_sparsity_acts_on_pixels_at_their_low_learning_rate():
    pixels = np.random.default_rng(0).random((128, 128 * 128))
    model = SSAE(hidden_1=16, sparsity_weight=3, batch_size=16, epochs=1).fit(pixels, np.arange(128) % 2)
    assert (model.activation_ < 0.2).all()


def test_constant_columns_give_the_class_shares():
    X, y = np.full((40, 2), 0.1), np.arange(40) < 10
    model = SSAE().fit(X, y)
    assert model.predict_proba(X)[:, 1] == pytest.approx(0.25, abs=0.05)
    np.testing.assert_allclose(model.reconstruct(X), X, atol=1e-3)
