"""Jamal and others: PCA or K-Means in front of an SVM or XGBoost, on the original Wisconsin table."""

from functools import partial

import pandas as pd

from mammobench.core.data.wisconsin import wbc
from mammobench.core.engine.results import Results
from mammobench.core.methods import catalogue
from mammobench.core.studies.figures import OURS, SLIGHT, Claim, Illustration, Redrawn, figure, mean_accuracy
from mammobench.core.studies.spec import Part
from mammobench.core.studies.spread import spread_table
from mammobench.core.studies.verdicts import Printed, PrintedTable, TableStudy
from mammobench.core.words import plural

COUNTS = (1, 2, 3, 4)
TEST_SIZES = (0.5, 0.4, 0.33, 0.3, 0.2)

_PAPER = {
    "reducers": ["kmeans-label", "pca"],
    "classifiers": ["svm-rbf", "xgboost"],
    "features": COUNTS,
    "test_size": 0.33,
    "repeats": 100,
    "scale": False,
    "missing": "drop",
    "groups": False,
}
_TODAY = {"scale": True, "missing": "impute", "groups": True}

BY_COUNT = Part("counts", wbc, _PAPER, _TODAY)
BY_RATIO = Part("ratios", wbc, _PAPER | {"features": 3, "test_size": TEST_SIZES}, _TODAY)
# The paper's other description of its K-Means features.
DISTANCES = Part("distances", wbc, _PAPER | {"reducers": ["kmeans"], "classifiers": ["svm-rbf"]}, _TODAY)
# Both descriptions beside PCA, for the link to Sweep.
THREE_REDUCERS = Part(
    "three-reducers", wbc, {**DISTANCES.published, "reducers": ["kmeans-label", "pca", "kmeans"]}, _TODAY
)

# Figures 2 to 4 show one split, and are fitted on request.
_ONE_SPLIT = _PAPER | {"reducers": ["pca"], "classifiers": ["svm-rbf"], "features": 3, "repeats": 1}
TWO_COMPONENTS = Part("two-components", wbc, _ONE_SPLIT | {"features": 2}, _TODAY)
THREE_COMPONENTS = Part("three-components", wbc, _ONE_SPLIT, _TODAY)
THREE_CLUSTERS = Part("three-clusters", wbc, _ONE_SPLIT | {"reducers": ["kmeans-label"]}, _TODAY)

# Published: each row is accuracy, "specificity" and "sensitivity", exactly as printed.
_ROWS = {
    1: ((0.664, 1.000, 0.000), (0.965, 0.987, 0.921), (0.978, 0.987, 0.961), (0.965, 0.980, 0.934)),
    2: ((0.664, 1.000, 0.000), (0.965, 0.987, 0.921), (0.978, 0.987, 0.961), (0.965, 0.980, 0.934)),
    3: (
        *((0.982, 0.987, 0.975), (0.978, 0.983, 0.968), (0.978, 0.987, 0.961)),
        *((0.976, 0.985, 0.958), (0.978, 0.989, 0.955)),
    ),
    4: (
        *((0.980, 0.982, 0.975), (0.978, 0.983, 0.968), (0.978, 0.987, 0.961)),
        *((0.978, 0.983, 0.968), (0.980, 0.982, 0.975)),
    ),
    5: (
        *((0.9707, 0.9718, 0.9701), (0.9756, 0.9859, 0.9701)),
        *((0.9659, 0.9859, 0.9627), (0.9659, 0.9859, 0.9522)),
    ),
    6: (
        *((0.9707, 0.9718, 0.9701), (0.9707, 0.9718, 0.9701)),
        *((0.9659, 0.9577, 0.9701), (0.9659, 0.9577, 0.9701)),
    ),
    7: (
        *((0.9766, 0.9916, 0.9686), (0.9745, 0.9895, 0.9665), (0.9659, 0.9859, 0.9627)),
        *((0.9707, 0.9859, 0.9627), (0.9781, 1.0000, 0.9677)),
    ),
    8: (
        *((0.9766, 0.9832, 0.9731), (0.9745, 0.9895, 0.9665), (0.9659, 0.9577, 0.9701)),
        *((0.9659, 0.9577, 0.9701), (0.9708, 0.9773, 0.9677)),
    ),
}
_UNSTRATIFIED = (
    "With one cluster, accuracy is the test set's benign share, and the paper's was not stratified."
)
_SWAPPED = "The paper appears to swap sensitivity and specificity here, so they are swapped back."


def _table(number: int, reducer: str, classifier: str, part: Part) -> PrintedTable:
    noun, swapped = ("component", True) if reducer == "pca" else ("cluster", False)
    if part is BY_COUNT:
        rows = [(plural(count, noun), count, 0.33) for count in COUNTS]
    else:
        rows = [(f"{100 - 100 * size:.0f}–{100 * size:.0f} split", 3, size) for size in TEST_SIZES]
    printed = []
    for (row, count, size), (accuracy, second, third) in zip(rows, _ROWS[number], strict=True):
        cell = partial(
            Printed, row=row, reducer=reducer, classifier=classifier, n_features=count, test_size=size
        )
        unstratified = "The benign share of one unstratified split." * (row == "1 cluster")
        for metric, (value, note) in {
            "accuracy": (accuracy, unstratified),
            "sensitivity": (second, "Printed under specificity.") if swapped else (third, ""),
            "specificity": (third, "Printed under sensitivity.") if swapped else (second, ""),
        }.items():
            printed.append(cell(column=metric.capitalize(), metric=metric, value=value, note=note))
    methods = f"{'PCA' if swapped else 'K-Means'} + {'SVM' if classifier == 'svm-rbf' else 'XGBoost'}"
    title = f"{methods}, by {noun}s" if part is BY_COUNT else f"{methods} with 3 {noun}s, by split"
    remark = _SWAPPED if swapped else _UNSTRATIFIED if part is BY_COUNT else ""
    return PrintedTable(f"Table {number}", title, part, tuple(printed), 4 if swapped else 3, remark)


