"""Each method's curves over the thresholds, as tables."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from mammobench.core.engine.results import Results
from mammobench.core.errors import InputError, unknown_name
from mammobench.core.stats.curves import Columns, calibration_bins, net_benefit, precision_recall
from mammobench.core.stats.held_out import HeldOut
from mammobench.core.stats.roc import mean_roc

from .gather import gather
from .leaderboard import NAMING
from .second_file import require_outcomes


class Curve(NamedTuple):
    points: Callable[[HeldOut], Columns]
    needs_probabilities: bool


def _roc(held_out: HeldOut) -> Columns:
    return dict(zip(("false_positive_rate", "sensitivity"), *mean_roc(held_out), strict=True))


CURVES = {
    "roc": Curve(_roc, needs_probabilities=False),
    "precision_recall": Curve(precision_recall, needs_probabilities=False),
    "calibration": Curve(calibration_bins, needs_probabilities=True),
    "decision": Curve(net_benefit, needs_probabilities=True),
}


def curve_table(results: Results, rows: pd.DataFrame, kind: str) -> pd.DataFrame:
    """The points of each of these finished leaderboard rows that has such a curve, under the row's index."""
    if kind not in CURVES:
        raise unknown_name("curve", kind, CURVES)
    require_outcomes(results.cohort, "A curve")
    frames = []
    for place, about in rows[[*NAMING, "method", "positive", "synthetic"]].to_dict("index").items():
        outcome = results.outcomes[place]
        held_out = gather(results, outcome.combination.protocol, [outcome])
        if held_out.gives_probabilities[0] or not CURVES[kind].needs_probabilities:
            points = pd.DataFrame(about | CURVES[kind].points(held_out))
            frames.append(points.set_axis([place] * len(points)))
    if not frames:
        if rows.empty:
            raise InputError("No method has a result, so there is no curve.")
        raise InputError(
            f"A {kind} curve needs probabilities, which none of these methods gives. "
            "Add one that does, or run them with `calibrate=True`."
        )
    return pd.concat(frames)
