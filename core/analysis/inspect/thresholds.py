"""One method's held-out scores at other thresholds. Nothing here fits a model."""

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.headline import Headline, diseased, finds, with_interval
from mammobench.core.memory import remembered
from mammobench.core.stats import metrics
from mammobench.core.stats.curves import counts_at
from mammobench.core.stats.held_out import HeldOut
from mammobench.core.stats.roc import mean_roc

from .subject import Subject

CURVE_POINTS = 600


def measured(held_out: HeldOut) -> pd.Series:
    """The first method's counts, metrics and intervals, under the leaderboard's names."""
    return pd.Series({name: values[0] for name, values in metrics.measured(held_out).items()})


@remembered
def operating_point(subject: Subject, threshold: float | None) -> pd.Series:
    return pd.concat([pd.Series({"threshold": subject.marked(threshold)}), measured(subject.at(threshold))])


def rates_in_words(point: pd.Series) -> str:
    specificity = with_interval(point, "specificity", "")
    return f"Sensitivity {with_interval(point, 'sensitivity')}; specificity {specificity}"


def in_words(subject: Subject, point: pd.Series) -> Headline:
    if not subject.has_both_classes:
        return Headline(
            f"{subject.label} is right on {point['accuracy']:.1%} of its test cases.",
            "They are all of one class, so this says little. Test more patients, or use folds.",
        )
    found = finds(point, subject.cohort, subject.combination.protocol)
    return Headline(
        f"{subject.label} {found}.", f"{rates_in_words(point)}; accuracy {point['accuracy']:.1%}."
    )


@remembered
def histogram(subject: Subject) -> pd.DataFrame:
    """Cases per repeat with a score above `low` and up to `high`. The end bins take all beyond them."""
    edges = subject.thresholds[::2]
    below = counts_at(subject.held_out, np.array([-np.inf, *edges[1:-1], np.inf]))
    return pd.DataFrame(
        {"low": edges[:-1], "high": edges[1:], "diseased": np.diff(below.fn), "healthy": np.diff(below.tn)}
    )


@remembered
def path(subject: Subject) -> pd.DataFrame:
    """All splits pooled, from the highest threshold down."""
    distinct = np.unique(subject.scores)
    chosen = distinct[np.linspace(0, len(distinct) - 1, CURVE_POINTS).round().astype(int)]
    thresholds = np.unique([-np.inf, *chosen, *subject.thresholds])[::-1]
    counts = counts_at(subject.held_out, thresholds)
    rates = {name: metrics.rate(counts, name) for name in ("sensitivity", "specificity", "ppv")}
    return pd.DataFrame({"threshold": thresholds} | counts._asdict() | rates)


@remembered
def mean_curve(subject: Subject) -> pd.DataFrame:
    """The Compare page's ROC curve, whose area is the leaderboard's AUC."""
    ((false_alarms, sensitivity),) = mean_roc(subject.held_out)
    return pd.DataFrame({"sensitivity": sensitivity, "specificity": 1 - false_alarms})


def panel_table(subject: Subject, point: pd.Series) -> pd.DataFrame:
    """The numbers of the histogram, the ROC curves and the confusion matrix, one part under another."""
    parts = {
        "confusion matrix": point[list(path(subject).columns)].to_frame().T,
        "histogram": histogram(subject),
        "ROC, splits pooled": path(subject),
        "ROC, mean of splits": mean_curve(subject),
    }
    return pd.concat(parts, names=["part"]).reset_index("part").assign(**subject.about)


@remembered
def average_precision(subject: Subject) -> float:
    """As in the leaderboard."""
    return metrics.value(subject.held_out, "ap").item()


def precision_in_words(subject: Subject, point: pd.Series) -> Headline:
    sick = diseased(subject.cohort)
    answer = (
        "At this threshold it flags no case, so it has no precision."
        if pd.isna(point["ppv"])
        else f"It finds {point['sensitivity']:.1%} of {sick}, and {point['ppv']:.1%} of its flags are right."
    )
    return Headline(
        answer,
        f"Its average precision over all thresholds is {average_precision(subject):.3f}. "
        f"Guessing scores {subject.held_out.truth.mean():.3f}, the share of {sick} here.",
    )
