"""A forest plot: one method's metric, with its interval, in each subgroup."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mammobench.core.analysis.compare.headline import with_interval
from mammobench.core.analysis.compare.subgroups import why_empty
from mammobench.core.analysis.stats.metrics import METRICS

from . import theme

LONGEST_LABEL = 50
CAPTION = "Bars are 95% intervals, the dashed line is the value for all cases, and n counts the cases tested."


def forest(rows: pd.DataFrame, metric: str) -> go.Figure:
    """Of one method's rows of `subgroup_table`, the first of which is all cases."""
    records, places = rows.to_dict("records"), list(range(len(rows)))
    value, low, high = (rows[metric + end].to_numpy(float) for end in ("", "_low", "_high"))
    colour = theme.colour(records[0]["classifier"])
    names = [f"{theme.text(row['subgroup'][:LONGEST_LABEL])}  (n = {row['cases']:,})" for row in records]
    names[0] = f"<b>{names[0]}</b>"
    numbers = [
        why_empty(row, metric) if pd.isna(row[metric]) else with_interval(row, metric, "") for row in records
    ]
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": value.tolist(),
        "y": places,
        "marker": {"color": colour, "size": 13, "symbol": ["diamond"] + ["square"] * (len(rows) - 1)},
        "error_x": {
            "array": np.nan_to_num(high - value).tolist(),
            "arrayminus": np.nan_to_num(value - low).tolist(),
            "color": colour,
            "thickness": 2.5,
            "width": 0,
        },
        "hovertext": numbers,
        "hoverinfo": "text",
        "cliponaxis": False,
    }
    worst, best = METRICS[metric].bounds[:: METRICS[metric].sign]
    furthest = np.nanmax(np.abs(best - np.array([*low, *high, best + 0.05])))
    return theme.figure(
        [
            points,
            {"type": "scatter", "yaxis": "y2", "x": [None], "y": [0]},
        ],  # an axis with no trace is not drawn
        height=90 + 40 * len(rows),
        xaxis=theme.axis(
            METRICS[metric].label,
            tickformat="~%" if METRICS[metric].share else "~f",
            range=sorted([best + 1.05 * furthest * np.sign(worst - best), best]),
            showgrid=True,
            zeroline=False,
        ),
        yaxis=theme.names_axis(names, down=True, ticklabelstandoff=12),
        yaxis2=theme.names_axis(numbers, down=True, ticklabelstandoff=12, overlaying="y", side="right"),
        shapes=[] if np.isnan(value[0]) else [theme.upright_line(value[0]) | {"layer": "below"}],
        showlegend=False,
    )
