"""Xu and Xu: five classifiers on the Wisconsin diagnostic table, with feature selection and tuning."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from mammobench.core.data.dataset import Dataset
from mammobench.core.data.wisconsin import wdbc
from mammobench.core.methods import catalogue

from .spec import Part, Printed, Study, Table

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
HEAT_MAP_SET = tuple(
    f"mean {name}"
    for name in (
        "radius",
        "texture",
        "smoothness",
        "compactness",
        "concavity",
        "symmetry",
        "fractal dimension",
    )
)
_TRAIN_AND_TEST_ERRORS = ((0.036, 0.051), (0.094, 0.102), (0.002, 0.052), (0.055, 0.062), (0.027, 0.049))
_ACCURACY_RANGES = ((0.923, 0.965), (0.735, 0.940), (0.923, 0.968), (0.916, 0.958), (0.930, 0.971))

OLD_DEFAULTS = {"logistic.solver": "liblinear", "linear-svc.solver": "dual", "random-forest.trees": 10}
_OWN_RANKING = {"rfe.ranker": "classifier"}


@cache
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

STUDY = Study(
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
    parts=(
        HOLD_OUT,
        BOOTSTRAP,
        RFE,
        BAYES_RFE,
        PENALTY,
        PCA,
        VARIANCE,
        SEVEN,
        TREES,
        MAX_FEATURES,
        BEST_FOREST,
    ),
    tables=(
        Table("Table I", "mean errors, 70–30 splits", HOLD_OUT, _ERRORS, 3, _MEANS),
        Table("Table II", "range of accuracy, 70–30 splits", HOLD_OUT, _ENDS, 3, _RANGES),
        Table("Table I, bootstrap", "mean errors", BOOTSTRAP, _ERRORS, 3, _MEANS, "a bootstrap"),
        Table("Table II, bootstrap", "range of accuracy", BOOTSTRAP, _ENDS, 3, _RANGES, "a bootstrap"),
    ),
)
