"""What a test's sensitivity and specificity come to among women with another share of the disease."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.stats.metric_kinds import Counts
from mammobench.core.stats.metrics import METRICS, rate
from mammobench.core.words import plural

WOMEN = 1000
# Where a prevalence slider stops: finely near screening's few in a thousand, coarsely beyond.
PREVALENCES = (0.001, 0.002, 0.003, 0.005, 0.007, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9)
SCREENING_PREVALENCE = 0.005
OUTCOMES = {"tp": "found", "fn": "missed", "fp": "false alarms", "tn": "cleared"}


@dataclass(frozen=True)
class Screening:
    """All three are fractions. PPV and NPV are exact, and do not come from the rounded women."""

    sensitivity: float
    specificity: float
    prevalence: float

    @property
    def shares(self) -> Counts:
        sick, well = self.prevalence, 1 - self.prevalence
        tp, tn = sick * self.sensitivity, well * self.specificity
        return Counts(*np.array([tp, well - tn, tn, sick - tp]))

    @property
    def ppv(self) -> float:
        return float(rate(self.shares, "ppv"))

    @property
    def npv(self) -> float:
        return float(rate(self.shares, "npv"))

    @property
    def women(self) -> dict[str, int]:
        """Whole women for each of `OUTCOMES`, who add up to `WOMEN`."""
        sick = round(WOMEN * self.prevalence)
        tp, tn = round(sick * self.sensitivity), round((WOMEN - sick) * self.specificity)
        return {"tp": tp, "fn": sick - tp, "fp": WOMEN - sick - tn, "tn": tn}


def women_table(screening: Screening) -> pd.DataFrame:
    """A row for each outcome: its whole women, and the number before rounding."""
    columns = {
        "outcome": list(OUTCOMES.values()),
        "women": [screening.women[name] for name in OUTCOMES],
        "expected": [WOMEN * float(getattr(screening.shares, name)) for name in OUTCOMES],
    }
    return pd.DataFrame(columns | _facts(screening))


def predictive_values(
    sensitivity: float, specificity: float, prevalences: Sequence[float] = PREVALENCES
) -> pd.DataFrame:
    """PPV and NPV at each prevalence."""
    return pd.DataFrame(_facts(Screening(sensitivity, specificity, each)) for each in sorted(prevalences))


def _facts(screening: Screening) -> dict[str, float]:
    return vars(screening) | {"ppv": screening.ppv, "npv": screening.npv}


def in_words(screening: Screening) -> Headline:
    women = screening.women
    answer = (
        f"Among {WOMEN:,} women, {women['tp'] + women['fn']:,} with the disease, it finds {women['tp']:,} "
        f"and raises {plural(women['fp'], 'false alarm')}."
    )
    # Rounded to 100%, it would say that a rare disease is never missed.
    npv = "over 99.99%" if 0.9999 < screening.npv < 1 else f"{screening.npv:.2%}"
    sentences = [
        "No woman is flagged, so there is no PPV."
        if np.isnan(screening.ppv)
        else f"Of the women it flags, {METRICS['ppv'].show(screening.ppv)} have the disease (PPV).",
        "No woman is cleared, so there is no NPV."
        if np.isnan(screening.npv)
        else f"Of those it clears, {npv} are free of it (NPV).",
    ]
    return Headline(answer, " ".join(sentences))
