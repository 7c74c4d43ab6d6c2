"""Whether a method's probabilities can be believed, and whether acting on them does any good."""

from itertools import groupby

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.memory import remembered

from .subject import Subject
from .thresholds import counts_at

BINS = 10


@remembered
def calibration(subject: Subject) -> pd.DataFrame:
    """A row for each tenth of the probability scale that holds a case."""
    from scipy.stats import binomtest

    held_out, edges = subject.held_out, np.arange(BINS + 1) / BINS
    bins = edges[1:-1].searchsorted(subject.scores)
    rows = []
    for number in np.unique(bins):
        inside = bins == number
        observed = held_out.truth[inside].mean()
        # Neither repeats nor a patient's several cases may narrow the interval.
        patients = len(np.unique(held_out.patient[inside]))
        low, high = binomtest(round(observed * patients), patients).proportion_ci(method="wilson")
        rows.append(
            {
                "low": edges[number],
                "high": edges[number + 1],
                "predicted": subject.scores[inside].mean(),
                "observed": observed,
                "observed_low": min(low, observed),
                "observed_high": max(high, observed),
                "patients": patients,
            }
        )
    return pd.DataFrame(rows).assign(**subject.about)


def calibration_in_words(subject: Subject) -> Headline:
    from sklearn.metrics import brier_score_loss

    truth, table = subject.held_out.truth, calibration(subject)
    share = truth.mean()
    gap = np.average((table["predicted"] - table["observed"]).abs(), weights=table["patients"])
    return Headline(
        f"On average, the risk it states is {100 * gap:.1f} percentage points from the risk observed.",
        f"It expects {subject.scores.mean():.1%} of cases to be {subject.cohort.positive}; {share:.1%} are. "
        f"Its Brier score is {brier_score_loss(truth, subject.scores.clip(0, 1)):.3f}; "
        f"giving every case {share:.1%} scores {share * (1 - share):.3f}, and lower is better.",
    )


@remembered
def net_benefit(subject: Subject) -> pd.DataFrame:
    """Cases found per case tested, less the false alarms weighed by the threshold's odds."""
    thresholds = subject.thresholds[1:-1]
    tp, fp, tn, fn = counts_at(subject.held_out, thresholds)
    odds, total = thresholds / (1 - thresholds), tp + fp + tn + fn
    columns = {
        "threshold": thresholds,
        "net_benefit": (tp - odds * fp) / total,
        "flag_all": (tp + fn - odds * (fp + tn)) / total,
        "flag_none": 0.0,
    }
    return pd.DataFrame(columns | subject.about)


def benefit_in_words(subject: Subject) -> str:
    table = net_benefit(subject)
    ahead = table["net_benefit"] > table["flag_all"].clip(lower=0) + 1e-12
    runs = [list(run) for is_ahead, run in groupby(table.index, ahead.get) if is_ahead]
    if not runs:
        return "At no threshold does it beat both flagging everyone and flagging no one."
    longest = table.loc[max(runs, key=len), "threshold"]
    span = " to ".join(dict.fromkeys(f"{end:.0%}" for end in (longest.min(), longest.max())))
    return f"It beats both flagging everyone and flagging no one at thresholds of {span}."
