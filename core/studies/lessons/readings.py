"""Three sound experiments that are easy to misread. They run through the engine like any other."""

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.gather import gather
from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.analysis.stats.metrics import Counts, counts, rate
from mammobench.core.engine.results import Results
from mammobench.core.engine.settings import Settings
from mammobench.core.methods import catalogue
from mammobench.core.studies.papers import ddsm, xu
from mammobench.core.studies.spread import per_split
from mammobench.core.words import plural

RATES = ("accuracy", "sensitivity", "specificity")
MOST_CLUSTERS = 4
RIVALS = ("lda", "knn", "linear-svc", "random-forest", "xgboost")  # unlike in kind, close in accuracy
MOST_SHUFFLES = 10
# For the Wisconsin diagnostic table.
SHUFFLE_SETTINGS = Settings.of(reducers=["none"], classifiers=RIVALS, test_size=0.3, repeats=MOST_SHUFFLES)
SCALING_SPLITS = 20
# Assumed, not measured: about what the best methods reach on the Wisconsin tables.
SENSITIVITY, SPECIFICITY = 0.96, 0.98


def cluster_settings(clusters: int) -> Settings:
    """For the original Wisconsin table."""
    return Settings.of(reducers="kmeans-label", classifiers="svm-rbf", features=clusters, folds=5)


def blind_spots(results: Results) -> pd.DataFrame:
    """Always answering “normal” on the DDSM study's class counts, beside `cluster_settings`' results."""
    (outcome,) = results.outcomes
    each = outcome.combination
    tests = {
        "Always say “normal”": (
            "The DDSM study's published class counts",
            (0, 0, ddsm.NORMAL, ddsm.BENIGN + ddsm.MALIGNANT),
        ),
        f"K-Means with {plural(each.n_features or 0, 'cluster')} + SVM": (
            results.cohort.label,
            [int(count.item()) for count in counts(gather(results, each.protocol, [outcome]))],
        ),
    }
    return pd.DataFrame(
        {"method": method, "data": data}
        | {name: float(rate(Counts(*np.array(found)), name)) for name in RATES}
        | dict(zip(Counts._fields, found, strict=True))
        for method, (data, found) in tests.items()
    )


def blind_spots_in_words(table: pd.DataFrame) -> Headline:
    always, clusters = (row for _, row in table.iterrows())
    return Headline(
        f"{clusters['method']} is {clusters['accuracy']:.0%} accurate, and finds {clusters['tp']} of "
        f"{clusters['tp'] + clusters['fn']} cancers.",
        f"Among the DDSM study's {always['tn'] + always['fn']:,} ROIs, always saying “normal” is "
        f"{always['accuracy']:.0%} accurate, and misses all {always['fn']:,} abnormal ones.",
    )


def lottery(results: Results, shuffles: int) -> pd.DataFrame:
    """Every rival's accuracy on the first of `SHUFFLE_SETTINGS`' splits. Only a clear first is a winner."""
    table = pd.DataFrame(
        {
            "shuffle": shuffle,
            "classifier": (name := outcome.combination.classifier.name),
            "method": catalogue.classifier(name).label,
            "accuracy": accuracy,
        }
        for outcome in results.outcomes
        for shuffle, accuracy in enumerate(per_split(results, outcome, "accuracy")[:shuffles], start=1)
    )
    table["top"] = table["accuracy"] == table.groupby("shuffle")["accuracy"].transform("max")
    table["winner"] = table["top"] & (table.groupby("shuffle")["top"].transform("sum") == 1)
    return table


def lottery_in_words(table: pd.DataFrame) -> Headline:
    shuffles, winners = table["shuffle"].nunique(), table.loc[table["winner"], "method"].unique()
    setting = "The data and the methods never change: only which 30% of the cases are held out."
    if len(winners) < 2:
        verdict = f"{winners[0]} looks like the best method" if len(winners) else "the lead is shared"
        return Headline(f"After {plural(shuffles, 'shuffle')}, {verdict}.", setting)
    by_method = table.groupby("method")["accuracy"]
    swing, gap = (by_method.max() - by_method.min()).max(), np.ptp(by_method.mean())
    return Headline(
        f"{shuffles} shuffles of the same data give {len(winners)} different winners.",
        f"One method's accuracy moves by up to {100 * swing:.1f} points between shuffles, while the "
        f"{len(RIVALS)} methods' averages lie within {100 * gap:.1f}. {setting}",
    )


def scaling_settings(scale: bool) -> Settings:
    """For the Wisconsin diagnostic table, with the solvers and the forest of Xu and Xu's day."""
    return Settings.of(
        reducers="none",
        classifiers=["logistic", "linear-svc", "random-forest"],
        params=xu.OLD_DEFAULTS,
        test_size=0.3,
        repeats=SCALING_SPLITS,
        scale=scale,
    )


def errors(results: Results) -> pd.DataFrame:
    """Each method's test error on each of `scaling_settings`' splits."""
    return pd.DataFrame(
        {
            "classifier": (name := outcome.combination.classifier.name),
            "method": catalogue.classifier(name).label,
            "scaled": results.settings.scale,
            "split": split,
            "test_error": error,
            "converged": not fit.note,
        }
        for outcome in results.outcomes
        for split, (fit, error) in enumerate(
            zip(outcome.fits, per_split(results, outcome, "test_error"), strict=True)
        )
    )


def errors_in_words(table: pd.DataFrame) -> Headline:
    mean = table.groupby("classifier")["test_error"].mean()
    svc = table[table["classifier"] == "linear-svc"]
    return Headline(
        f"{'Scaled' if table['scaled'].all() else 'Unscaled'}, LinearSVC gets {mean['linear-svc']:.1%} "
        f"of cases wrong, against the forest's {mean['random-forest']:.1%}.",
        f"Its solver stopped before converging on {(~svc['converged']).sum()} of {len(svc)} splits, and its "
        f"error ranged from {svc['test_error'].min():.1%} to {svc['test_error'].max():.1%}.",
    )
