"""Two tables on which methods differ more than on Wisconsin's, and which also work offline."""

from functools import cache
from pathlib import Path

import numpy as np

from .dataset import Dataset

COIMBRA_LABEL = "Coimbra blood tests"
COIMBRA_CASE = (
    "A case is one woman, newly diagnosed with breast cancer or a healthy volunteer. "
    "Her blood was drawn after fasting, and before any treatment."
)
COIMBRA_TERMS = {
    "Age": "in years",
    "BMI": "the body mass index, weight over height squared, in kg/m²",
    "Glucose": "blood sugar, in mg/dL",
    "Insulin": "the hormone that lowers blood sugar, in µU/mL",
    "HOMA": "an index of resistance to insulin, worked out from glucose times insulin",
    "Leptin": "a hormone from fat tissue that curbs appetite, in ng/mL",
    "Adiponectin": "a hormone from fat tissue that raises sensitivity to insulin, in µg/mL",
    "Resistin": "a hormone linked to inflammation and to resistance to insulin, in ng/mL",
    "MCP.1": "monocyte chemoattractant protein 1, a signal of inflammation, in pg/dL",
}

MASS_LABEL = "Mammographic masses"
MASS_CASE = "A case is one mass that was seen on a digital mammogram, and described by radiologists."
_SHAPES = ("round", "oval", "lobular", "irregular")
_MARGINS = ("circumscribed", "microlobulated", "obscured", "ill-defined", "spiculated")
MASS_TERMS = {
    "Age": "the patient's, in years",
    "Shape": "round, oval, lobular (with a wavy outline) or irregular",
    "Margin": "its edge, which is circumscribed (sharp), microlobulated (finely wavy), obscured (hidden by "
    "other tissue), ill-defined or spiculated (with lines that radiate from it)",
    "Density": "1 for denser than the gland around it, 2 for as dense, 3 for less, and 4 if it holds fat",
    "BI-RADS": "the radiologists' own verdict, from 2 (benign) through 4 (suspicious, so a biopsy is "
    "advised) to 5 (highly suggestive of malignancy) and 6 (known to be malignant). It is no predictor: the "
    "methods are held against it. A 0 means incomplete, and counts as missing",
}


def _read(name: str) -> np.ndarray:
    """A gap, written as ?, becomes NaN."""
    return np.genfromtxt(Path(__file__).with_name(f"{name}.csv"), delimiter=",", skip_header=1)


@cache
def coimbra() -> Dataset:
    table = _read("coimbra")
    return Dataset(
        name="coimbra",
        label=COIMBRA_LABEL,
        kind="table",
        positive="cancer",
        negative="healthy",
        truth=(table[:, -1] == 2).astype(np.int8),
        features=table[:, :-1].copy(),
        feature_names=tuple(COIMBRA_TERMS),
        source="Age, body mass index and blood values of women with and without breast cancer, by Patrício "
        "and others, 2018 (University of Coimbra; UCI Machine Learning Repository; CC BY 4.0).",
    )


@cache
def mammographic_mass() -> Dataset:
    grade, age, shape, margin, density, severity = _read("mammographic-mass").T
    return Dataset(
        name="mammographic-mass",
        label=MASS_LABEL,
        kind="table",
        positive="malignant",
        negative="benign",
        truth=severity.astype(np.int8),
        features=np.column_stack([age, shape - 1, margin - 1, density]),
        feature_names=("Age", "Shape", "Margin", "Density"),
        categories={1: _SHAPES, 2: _MARGINS},
        attributes={"BI-RADS": np.where(grade == 0, np.nan, grade)},
        reference="BI-RADS:4",
        notes=(
            f"A BI-RADS of 0 means incomplete, so the {np.sum(grade == 0)} such grades count as missing.",
        ),
        source="Masses on full-field digital mammograms, by Elter, Schulz-Wendtland and Wittenberg, 2007 "
        "(University of Erlangen-Nuremberg; UCI Machine Learning Repository; CC BY 4.0).",
    )
