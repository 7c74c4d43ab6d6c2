"""The picture of 1,000 women, and how PPV and NPV follow the prevalence."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from . import theme

ROWS = 20
# In the order of `analysis.prevalence.OUTCOMES`. Shape tells them apart as well as colour.
_MARKERS: tuple[dict[str, Any], ...] = (
    {"color": theme.DISEASE, "symbol": "circle", "size": 13},
    {"color": theme.DISEASE, "symbol": "x", "size": 13},
    {"color": theme.HEALTHY, "symbol": "diamond", "size": 11},
    {"color": theme.faint(theme.GREY, 0.35), "symbol": "circle", "size": 10},
)


def thousand_women(women: pd.DataFrame) -> go.Figure:
    """Of `analysis.prevalence.women_table`: a mark for each woman, filled column by column."""
    traces, start = [], 0
    for outcome, count, marker in zip(women["outcome"], women["women"], _MARKERS, strict=True):
        x, y = np.divmod(np.arange(start, start + count, dtype=np.int16), ROWS)
        start += count
        # An empty trace would drop out of the legend, and "0 missed" is worth reading.
        points = {"x": x, "y": y} if count else {"x": [None], "y": [None]}
        name = f"{count:,} {outcome.removesuffix('s') if count == 1 else outcome}"
        traces.append(
            {"type": "scatter", "mode": "markers", "name": name, "marker": marker, "hoverinfo": "name"}
            | points
        )
    hidden = {"visible": False, "fixedrange": True}
    return theme.figure(
        traces,
        height=400,
        xaxis=hidden | {"range": [-0.7, start / ROWS - 0.3]},
        yaxis=hidden | {"range": [ROWS - 0.3, -0.7]},
        legend=theme.legend_above(font={"size": theme.FONT_SIZE + 3}, itemclick=False, itemdoubleclick=False),
    )


def predictive_curves(values: pd.DataFrame, prevalence: float) -> go.Figure:
    """Of `analysis.prevalence.predictive_values`, with a line at the chosen prevalence."""
    hover = "%{y:.1%} at a prevalence of %{x:.1%}"
    looks = {"ppv": {"color": theme.DISEASE}, "npv": {"color": theme.HEALTHY, "dash": "dash"}}
    traces = [
        theme.line(values["prevalence"], values[name], name.upper(), look | {"width": 3}, hovertemplate=hover)
        for name, look in looks.items()
    ]
    ticks = {"tickvals": [0.001, 0.01, 0.1, 0.5], "ticktext": ["0.1%", "1%", "10%", "50%"]}
    return theme.figure(
        traces,
        height=320,
        xaxis=theme.axis("Prevalence", type="log", showgrid=True, **ticks),
        yaxis=theme.axis(tickformat=".0%", range=[0, 1.03]),
        legend=theme.legend_above(),
        shapes=[theme.upright_line(prevalence)],
    )
