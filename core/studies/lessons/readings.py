"""Three sound experiments that are easy to misread. They run through the engine like any other."""

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.gather import gather
from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.data.wisconsin import wbc, wdbc
from mammobench.core.engine.results import Results
from mammobench.core.methods import catalogue
from mammobench.core.stats.metric_kinds import Counts, counts
from mammobench.core.stats.metrics import rate
from mammobench.core.studies.papers import ddsm, xu
from mammobench.core.studies.spec import Part
from mammobench.core.studies.spread import per_split
from mammobench.core.words import plural

RATES = ("accuracy", "sensitivity", "specificity")
MOST_CLUSTERS = 4
RIVALS = ("lda", "knn", "linear-svc", "random-forest", "xgboost")  # unlike in kind, close in accuracy
MOST_SHUFFLES = 10
SCALING_SPLITS = 20
_HOLD_OUTS = {"reducers": "none", "test_size": 0.3}
SHUFFLED = Part("shuffled", wdbc, _HOLD_OUTS | {"classifiers": RIVALS, "repeats": MOST_SHUFFLES})
# With the solvers and the forest of Xu and Xu's day. Today's practice changes nothing but the scaling.
_OLD = {"classifiers": ["logistic", "linear-svc", "random-forest"], "params": xu.OLD_DEFAULTS, "scale": False}
SCALING = Part("scaling", wdbc, _HOLD_OUTS | _OLD | {"repeats": SCALING_SPLITS}, {"scale": True})
# Assumed, not measured: about what the best methods reach on the Wisconsin tables.
SENSITIVITY, SPECIFICITY = 0.96, 0.98


def clustered(clusters: int) -> Part:
    return Part("clusters", wbc, {"reducers": "kmeans-label", "classifiers": "svm-rbf", "features": clusters})


def blind_spots(results: Results) -> tuple[pd.DataFrame, Headline]:
    """Always answering “normal” on the DDSM study's class counts, beside `clustered`'s results."""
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
    table = pd.DataFrame(
        {"method": method, "data": data}
        | {name: float(rate(Counts(*np.array(found)), name)) for name in RATES}
        | dict(zip(Counts._fields, found, strict=True))
        for method, (data, found) in tests.items()
    )
    always, clusters = (row for _, row in table.iterrows())
    return table, Headline(
        f"{clusters['method']} is {clusters['accuracy']:.0%} accurate, and finds {clusters['tp']} of "
        f"{clusters['tp'] + clusters['fn']} cancers.",
        f"Among the DDSM study's {always['tn'] + always['fn']:,} ROIs, always saying “normal” is "
        f"{always['accuracy']:.0%} accurate, and misses all {always['fn']:,} abnormal ones.",
    )


def _by_split(results: Results, measure: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "classifier": (name := outcome.combination.classifier.name),
            "method": catalogue.classifier(name).label,
            "split": split,
            measure: value,
            "converged": not outcome.fits[split].note,
        }
        for outcome in results.outcomes
        for split, value in enumerate(per_split(results, outcome, measure))
    )


def lottery(results: Results, shuffles: int) -> tuple[pd.DataFrame, Headline]:
    """Every rival's accuracy on the first of `SHUFFLED`'s splits. Only a clear first is a winner."""
    table = _by_split(results, "accuracy").drop(columns="converged").query("split < @shuffles")
    table.insert(0, "shuffle", table.pop("split") + 1)
    table["top"] = table["accuracy"] == table.groupby("shuffle")["accuracy"].transform("max")
    table["winner"] = table["top"] & (table.groupby("shuffle")["top"].transform("sum") == 1)
    winners = table.loc[table["winner"], "method"].unique()
    setting = "The data and the methods never change: only which 30% of the cases are held out."
    if len(winners) < 2:
        verdict = f"{winners[0]} looks like the best method" if len(winners) else "the lead is shared"
        return table, Headline(f"After {plural(shuffles, 'shuffle')}, {verdict}.", setting)
    by_method = table.groupby("method")["accuracy"]
    swing, gap = (by_method.max() - by_method.min()).max(), np.ptp(by_method.mean())
    return table, Headline(
        f"{shuffles} shuffles of the same data give {len(winners)} different winners.",
        f"One method's accuracy moves by up to {100 * swing:.1f} points between shuffles, while the "
        f"{len(RIVALS)} methods' averages lie within {100 * gap:.1f}. {setting}",
    )


def errors(results: Results) -> tuple[pd.DataFrame, Headline]:
    """Each method's test error on each of `SCALING`'s splits."""
    table = _by_split(results, "test_error")
    table.insert(2, "scaled", results.settings.scale)
    mean = table.groupby("classifier")["test_error"].mean()
    svc = table[table["classifier"] == "linear-svc"]
    return table, Headline(
        f"{'Scaled' if table['scaled'].all() else 'Unscaled'}, LinearSVC gets {mean['linear-svc']:.1%} "
        f"of cases wrong, against the forest's {mean['random-forest']:.1%}.",
        f"Its solver stopped before converging on {(~svc['converged']).sum()} of {len(svc)} splits, and its "
        f"error ranged from {svc['test_error'].min():.1%} to {svc['test_error'].max():.1%}.",
    )