def _projection(name: str, title: str, part: Part, dimensions: int = 2) -> Illustration:
    terms = (
        "A **projection** flattens the nine grades onto their leading principal components, the directions "
        "in which the cases vary most. A **centroid** is the mean of a cluster."
    )
    how = "Faint marks trained the SVM; solid marks tested it." + " Drag to turn it." * (dimensions == 3)
    return Illustration(name, title, part, "projection", terms, f"{OURS} {how}", dimensions)


@figure(
    "Labels or distances",
    "Accuracy of the SVM behind each reducer",
    BY_COUNT,
    DISTANCES,
    x="n_features",
    linked=THREE_REDUCERS,
)
def _kmeans(*runs: Results) -> Redrawn:
    table = pd.concat(map(spread_table, runs), ignore_index=True).query("classifier == 'svm-rbf'")
    table = table.assign(line=[catalogue.reducer(name).label for name in table["reducer"]])
    means = mean_accuracy(table, "n_features", "reducer")
    behind = (means["pca"] - means["kmeans-label"]).iloc[1:]
    return table, [
        Claim(
            "With two or more clusters, K-Means is almost as good as PCA.",
            f"Cluster labels trail PCA by at most {100 * behind.max():.1f} points. "
            f"“Almost” is taken as under {200 * SLIGHT:.0f}.",
            tuple(behind < 2 * SLIGHT),
        ),
        Claim(
            "One cluster gives a useless classifier.",
            f"Its label scores {means.loc[1, 'kmeans-label']:.1%}, but the distance to its centre scores "
            f"{means.loc[1, 'kmeans']:.1%}.",
            tuple(means.loc[1, ["kmeans-label", "kmeans"]] < 0.7),
        ),
    ]


STUDY = TableStudy(
    name="wbc-pca-kmeans",
    label="Jamal et al.: PCA or K-Means",
    source="Jamal, Handayani, Septiandri, Ripmiatin and Effendi, “Dimensionality Reduction using PCA and "
    "K-Means Clustering for Breast Cancer Prediction”.",
    protocol={
        "published": "The 16 cases with a gap are left out, the features are not scaled, and a patient can "
        "be on both sides of a split. The paper names no kernel or scaling, so an RBF kernel on raw grades "
        "is our assumption. It reports one split and no seed, so each figure is held against many stratified "
        "splits.",
        "today": "Gaps are filled from the training part, so all 699 cases count. Features are scaled, and "
        "cases that share an id stay on one side of a split. The nine grades share one scale and few ids "
        "repeat, so there is little here for these safeguards to change.",
    },
    errata=(
        "It describes 699 cases, but its fractions fit 683: the 16 cases with a gap were dropped.",
        "It describes the K-Means features both as distances to the centres and as cluster labels. Only "
        "labels give its one-cluster row, which finds no cancer, so the rerun uses labels. They also explain "
        "why Tables 1 and 2 are identical: any classifier can only give each cluster its commoner class.",
        "Tables 5 to 8 appear to swap sensitivity and specificity. A “sensitivity” of 0.9701 is 130 of 134, "
        "and 134 of 205 cases is the benign share. Here the two columns are swapped back, and marked.",
        "The “33%” rows of Tables 5 to 8 fit 205 test cases, which is 30%. They are rerun at the stated 33%.",
        "Its splits were not stratified: the one-cluster accuracy of 0.664 is 150 benign cases in 226, where "
        "a stratified split has 147.",
        "The last two rows of Table 4 repeat its first two, in reverse order.",
        "In Table 5, the rates of row 3 give an accuracy of 0.9707, not 0.9659, and Table 7 repeats that "
        "row. In row 4, 0.9522 is no fraction of 134; 0.9552 fits the accuracy.",
    ),
    pictures=(
        _projection("2: PCA in 2-D", "The cases on two components", TWO_COMPONENTS),
        _projection("3: PCA in 3-D", "The cases on three components", THREE_COMPONENTS, 3),
        _projection("4: Three clusters", "Three K-Means centroids", THREE_CLUSTERS),
    ),
    figures=(_kmeans,),
    tables=(
        _table(1, "kmeans-label", "svm-rbf", BY_COUNT),
        _table(2, "kmeans-label", "xgboost", BY_COUNT),
        _table(3, "kmeans-label", "svm-rbf", BY_RATIO),
        _table(4, "kmeans-label", "xgboost", BY_RATIO),
        _table(5, "pca", "svm-rbf", BY_COUNT),
        _table(6, "pca", "xgboost", BY_COUNT),
        _table(7, "pca", "svm-rbf", BY_RATIO),
        _table(8, "pca", "xgboost", BY_RATIO),
    ),
)
