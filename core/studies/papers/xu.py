"""Xu and Xu: five classifiers on the Wisconsin diagnostic table, with feature selection and tuning."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mammobench.core.data.dataset import Dataset
from mammobench.core.data.wisconsin import wdbc
from mammobench.core.engine.results import Results
from mammobench.core.memory import remembered
from mammobench.core.methods import catalogue
from mammobench.core.studies.figures import OURS, SLIGHT, Claim, Illustration, Redrawn, figure, mean_accuracy
from mammobench.core.studies.spec import Part
from mammobench.core.studies.spread import per_split, spread, spread_table
from mammobench.core.studies.verdicts import Printed, PrintedTable, TableStudy
from mammobench.core.words import plural

MODELS = ("logistic", "linear-svc", "random-forest", "naive-bayes", "svm-linear")
RANKING_MODELS = ("logistic", "linear-svc", "random-forest", "svm-linear")
LINEAR_MODELS = ("logistic", "linear-svc", "svm-linear")
SELECTED = 10  # figure 5 gives no count; the paper's conclusion favours about ten
C_VALUES = (0.01, 0.1, 1, 10, 100)
# A linear SVM takes about a second to fit unscaled features, so curves rest on fewer splits than tables.
CURVE_SPLITS = 10
CLAIM_SPLITS = 20

# Published.
BEST_ACCURACY = 0.978
PEAKS = {"random-forest": 10, "svm-linear": 16}
LOGISTIC_TRIO = ("mean concavity", "worst radius", "worst concavity")
_TRAIN_AND_TEST_ERRORS = ((0.036, 0.051), (0.094, 0.102), (0.002, 0.052), (0.055, 0.062), (0.027, 0.049))
_ACCURACY_RANGES = ((0.923, 0.965), (0.735, 0.940), (0.923, 0.968), (0.916, 0.958), (0.930, 0.971))
_CHOSEN = ("radius", "texture", "smoothness", "compactness", "concavity", "symmetry", "fractal dimension")
HEAT_MAP_SET = tuple(f"mean {name}" for name in _CHOSEN)

OLD_DEFAULTS = {"logistic.solver": "liblinear", "linear-svc.solver": "dual", "random-forest.trees": 10}
_OWN_RANKING = {"rfe.ranker": "classifier"}


@remembered
def heat_map_set() -> Dataset:
    whole = wdbc()
    columns = [whole.feature_names.index(name) for name in HEAT_MAP_SET]
    return replace(
        whole,
        name="wdbc-seven",
        label=f"{whole.label}, seven features",
        features=whole.features[:][:, columns].copy(),
        feature_names=HEAT_MAP_SET,
    )


def _part(
    name: str,
    models: tuple[str, ...],
    params: dict[str, Any] | None = None,
    data: Callable[[], Dataset] = wdbc,
    **settings: Any,
) -> Part:
    old = {key: value for key, value in OLD_DEFAULTS.items() if key.partition(".")[0] in models}
    paper = {"reducers": ["none"], "classifiers": models, "test_size": 0.3, "repeats": CURVE_SPLITS}
    paper |= {"scale": False, "params": old | (params or {})} | settings
    return Part(name, data, paper, {"scale": True, "params": params or {}})


def _forest(name: str, params: dict[str, Any], **settings: Any) -> Part:
    """Scaling does nothing to a forest, and these set its size, so one run serves both practices."""
    return replace(_part(name, ("random-forest",), params, **settings), today={})


HOLD_OUT = _part("hold-out", MODELS, repeats=100)
BOOTSTRAP = _part("bootstrap", MODELS, repeats=100, test_size=(), bootstrap=True)
RFE = _part("rfe", RANKING_MODELS, _OWN_RANKING, reducers=["rfe"], features=range(3, 31))
# Naive Bayes cannot rank features, so logistic regression ranks for it.
BAYES_RFE = _part("bayes-rfe", ("naive-bayes",), reducers=["rfe"], features=(SELECTED, 30))
PENALTY = _part(
    "c", LINEAR_MODELS, {f"{name}.C": C_VALUES for name in LINEAR_MODELS}, reducers=["rfe"], features=20
)
PCA = _part("pca", MODELS, reducers=["none", "pca"], features=(5, 10), repeats=CLAIM_SPLITS)
VARIANCE = _part("variance", ("naive-bayes",), {"pca.variance": 0.95}, reducers=["pca"])
SEVEN = _part("seven", MODELS, data=heat_map_set, repeats=CLAIM_SPLITS)
TREES = _forest(
    "trees",
    _OWN_RANKING | {"random-forest.trees": (3, 10, 30, 100)},
    reducers=["rfe"],
    features=(5, 10, 20, 30),
)
MAX_FEATURES = _forest(
    "max-features", {"random-forest.trees": 100, "random-forest.max_features": (1, 2, 5, 10, 20, 30)}
)
BEST_FOREST = _forest(
    "best-forest",
    _OWN_RANKING | {"random-forest.trees": 100},
    reducers=["rfe"],
    features=SELECTED,
    repeats=40,
)
# Figures 1 and 3 show one split, and are fitted on request.
SCREE = _part("scree", ("naive-bayes",), {"pca.variance": 0.95}, reducers=["pca"], repeats=1)
CONFUSION = _part("confusion", ("random-forest",), _OWN_RANKING, reducers=["rfe"], features=5, repeats=1)


ALL = "All 30 features"
FIVE_METRICS = ("accuracy", "ppv", "sensitivity", "specificity", "f1")
NEAR = 3  # features, for a peak to be where the paper has it
MANY_COMPONENTS = 8  # over a quarter of the 30


def _name(classifier: str) -> str:
    return catalogue.classifier(classifier).label


def _changes(changes: pd.Series, models: Iterable[str]) -> str:
    return ", ".join(f"{_name(model)} {100 * changes[model]:+.1f}".replace(" -", " −") for model in models)


def _by_model(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(line=table["classifier"].map(_name))


@figure("4: RFE", "Accuracy as RFE drops features", RFE, x="n_features")
def _rfe(rfe: Results) -> Redrawn:
    table = _by_model(spread_table(rfe))
    means = mean_accuracy(table, "n_features")
    peaks, svc = means.idxmax(), means["linear-svc"]
    few = svc.loc[5 - NEAR : 5 + NEAR]
    trio = {wdbc().feature_names.index(name) for name in LOGISTIC_TRIO}
    (fits,) = (
        each.fits
        for each in rfe.outcomes
        if (each.combination.classifier.name, each.combination.n_features) == ("logistic", len(trio))
    )
    same = sum(set(fit.diagnostics["kept"]) == trio for fit in fits)
    return table, [
        *(
            Claim(
                f"{_name(model)} peaks at about {count} features.",
                f"It peaks at {peaks[model]}, with {means[model].max():.1%}, and has "
                f"{means.loc[count, model]:.1%} at {count}. “About” is taken as within {NEAR}.",
                (abs(peaks[model] - count) <= NEAR,),
            )
            for model, count in PEAKS.items()
        ),
        Claim(
            "LinearSVC does far better on about five features than on all 30.",
            f"It averages {few.mean():.1%} on {few.index[0]} to {few.index[-1]} features, and has "
            f"{svc[30]:.1%} on 30. “Far” is taken as over a point.",
            (few.mean() > svc[30] + SLIGHT,),
        ),
        Claim(
            f"Down to three features, logistic regression keeps {', '.join(LOGISTIC_TRIO)}.",
            f"It keeps just those on {same} of {len(fits)} splits.",
            (same > 0, same > len(fits) / 2),
        ),
    ]


@figure("5: Selection", "Five metrics, before and after feature selection", RFE, BAYES_RFE, beside=BAYES_RFE)
def _selection(*runs: Results) -> Redrawn:
    table = pd.concat([spread_table(each, FIVE_METRICS) for each in runs], ignore_index=True)
    table["line"] = table["n_features"].map({30: ALL, SELECTED: f"{SELECTED} chosen by RFE"})
    table = table.dropna(subset="line").sort_values("n_features", ascending=False, kind="stable")
    means = mean_accuracy(table, "classifier", "n_features")
    change = means[SELECTED] - means[30]
    return table, [
        Claim(
            "Feature selection improves every model but naive Bayes.",
            f"With {SELECTED} features, the change in accuracy, in points, is: {_changes(change, MODELS)}.",
            tuple((change > 0) == (change.index != "naive-bayes")),
        )
    ]


@figure("6a: Trees", "The forest's accuracy by its size", TREES, BEST_FOREST, x="trees")
def _trees(trees: Results, best: Results) -> Redrawn:
    table = spread_table(trees, param="trees")
    means = mean_accuracy(table, "trees", "n_features")
    fewest, most = means.iloc[0], means.iloc[-1]
    accuracies = per_split(best, best.outcomes[0], "accuracy")
    found, reached = spread(accuracies), (accuracies >= BEST_ACCURACY).sum()
    return table, [
        Claim(
            "More trees raise the accuracy.",
            f"From {fewest.name} to {most.name} trees it rises for {(most > fewest).sum()} of {len(most)} "
            f"feature counts, on average from {fewest.mean():.1%} to {most.mean():.1%}.",
            tuple(most > fewest),
        ),
        Claim(
            f"A forest of 100 trees on about ten features reaches {BEST_ACCURACY:.1%}.",
            f"It does on {reached} of {len(accuracies)} splits. Its mean is "
            f"{found['rerun_mean']:.1%}, and its range {found['rerun_low']:.1%} to "
            f"{found['rerun_high']:.1%}.",
            # The paper gives it as its best, so a lucky split counts for something.
            (reached > 0, found["rerun_mean"] >= BEST_ACCURACY),
        ),
    ]


@figure(
    "6b: Max features",
    "The forest's accuracy by how many features each question may choose from",
    MAX_FEATURES,
    x="max_features",
)
def _max_features(results: Results) -> Redrawn:
    table = _by_model(spread_table(results, param="max_features"))
    means = mean_accuracy(table, "max_features")["random-forest"]
    return table, [
        Claim(
            "The forest's “max features” setting matters little.",
            f"Accuracy stays between {means.min():.1%} and {means.max():.1%}. "
            "“Little” is taken as under a point.",
            (np.ptp(means) < SLIGHT,),
        )
    ]


@figure("7: C", "F1 and accuracy by the penalty C, on 20 features", PENALTY, x="C")
def _penalty(results: Results) -> Redrawn:
    table = _by_model(spread_table(results, ("f1", "accuracy"), "C"))
    means = mean_accuracy(table, "C")
    change = means.iloc[-1] - means.iloc[0]
    return table, [
        Claim(
            "A larger C helps logistic regression and the linear SVM, and hurts LinearSVC.",
            f"From C = {means.index[0]:g} to {means.index[-1]:g}, the change in accuracy, in points, is: "
            f"{_changes(change, LINEAR_MODELS)}.",
            tuple((change > 0) == (change.index != "linear-svc")),
        )
    ]


@figure("PCA and seven features", "Accuracy with PCA, and with the heat map's features", PCA, VARIANCE, SEVEN)
def _reductions(pca: Results, variance: Results, seven: Results) -> Redrawn:
    table = spread_table(pca)
    table["line"] = table["n_features"].map("PCA, {} components".format).where(table["reducer"] == "pca", ALL)
    table = pd.concat([table, spread_table(seven).assign(line="The heat map's seven")], ignore_index=True)
    means = mean_accuracy(table, "classifier", "line")
    after_pca = means.filter(like="PCA").max(axis=1) - means[ALL]
    after_seven = means["The heat map's seven"] - means[ALL]
    needed = np.median([fit.n_inputs for fit in variance.outcomes[0].fits])
    return table, [
        Claim(
            "PCA makes all five models worse.",
            "With the better of 5 and 10 components, the change in accuracy, in points, is: "
            f"{_changes(after_pca, MODELS)}.",
            tuple(after_pca < 0),
        ),
        Claim(
            "Many principal components are needed to explain the variance.",
            f"95% of it takes {plural(needed, 'component')} of the 30. "
            f"“Many” is taken as {MANY_COMPONENTS} or more.",
            (needed >= MANY_COMPONENTS,),
        ),
        Claim(
            "The seven features chosen from the heat map do worse than all 30.",
            f"The change in accuracy, in points, is: {_changes(after_seven, MODELS)}.",
            tuple(after_seven < 0),
        ),
    ]


PICTURES = (
    Illustration(
        "1: Scree",
        "The variance that each principal component holds",
        SCREE,
        "scree",
        "A **scree plot** shows how much of the differences between cases each component carries.",
        f"{OURS} The components left of the line hold 95%. The paper finds that many are needed, which "
        "depends on scaling: in their own units, the areas swamp every other feature.",
    ),
    Illustration(
        "2: Correlations",
        "How the ten mean features move together",
        HOLD_OUT,
        "correlations",
        "The **correlation** r is 1 when two features rise exactly together, and 0 when they are unrelated.",
        "Computed here from all the cases. The paper groups radius with perimeter and area, and concavity "
        "with concave points, and keeps one of each: seven features.",
    ),
    Illustration(
        "3: Confusion matrix",
        "A forest on five selected features, on one split",
        CONFUSION,
        "confusion",
        "A **confusion matrix** counts the cases by what they are and by what they were called.",
        f"{OURS} Beside the matrix are its scores and ROC curve.",
    ),
)


def _printed(rows: tuple[tuple[float, float], ...], *columns: dict[str, Any]) -> tuple[Printed, ...]:
    return tuple(
        Printed(row=catalogue.classifier(model).label, value=value, classifier=model, **column)
        for model, row in zip(MODELS, rows, strict=True)
        for column, value in zip(columns, row, strict=True)
    )


_ERRORS = _printed(
    _TRAIN_AND_TEST_ERRORS,
    {"column": "Training error", "metric": "train_error"},
    {"column": "Test error", "metric": "test_error"},
)
_ENDS = _printed(
    _ACCURACY_RANGES,
    {"column": "Accuracy, lower end", "metric": "accuracy", "like": "rerun_low"},
    {"column": "Accuracy, upper end", "metric": "accuracy", "like": "rerun_high"},
)
_MEANS = "The paper's figures are means of 100 runs, so they should lie near our mean as well."
_RANGES = "The paper gives a range too, so each of its ends should lie near ours. Differences are end to end."

STUDY = TableStudy(
    name="wdbc-five-models",
    label="Xu and Xu: five models",
    source="Ruolan Xu and Qiongjia Xu, “Applying Different Machine Learning Models to Predict Breast Cancer "
    "Risk”.",
    protocol={
        "published": "The features keep their own units, and the models have scikit-learn's old defaults: "
        "liblinear for logistic regression, the dual solver for LinearSVC, and ten trees. The paper gives "
        "few settings; these are what fit its errors. It speaks of both a 70–30 split and a bootstrap, so "
        "its tables are rerun both ways.",
        "today": "The features are scaled on the training part, and the models have today's defaults, with "
        "100 trees. Areas run into the thousands and fractal dimensions stay below one, which holds back the "
        "linear models' solvers and skews their penalties. Scaled, those models should beat the paper.",
    },
    errata=(
        "It puts LinearSVC's poor showing down to the small dataset. The cause is a solver that stops before "
        "it converges on unscaled features.",
        "It describes both a 70–30 split and a bootstrap, which leaves out about 37% of the cases.",
        "Table II is called a confidence interval, but is the range that holds 95% of single runs.",
        "It says that a larger C reduces overfitting. A larger C weakens the regularisation.",
        "It finds the features too little correlated for PCA, and elsewhere calls many strongly related.",
        "It says that RFE cannot run with naive Bayes, yet figure 5 has naive Bayes after selection. Here "
        "logistic regression ranks the features for it, and for figure 7, whose 20 features are not named.",
        "Its abstract's 97.8% comes with no model or split, and no count of 171 test cases gives it. The "
        "rerun takes the forest that its conclusion recommends: ten selected features and 100 trees.",
    ),
    pictures=PICTURES,
    figures=(_rfe, _selection, _trees, _max_features, _penalty, _reductions),
    tables=(
        PrintedTable("Table I", "mean errors, 70–30 splits", HOLD_OUT, _ERRORS, 3, _MEANS),
        PrintedTable("Table II", "range of accuracy, 70–30 splits", HOLD_OUT, _ENDS, 3, _RANGES),
        PrintedTable("Table I, bootstrap", "mean errors", BOOTSTRAP, _ERRORS, 3, _MEANS, "a bootstrap"),
        PrintedTable("Table II, bootstrap", "range of accuracy", BOOTSTRAP, _ENDS, 3, _RANGES, "a bootstrap"),
    ),
)
