"""Whether a method's probabilities can be believed, and whether acting on them does any good."""

from itertools import groupby

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.memory import remembered
from mammobench.core.stats import curves, metrics

from .subject import Subject


@remembered
def calibration(subject: Subject) -> pd.DataFrame:
    return pd.DataFrame(curves.calibration_bins(subject.held_out) | subject.about)


def calibration_in_words(subject: Subject) -> Headline:
    truth, table = subject.held_out.truth, calibration(subject)
    share = truth.mean()
    gap = np.average((table["predicted"] - table["observed"]).abs(), weights=table["patients"])
    return Headline(
        f"On average, the risk it states is {100 * gap:.1f} percentage points from the risk observed.",
        f"It expects {subject.scores.mean():.1%} of cases to be {subject.cohort.positive}; {share:.1%} are. "
        f"Its Brier score is {metrics.value(subject.held_out, 'brier').item():.3f}; "
        f"giving every case {share:.1%} scores {share * (1 - share):.3f}, and lower is better.",
    )


@remembered
def net_benefit(subject: Subject) -> pd.DataFrame:
    return pd.DataFrame(curves.net_benefit(subject.held_out) | subject.about)


def benefit_in_words(subject: Subject) -> str:
    table = net_benefit(subject)
    ahead = table["net_benefit"] > table["flag_all"].clip(lower=0) + 1e-12
    runs = [list(run) for is_ahead, run in groupby(table.index, ahead.get) if is_ahead]
    if not runs:
        return "At no threshold does it beat both flagging everyone and flagging no one."
    longest = table.loc[max(runs, key=len), "threshold"]
    span = " to ".join(dict.fromkeys(f"{end:.0%}" for end in (longest.min(), longest.max())))
    return f"It beats both flagging everyone and flagging no one at thresholds of {span}."
