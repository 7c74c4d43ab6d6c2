"""Figures of what a dataset holds."""

import math
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mammobench.core.data.dataset import Cohort

from . import theme

MOST_GAPS = 20
_ACROSS = 3
_MOST_NUMBERED = 14  # with more columns, correlations do not fit their cells
_PANEL = 230  # pixels
_COLOURS = (theme.HEALTHY, theme.DISEASE)


def balance(table: pd.DataFrame) -> go.Figure:
    """Of a `class_table`: a bar for each class."""
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": table["cases"].tolist(),
        "text": [f"{row.cases:,} ({row.share:.1%})" for row in table.itertuples()],
        "textposition": "outside",
        "textfont": {"size": theme.FONT_SIZE + 1},
        "cliponaxis": False,
        "marker": {"color": [_COLOURS[truth] for truth in table["truth"]]},
        "hoverinfo": "skip",
    }
    return theme.figure(
        [trace],
        height=110,
        bargap=0.18,
        xaxis={"visible": False, "fixedrange": True, "range": [0, 1.3 * table["cases"].max()]},
        yaxis=_names_down(table["class"]),
    )


def _names_down(names: pd.Series) -> dict[str, Any]:
    return theme.names_axis([theme.short(name, 36) for name in names], down=True)


def histograms(table: pd.DataFrame) -> go.Figure:
    """Of `distributions`: a panel for each column."""
    columns = list(table.groupby("column", sort=False))
    across = min(len(columns), _ACROSS)
    down = math.ceil(len(columns) / across)
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {}
    for place, (name, rows) in enumerate(columns):
        number, (row, column) = str(place + 1) if place else "", divmod(place, across)
        on = {"xaxis": f"x{number}", "yaxis": f"y{number}", "showlegend": not place}
        traces += [_bars(part) | on for _, part in rows.groupby("truth")]
        values = rows.loc[rows["truth"] == 0, "value"].dropna()
        ticks = {"tickvals": list(range(len(values))), "ticktext": [theme.short(each, 12) for each in values]}
        layout[f"xaxis{number}"] = theme.axis(
            theme.short(name, 32),
            anchor=f"y{number}",
            domain=_span(column, across, 0.2),
            fixedrange=True,
            **(ticks if len(values) else {}),
        ) | {"tickfont": {"size": 13}}
        layout[f"yaxis{number}"] = theme.axis(
            "" if column else "Share of class",
            anchor=f"x{number}",
            domain=_span(down - 1 - row, down, 0.44),
            tickformat=".0%",
            nticks=5,
            fixedrange=True,
        ) | {"tickfont": {"size": 13}}
    height = 40 + _PANEL * down + 60 * (down == 1)
    return theme.figure(traces, height, barmode="overlay", legend=theme.legend_above(), **layout)


def _span(place: int, count: int, gap: float) -> list[float]:
    """Where one of some equal panels lies, from 0 to 1."""
    return [place / (count - gap), (place + 1 - gap) / (count - gap)]


def _bars(rows: pd.DataFrame) -> dict[str, Any]:
    """One class of one column. Ranges overlap; values stand side by side."""
    truth = int(rows["truth"].iloc[0])
    if rows["value"].isna().all():
        shape = {
            "x": ((rows["from"] + rows["to"]) / 2).tolist(),
            "width": (rows["to"] - rows["from"]).tolist(),
            "opacity": 0.65,
        }
        bins = [f"{low:.4g} to {high:.4g}" for low, high in zip(rows["from"], rows["to"], strict=True)]
    else:
        shape = {"x": (np.arange(len(rows)) + 0.4 * truth - 0.2).tolist(), "width": 0.4, "opacity": 0.85}
        bins = [theme.text(value) for value in rows["value"]]
    return shape | {
        "type": "bar",
        "y": rows["share"].tolist(),
        "name": theme.short(rows["class"].iloc[0], 36),
        "legendgroup": str(truth),
        "marker": {"color": _COLOURS[truth], "line": {"width": 0}},
        "hovertext": [f"{words}: {count:,} cases" for words, count in zip(bins, rows["cases"], strict=True)],
        "hoverinfo": "text+name",
    }


def gaps(table: pd.DataFrame, cohort: Cohort) -> go.Figure:
    """Of rows of a `column_table`: the share of each class that lacks a value."""
    table = table.head(MOST_GAPS)
    sides = (
        ("missing_positive", cohort.positive, theme.DISEASE),
        ("missing_negative", cohort.negative, theme.HEALTHY),
    )
    bar = {"type": "bar", "orientation": "h", "hoverinfo": "x+name"}
    return theme.figure(
        [
            bar | {"x": table[column].tolist(), "name": theme.short(name, 36), "marker": {"color": colour}}
            for column, name, colour in sides
        ],
        height=130 + 40 * len(table),
        xaxis=theme.axis("Share of the class with no value", tickformat=".1%", showgrid=True),
        yaxis=_names_down(table["column"]),
        legend=theme.legend_above(),
    )


def cases_each(table: pd.DataFrame) -> go.Figure:
    """Of a `patient_table`."""
    trace = {
        "type": "bar",
        "x": table["cases_each"].tolist(),
        "y": table["patients"].tolist(),
        "texttemplate": "%{y:,}",
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": theme.GREY},
        "hoverinfo": "skip",
    }
    return theme.figure(
        [trace],
        height=300,
        xaxis=theme.axis("Cases of one patient", type="category"),
        yaxis=theme.axis("Patients", range=[0, 1.15 * table["patients"].max()]),
    )


def correlation_map(matrix: pd.DataFrame) -> go.Figure:
    """Of a square table of r, in its order."""
    names, size = [str(name) for name in matrix.columns], len(matrix)
    trace = theme.cells(matrix.to_numpy().round(4).tolist(), theme.DIVERGING, 1, zmin=-1, zmax=1) | {
        "showscale": True,
        "colorbar": {"title": {"text": "r"}, "thickness": 14, "len": 0.6, "outlinewidth": 0},
        "text": [[theme.text(f"{row} and {column}") for column in names] for row in names],
        "hovertemplate": "%{text}<br>r = %{z:.2f}<extra></extra>",
        "texttemplate": "%{z:.2f}" if size <= _MOST_NUMBERED else "",
    }
    labels = [theme.short(name, 28) for name in names]
    return theme.figure(
        [trace],
        height=190 + max(18 * size, min(40 * size, 400)),
        xaxis=theme.names_axis(
            labels, tickangle=-45 if size <= _MOST_NUMBERED else -90, tickfont={"size": 13}
        ),
        yaxis=theme.names_axis(labels, down=True, tickfont={"size": 13}),
    )
