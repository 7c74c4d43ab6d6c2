"""The report's figures, with their captions."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mammobench.core.analysis.compare import views
from mammobench.core.analysis.compare.curves import curve_table
from mammobench.core.analysis.compare.leaderboard import BASELINE, finished_rows, references
from mammobench.core.analysis.compare.verdict import key_to_marks
from mammobench.core.engine.results import Results
from mammobench.core.plots import curves
from mammobench.core.plots.comparison import heat_map, roc_curves
from mammobench.core.stats.metrics import METRICS

LEADING = 5
FEWEST_IN_A_POINT = 5  # patients; a point of one would be her own probability and outcome


@dataclass(frozen=True)
class Exhibit:
    name: str
    caption: str
    figure: go.Figure

    @property
    def spec(self) -> dict[str, Any]:
        return json.loads(self.figure.to_json())


def leading(table: pd.DataFrame, having: str) -> pd.DataFrame:
    """The first few finished rows of a leaderboard that have this metric."""
    return finished_rows(table).dropna(subset=having).head(LEADING)


def _which(rows: pd.DataFrame, table: pd.DataFrame) -> str:
    if len(rows) == 1:
        return rows["method"].iloc[0]
    return "every method" if len(rows) == len(finished_rows(table)) else f"the {len(rows)} leading methods"


def ranking_figures(results: Results, table: pd.DataFrame, metric: str) -> list[Exhibit]:
    figures, positive = [], f"The positive class is “{results.cohort.positive}”."
    if len(finished_rows(table)) > 1:
        words = f"{METRICS[metric].label} of each reducer (rows) with each classifier (columns)."
        grid = views.grid(results, table, metric)
        figures.append(
            Exhibit("heat-map", f"{words} {key_to_marks(table)} {positive}", heat_map(grid, metric))
        )
    if len(rows := leading(table, "auc")):
        rows = table.loc[rows.index.union(references(results, table).dropna(subset="auc").index, sort=False)]
        zoom = bool(rows["auc"].max() > 0.95)
        words = f"ROC curves of {_which(rows, table)}{', top-left corner only' * zoom}."
        words += _averaged(results, rows, "the AUC in the table")
        figure = roc_curves(views.roc_table(results, rows), zoom)
        figures.append(Exhibit("roc-curves", f"{words} {positive}", figure))
    return figures


def clinical_figures(results: Results, table: pd.DataFrame) -> list[Exhibit]:
    """Precision-recall curves, and for methods with probabilities, calibration and decision curves."""
    if not len(rows := leading(table, "ap")):
        return []
    baseline = table.loc[BASELINE]
    share = (baseline["tp"] + baseline["fn"]) / baseline[["tp", "fp", "tn", "fn"]].sum()
    words = f"Precision-recall curves of {_which(rows, table)}."
    words += _averaged(results, rows, "the average precision")
    points = curve_table(results, rows, "precision_recall")
    figures = [Exhibit("precision-recall", words, curves.precision_recall(points, share))]
    if not len(rows := leading(table, "brier")):
        return figures
    whose = _which(rows, table.dropna(subset="brier"))
    whose += " with probabilities" * (1 < len(rows) < len(finished_rows(table)))
    points = curve_table(results, rows, "calibration")
    if len(points := points[points["patients"] >= FEWEST_IN_A_POINT]):
        words = (
            f"Calibration curves of {whose}. A point is a tenth of the probability scale, "
            f"and is drawn if it holds at least {FEWEST_IN_A_POINT} patients."
        )
        figures.append(Exhibit("calibration", words, curves.calibration(points)))
    words = (
        f"Decision curves of {whose}. Net benefit is the cases found per case tested, less the false alarms "
        "weighed by the threshold's odds. A method is of use where it lies above both grey lines."
    )
    points = curve_table(results, rows, "decision")
    return [*figures, Exhibit("decision-curves", words, curves.decision(points, share))]


def _averaged(results: Results, rows: pd.DataFrame, area: str) -> str:
    several = len(results.outcomes[rows.index[0]].fits) > 1
    return f" Each averages its splits' curves, so its area is {area}." * several
