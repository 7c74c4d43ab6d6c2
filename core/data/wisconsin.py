"""The two Wisconsin tables, which work offline."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from .dataset import Dataset

WDBC_LABEL = "Wisconsin diagnostic (WDBC)"
WBC_LABEL = "Wisconsin original (WBC)"
_MEASURES = {
    "radius": "the mean distance from a nucleus's centre to its outline",
    "texture": "the standard deviation of its grey values",
    "perimeter": "the length of its outline",
    "area": "the number of pixels in it",
    "smoothness": "how much the radius varies from point to point; higher is rougher",
    "compactness": "the perimeter squared over the area; a circle has the least",
    "concavity": "how deep the dents in its outline are",
    "concave points": "how many points of its outline lie in a dent",
    "symmetry": "how much the two sides of its longest axis differ; higher is less symmetric",
    "fractal dimension": "how ragged its outline is",
}
_FORMS = {
    "mean {}": "the mean over the nuclei",
    "{} error": "the standard error of that mean, which grows as the nuclei differ",
    "worst {}": "the mean of the three largest values",
}
_CASE = "A case is one sample of cells, drawn from a breast mass with a fine needle."
WDBC_CASE = (
    f"{_CASE} Ten things are measured of each nucleus in an image of it, and each is summed up in three ways."
)
WDBC_TERMS = {form.format("…"): meaning for form, meaning in _FORMS.items()} | _MEASURES
WBC_CASE = f"{_CASE} A doctor graded nine of its traits, from 1 (closest to benign) to 10."


@cache
def wdbc() -> Dataset:
    # The file behind `load_breast_cancer`, read directly: importing scikit-learn takes a second.
    path = distribution("scikit-learn").locate_file("sklearn/datasets/data/breast_cancer.csv")
    table = np.loadtxt(str(path), delimiter=",", skiprows=1)
    return Dataset(
        name="wdbc",
        label=WDBC_LABEL,
        kind="table",
        positive="malignant",
        negative="benign",
        # scikit-learn codes malignant as 0, which would turn every "recall" into the specificity.
        truth=(table[:, -1] == 0).astype(np.int8),
        features=table[:, :-1].copy(),
        feature_names=tuple(form.format(name) for form in _FORMS for name in _MEASURES),
        source="Cell nuclei measured in images of fine-needle aspirates, by Wolberg, Street and Mangasarian "
        "(University of Wisconsin; UCI Machine Learning Repository; CC BY 4.0), from scikit-learn.",
    )


@cache
def wbc() -> Dataset:
    import pandas as pd

    table = pd.read_csv(Path(__file__).with_name("wbc.csv"))
    features = table.drop(columns=["sample id", "diagnosis"])
    return Dataset(
        name="wbc",
        label=WBC_LABEL,
        kind="table",
        positive="malignant",
        negative="benign",
        truth=(table["diagnosis"] == "malignant").to_numpy(np.int8),
        groups=table["sample id"].to_numpy(),
        features=np.ascontiguousarray(features, dtype=np.float64),
        feature_names=tuple(features.columns),
        source="Fine-needle aspirates graded from 1 to 10 by Dr William H. Wolberg (University of Wisconsin "
        "Hospitals; UCI Machine Learning Repository; CC BY 4.0), from the biopsy table of R's MASS package.",
    )
