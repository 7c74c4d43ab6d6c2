import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from mammobench.core.data.rois import stored
from mammobench.core.data.rois.phantoms import phantoms
from mammobench.core.errors import InputError


def test_the_default_set():
    rois = phantoms()
    dataset = rois.dataset("abnormality")
    assert rois.counts == {"normal": 120, "benign": 240, "malignant": 240}
    assert (dataset.name, dataset.label, dataset.synthetic) == ("phantoms", "Phantoms (synthetic)", True)
    assert np.bincount(dataset.patients).tolist() == [3] * 200
    assert len(set(dataset.case_names)) == 600


def test_it_is_learnable_but_hard_and_leaks_when_split_by_image():
    dataset = phantoms().dataset()
    pixels = dataset.features[:][:, ::4, ::4].reshape(len(dataset), -1)

    def auc(classifier, folds, groups=None):
        model, splits = (
            make_pipeline(PCA(30, random_state=0), classifier),
            folds(5, shuffle=True, random_state=0),
        )
        return cross_val_score(
            model, pixels, dataset.truth, groups=groups, cv=splits, scoring="roc_auc"
        ).mean()

    assert 0.65 < auc(LinearDiscriminantAnalysis(), StratifiedGroupKFold, dataset.groups) < 0.88
    by_patient = auc(KNeighborsClassifier(), StratifiedGroupKFold, dataset.groups)
    assert auc(KNeighborsClassifier(), StratifiedKFold) > by_patient + 0.1


def test_the_seed_settles_the_pixels(empty_cache):
    first = phantoms(3).stack_digest
    shutil.rmtree(empty_cache)
    assert phantoms(3).stack_digest == first != phantoms(3, seed=1).stack_digest


def test_two_makers_at_once_share_one_set(empty_cache, monkeypatch):
    both_drawn, publish = Barrier(2, timeout=20), stored.publish

    def publish_together(rois, target):
        both_drawn.wait()
        return publish(rois, target)

    monkeypatch.setattr(stored, "publish", publish_together)
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(phantoms, [3, 3])
    assert one.dataset().digest == other.dataset().digest
    assert sorted(file.name for file in empty_cache.rglob("*.*")) == ["pixels.npy", "rois.json"]


def test_too_few_patients():
    with pytest.raises(InputError, match="3 or more patients"):
        phantoms(2)
