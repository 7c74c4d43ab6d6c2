"""The Sweep page's figures: lines with bands along one axis, and a heat map over two."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mammobench.core.analysis.compare.leaderboard import BASELINE
from mammobench.core.analysis.compare.sweep import Axis
from mammobench.core.stats.metrics import METRICS

from . import theme

LEAST_SPAN = 0.06  # of the metric's axis


def lines(table: pd.DataFrame, axis: Axis, metric: str, *, bands: bool, training: bool) -> go.Figure:
    """Of `sweep_table`. A method that the axis does not touch is a level line."""
    x_all = table[axis.label].dropna().to_numpy(float)
    ends = [x_all.min(), x_all.max()] if len(x_all) else list(axis.usual)
    behind: list[dict[str, Any]] = []
    front: list[dict[str, Any]] = []
    for method, points in table[table.index != BASELINE].groupby("method", sort=False):
        if points[metric].isna().all():
            continue
        moved = points[axis.label].notna().all()
        points = points.sort_values(axis.label) if moved else points.iloc[[0, 0]]
        x = points[axis.label].to_numpy(float) if moved else np.array(ends)
        colour, reducer = theme.colour(points["classifier"].iloc[0]), points["reducer"].iloc[0]
        line = {"color": colour, "width": 2.5, "dash": "solid" if moved else "dash"}
        name, hover = theme.text(method), f"%{{y:{METRICS[metric].format()}}}"
        trace = theme.line(x, points[metric], name, line, legendgroup=method, hovertemplate=hover)
        front.append(
            trace | {"mode": "lines+markers", "marker": {"symbol": theme.symbol(reducer), "size": 9}}
        )
        if bands:
            behind.append(trace | _band(x, points, metric, colour))
        if training:
            dotted = {"y": points[f"train_{metric}"].to_numpy(), "line": line | {"dash": "dot", "width": 2}}
            behind.append(
                trace | dotted | {"showlegend": False, "hovertemplate": f"{hover} on training cases"}
            )
    return theme.figure(
        [*behind, *front, *_baseline(table, metric, ends)],
        height=460,
        xaxis=_axis(axis, np.unique(x_all)),
        yaxis=_value_axis(table.loc[table.index != BASELINE, metric].dropna(), metric),
        legend=theme.legend_above(),
        showlegend=True,
        hovermode="x unified",
    )


def _value_axis(values: pd.Series, metric: str) -> dict[str, Any]:
    """Never so narrow that noise looks like a peak, or that two ticks read the same."""
    entry, reach = METRICS[metric], {}
    if len(values):
        middle = np.clip(values.mean(), entry.bounds[0] + LEAST_SPAN / 2, entry.bounds[1] - LEAST_SPAN / 2)
        reach = {"autorangeoptions": {"include": [middle - LEAST_SPAN / 2, middle + LEAST_SPAN / 2]}}
    return theme.axis(entry.label, tickformat=entry.format(0), nticks=6, **reach)


def _band(x: np.ndarray, points: pd.DataFrame, metric: str, colour: str) -> dict[str, Any]:
    known = points[metric].notna().to_numpy()
    x, (low, high) = x[known], points.loc[known, [f"{metric}_low", f"{metric}_high"]].to_numpy().T
    outline = {"x": np.concatenate([x, x[::-1]]), "y": np.concatenate([high, low[::-1]])}
    return outline | {
        "mode": "none",
        "fill": "toself",
        "fillcolor": theme.faint(colour, 0.1),
        "hoverinfo": "skip",
        "hovertemplate": "",
        "showlegend": False,
    }


def _baseline(table: pd.DataFrame, metric: str, ends: list[float]) -> list[dict[str, Any]]:
    """Always in the legend. It is drawn only where that does not squash the lines."""
    baseline, values = table.loc[[BASELINE]], table.loc[table.index != BASELINE, metric]
    level = baseline[metric].mean()
    if np.isnan(level):
        return []
    sign = METRICS[metric].sign
    is_near = values.isna().all() or (sign * (values - level)).min() <= max(values.max() - values.min(), 0.05)
    away = f" ({'below' if sign > 0 else 'above'} the chart)"
    name = f"{theme.text(baseline['method'].iloc[0])}, {level:{METRICS[metric].format()}}"
    line = {"type": "scatter", "mode": "lines", "line": {"color": theme.GREY, "width": 2, "dash": "dash"}}
    place = {"x": ends, "y": [level, level]} if is_near else {"x": [None], "y": [None]}
    return [line | place | {"name": name + ("" if is_near else away), "hoverinfo": "skip"}]


def _axis(axis: Axis, values: np.ndarray) -> dict[str, Any]:
    ticks = values[:: -(-len(values) // 16) or 1].tolist()
    scale = {"type": "log" if axis.log else "linear", "tickangle": 0, "zeroline": False}
    return theme.axis(axis.label, tickvals=ticks, ticktext=list(map(axis.spell, ticks)), **scale)


def surface(table: pd.DataFrame, across: Axis, down: Axis, metric: str) -> go.Figure:
    """Of one method's `sweep_table` over two axes."""
    points = table.dropna(subset=[across.label, down.label])
    cells = points.pivot(index=down.label, columns=across.label, values=metric)
    trace = {
        "x": [across.spell(value) for value in cells.columns],
        "y": [down.spell(value) for value in cells.index],
        **theme.heat(cells.to_numpy(float), METRICS[metric].sign),
        "text": cells.map(METRICS[metric].show, na_action="ignore").fillna("").to_numpy().tolist(),
        "texttemplate": "%{text}",
        "hovertemplate": f"{across.label} %{{x}}<br>{down.label} %{{y}}<br>"
        f"{METRICS[metric].label} %{{text}}<extra></extra>",
    }
    places = {"type": "category", "showgrid": False, "fixedrange": True, "tickangle": 0}
    return theme.figure(
        [trace],
        height=max(260, 90 + 36 * len(cells)),
        xaxis=theme.axis(across.label, **places),
        yaxis=theme.axis(down.label, **places),
    )
