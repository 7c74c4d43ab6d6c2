"""The papers' curves and claims, from the reruns. Claims are paraphrased, and judged on our means."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from mammobench.core.data.wisconsin import wdbc
from mammobench.core.engine.results import Results
from mammobench.core.methods import catalogue
from mammobench.core.words import plural

from . import jamal, xu
from .spec import Claim, Figure, Part, Study
from .spread import per_split, spread, spread_table

ALL = "All 30 features"
FIVE_METRICS = ("accuracy", "ppv", "sensitivity", "specificity", "f1")
SLIGHT = 0.01  # a difference in accuracy that counts as little
NEAR = 3  # features, for a peak to be where the paper has it
MANY_COMPONENTS = 8  # over a quarter of the 30
CAVEAT = (
    "Claims are paraphrased, and judged on our means. Differences of a few tenths of a point can turn round "
    "with other splits."
)


def _name(classifier: str) -> str:
    return catalogue.classifier(classifier).label


def _means(table: pd.DataFrame, along: str, lines: str = "classifier") -> pd.DataFrame:
    return table[table["metric"] == "accuracy"].pivot(index=along, columns=lines, values="rerun_mean")


def _changes(changes: pd.Series, models: Iterable[str]) -> str:
    return ", ".join(f"{_name(model)} {100 * changes[model]:+.1f}".replace(" -", " −") for model in models)


def _kmeans(counts: Results, distances: Results) -> pd.DataFrame:
    table = pd.concat([spread_table(counts), spread_table(distances)], ignore_index=True)
    table = table[table["classifier"] == "svm-rbf"]
    return table.assign(line=[catalogue.reducer(name).label for name in table["reducer"]])


def _kmeans_claims(counts: Results, distances: Results) -> list[Claim]:
    means = _means(_kmeans(counts, distances), "n_features", "reducer")
    behind = (means["pca"] - means["kmeans-label"]).iloc[1:]
    return [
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


def _reductions(pca: Results, _: Results, seven: Results) -> pd.DataFrame:
    table = spread_table(pca)
    components = table["n_features"].map("PCA, {} components".format)
    table["line"] = components.where(table["reducer"] == "pca", ALL)
    return pd.concat([table, spread_table(seven).assign(line="The heat map's seven")], ignore_index=True)


def _reduction_claims(pca: Results, variance: Results, seven: Results) -> list[Claim]:
    means = _means(_reductions(pca, variance, seven), "classifier", "line")
    after_pca = means.filter(like="PCA").max(axis=1) - means[ALL]
    after_seven = means["The heat map's seven"] - means[ALL]
    needed = np.median([fit.n_inputs for fit in variance.outcomes[0].fits])
    return [
        Claim(
            "PCA makes all five models worse.",
            "With the better of 5 and 10 components, the change in accuracy, in points, is: "
            f"{_changes(after_pca, xu.MODELS)}.",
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
            f"The change in accuracy, in points, is: {_changes(after_seven, xu.MODELS)}.",
            tuple(after_seven < 0),
        ),
    ]


def _rfe_claims(rfe: Results) -> list[Claim]:
    means = _means(spread_table(rfe), "n_features")
    peaks, svc = means.idxmax(), means["linear-svc"]
    few = svc.loc[5 - NEAR : 5 + NEAR]
    trio = {wdbc().feature_names.index(name) for name in xu.LOGISTIC_TRIO}
    (fits,) = (
        each.fits
        for each in rfe.outcomes
        if (each.combination.classifier.name, each.combination.n_features) == ("logistic", len(trio))
    )
    same = sum(set(fit.diagnostics["kept"]) == trio for fit in fits)
    return [
        *(
            Claim(
                f"{_name(model)} peaks at about {count} features.",
                f"It peaks at {peaks[model]}, with {means[model].max():.1%}, and has "
                f"{means.loc[count, model]:.1%} at {count}. “About” is taken as within {NEAR}.",
                (abs(peaks[model] - count) <= NEAR,),
            )
            for model, count in xu.PEAKS.items()
        ),
        Claim(
            "LinearSVC does far better on about five features than on all 30.",
            f"It averages {few.mean():.1%} on {few.index[0]} to {few.index[-1]} features, and has "
            f"{svc[30]:.1%} on 30. “Far” is taken as over a point.",
            (few.mean() > svc[30] + SLIGHT,),
        ),
        Claim(
            f"Down to three features, logistic regression keeps {', '.join(xu.LOGISTIC_TRIO)}.",
            f"It keeps just those on {same} of {len(fits)} splits.",
            (same > 0, same > len(fits) / 2),
        ),
    ]


def _selection(*runs: Results) -> pd.DataFrame:
    table = pd.concat([spread_table(each, FIVE_METRICS) for each in runs], ignore_index=True)
    table["line"] = table["n_features"].map({30: ALL, xu.SELECTED: f"{xu.SELECTED} chosen by RFE"})
    return table.dropna(subset="line").sort_values("n_features", ascending=False, kind="stable")


def _selection_claims(*runs: Results) -> list[Claim]:
    means = _means(_selection(*runs), "classifier", "n_features")
    change = means[xu.SELECTED] - means[30]
    return [
        Claim(
            "Feature selection improves every model but naive Bayes.",
            f"With {xu.SELECTED} features, the change in accuracy, in points, is: "
            f"{_changes(change, xu.MODELS)}.",
            tuple((change > 0) == (change.index != "naive-bayes")),
        )
    ]


def _trees(trees: Results, _: Results) -> pd.DataFrame:
    return spread_table(trees, param="trees")


def _tree_claims(trees: Results, best: Results) -> list[Claim]:
    means = _means(_trees(trees, best), "trees", "n_features")
    fewest, most = means.iloc[0], means.iloc[-1]
    accuracies = per_split(best, best.outcomes[0], "accuracy")
    found, reached = spread(accuracies), (accuracies >= xu.BEST_ACCURACY).sum()
    return [
        Claim(
            "More trees raise the accuracy.",
            f"From {fewest.name} to {most.name} trees it rises for {(most > fewest).sum()} of {len(most)} "
            f"feature counts, on average from {fewest.mean():.1%} to {most.mean():.1%}.",
            tuple(most > fewest),
        ),
        Claim(
            f"A forest of 100 trees on about ten features reaches {xu.BEST_ACCURACY:.1%}.",
            f"It does on {reached} of {len(accuracies)} splits. Its mean is "
            f"{found['rerun_mean']:.1%}, and its range {found['rerun_low']:.1%} to "
            f"{found['rerun_high']:.1%}.",
            # The paper gives it as its best, so a lucky split counts for something.
            (reached > 0, found["rerun_mean"] >= xu.BEST_ACCURACY),
        ),
    ]


def _max_features_claims(results: Results) -> list[Claim]:
    means = _means(spread_table(results, param="max_features"), "max_features")["random-forest"]
    return [
        Claim(
            "The forest's “max features” setting matters little.",
            f"Accuracy stays between {means.min():.1%} and {means.max():.1%}. "
            "“Little” is taken as under a point.",
            (np.ptp(means) < SLIGHT,),
        )
    ]


def _penalty_claims(results: Results) -> list[Claim]:
    means = _means(spread_table(results, param="C"), "C")
    change = means.iloc[-1] - means.iloc[0]
    return [
        Claim(
            "A larger C helps logistic regression and the linear SVM, and hurts LinearSVC.",
            f"From C = {means.index[0]:g} to {means.index[-1]:g}, the change in accuracy, in points, is: "
            f"{_changes(change, xu.LINEAR_MODELS)}.",
            tuple((change > 0) == (change.index != "linear-svc")),
        )
    ]


def _curves(param: str | None, measures: tuple[str, ...] = ("accuracy",)) -> Callable[..., pd.DataFrame]:
    return lambda results: spread_table(results, measures, param).assign(
        line=lambda table: table["classifier"].map(_name)
    )


FIGURES: dict[Study, tuple[Figure, ...]] = {
    jamal.STUDY: (
        Figure(
            "Labels or distances",
            "Accuracy of the SVM behind each reducer",
            (jamal.BY_COUNT, jamal.DISTANCES),
            _kmeans,
            _kmeans_claims,
            "n_features",
            jamal.THREE_REDUCERS,
        ),
    ),
    xu.STUDY: (
        Figure(
            "4: RFE", "Accuracy as RFE drops features", (xu.RFE,), _curves(None), _rfe_claims, "n_features"
        ),
        Figure(
            "5: Selection",
            "Five metrics, before and after feature selection",
            (xu.RFE, xu.BAYES_RFE),
            _selection,
            _selection_claims,
        ),
        Figure(
            "6a: Trees",
            "The forest's accuracy by its size",
            (xu.TREES, xu.BEST_FOREST),
            _trees,
            _tree_claims,
            "trees",
        ),
        Figure(
            "6b: Max features",
            "The forest's accuracy by how many features each question may choose from",
            (xu.MAX_FEATURES,),
            _curves("max_features"),
            _max_features_claims,
            "max_features",
        ),
        Figure(
            "7: C",
            "F1 and accuracy by the penalty C, on 20 features",
            (xu.PENALTY,),
            _curves("C", ("f1", "accuracy")),
            _penalty_claims,
            "C",
        ),
        Figure(
            "PCA and seven features",
            "Accuracy with PCA, and with the heat map's features",
            (xu.PCA, xu.VARIANCE, xu.SEVEN),
            _reductions,
            _reduction_claims,
        ),
    ),
}


def is_complete(results: Results) -> bool:
    return all(outcome.status == "ok" for outcome in results.outcomes)


def claim_table(figures: Iterable[Figure], results: dict[Part, Results]) -> pd.DataFrame:
    """A row for each claim whose experiments have all finished."""
    rows = [
        (figure.name, claim.published, claim.rerun, claim.verdict)
        for figure in figures
        if all(is_complete(results[part]) for part in figure.parts)
        for claim in figure.claims(*(results[part] for part in figure.parts))
    ]
    return pd.DataFrame(rows, columns=["figure", "published_claim", "rerun", "verdict"])
