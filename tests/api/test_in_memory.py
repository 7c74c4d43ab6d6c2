"""Data in memory is read as the same data in a file is."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_breast_cancer

import mammobench
from mammobench import DataWarning, InputError
from mammobench.core.engine.command import command_for

QUICK = {"reducers": "none", "classifiers": "lda", "folds": 2}


def test_a_frame_gives_what_its_file_gives(clinic, tmp_path):
    frame = clinic.assign(seen=pd.date_range("2020-01-01", periods=len(clinic)), dense=clinic["texture"] > 1)
    frame.to_csv(file := tmp_path / "clinic.csv", index=False)
    asked = {"target": "diagnosis", "positive": "cancer", "group": "patient"}
    ours, theirs = mammobench.load(frame, **asked), mammobench.load(file, **asked)
    assert (ours.digest, ours.categories, ours.left_out) == (
        theirs.digest,
        theirs.categories,
        {"seen": "dates"},
    )
    np.testing.assert_array_equal(ours.features[:, 0], clinic["size"])
    np.testing.assert_array_equal(ours.groups, clinic["patient"])
    tables = [mammobench.compare(each, **asked, **QUICK).drop(columns="dataset") for each in (frame, file)]
    pd.testing.assert_frame_equal(*tables)


def test_x_and_y_keep_patients_apart_and_take_1_for_the_disease(clinic):
    X, y, ids = (
        clinic[["size", "texture"]].to_numpy(),
        (clinic["diagnosis"] == "cancer") * 1,
        clinic["patient"],
    )
    results = mammobench.run(X, y.to_numpy(), group=list(ids), **QUICK)
    np.testing.assert_array_equal(results.cohort.features, X)
    np.testing.assert_array_equal(results.cohort.truth, y)
    assert (results.score_table().groupby("group")["split"].nunique() == 1).all()
    assert mammobench.load(X, y == 1).truth.tolist() == y.tolist()
    assert mammobench.load(X, y, positive=0).truth.tolist() == (1 - y).tolist()


def test_the_outcome_and_the_ids_are_no_features_wherever_they_are_given(clinic):
    for data in (
        mammobench.load(clinic, clinic["diagnosis"], group=clinic["patient"]),
        mammobench.load(clinic.set_index("patient")),
    ):
        assert data.feature_names == ("size", "age", "texture", "margin")
        np.testing.assert_array_equal(data.groups, clinic["patient"])


def test_pandas_types_are_honoured(clinic):
    codes = np.arange(len(clinic)) % 3 + 1
    frame = clinic.assign(shape=pd.Categorical(codes), grade=pd.array([None, *codes[1:]], "Int64"))
    data = mammobench.load(frame)
    assert data.categories[data.feature_names.index("shape")] == ("1", "2", "3")
    np.testing.assert_array_equal(data.features[:, -1], [np.nan, *codes[1:]])


def test_classes_take_names_which_say_which_is_the_disease(clinic, tmp_path):
    coded = clinic.assign(diagnosis=(clinic["diagnosis"] == "healthy") * 1)
    coded[:120].to_csv(file := tmp_path / "coded.csv", index=False)
    names = {0: "malignant", 1: "benign"}
    for source in (coded[:120], file):
        results = mammobench.run(
            source, classes=names, external=coded[120:], classifiers="lda", reducers="none"
        )
        assert (results.cohort.positive, results.cohort.negative) == ("malignant", "benign")
        assert results.cohort.truth.tolist() == (1 - coded["diagnosis"]).tolist()
        assert "--classes 0=malignant,1=benign" in command_for(results.cohort, results.settings)
    with pytest.raises(InputError, match="names '2'"):
        mammobench.load(coded, classes=names | {2: "benign"}, positive=0)


def test_what_would_surprise_is_said():
    X, y = load_breast_cancer(return_X_y=True)
    with pytest.warns(DataWarning, match="codes malignant as 0") as caught:
        mammobench.load(X, y)
    assert caught[0].filename == __file__
    with pytest.warns(DataWarning, match="'x2' \\(one value only\\)"):
        mammobench.load(np.c_[X[:, :2], np.ones(len(X))], y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: mammobench.load(X, y[:-1]), "160 cases"),
        (lambda X, y: mammobench.load(X, y[::-1]), "another order"),
        (lambda X, y: mammobench.load(X, y, group=[1, 2]), "`group=` has the shape"),
        (lambda X, y: mammobench.load(X, y, target="size"), "outcome once"),
        (lambda X, y: mammobench.load(X["size"], y), "must be a DataFrame"),
        (lambda X, y: mammobench.load(X[:0], y[:0]), "no rows"),
        (lambda X, y: mammobench.load(X.assign(stage=(y == "cancer") * 2), y), "almost perfectly"),
        (lambda X, y: mammobench.load(np.zeros((160, 8, 8))), "Images need y"),
        (lambda X, y: mammobench.load(np.full((160, 8, 8), -1.0), y), "from 0 to 1"),
        (lambda X, y: mammobench.load("wdbc", y), "y goes with"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(clinic, call, message):
    with pytest.raises(InputError, match=message):
        call(clinic[["size", "texture"]], clinic["diagnosis"])


def test_images_give_the_pixels_of_their_files(tmp_path):
    images = np.random.default_rng(0).integers(0, 256, (12, 28, 28), np.uint8)
    images[11], y, ids = images[10, ::-1], np.arange(12) // 6, np.arange(12)
    for place, image in enumerate(images):
        (folder := tmp_path / ("benign", "malignant")[y[place]]).mkdir(exist_ok=True)
        Image.fromarray(image).save(folder / f"{place:02}.png")
    files = mammobench.load(tmp_path, group="none")
    for given in (images, list(images), images[:, None], images[..., None].repeat(3, -1)):
        data = mammobench.load(given, y, group=ids)
        assert data.digest == files.digest
        assert data.patients[10] == data.patients[11]  # a flipped copy
    np.testing.assert_allclose(mammobench.load(images / 255, y).features[:], files.features[:], atol=2e-5)
    unknown = mammobench.load(images, [None, *y[1:]])
    assert unknown.names_of(np.arange(2)).tolist() == ["1", "2"]
