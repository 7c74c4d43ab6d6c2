"""Published figures beside their reruns. Whatever was published is amber, and says so."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mammobench.core.analysis.compare.leaderboard import BASELINE
from mammobench.core.analysis.compare.sweep import Axis
from mammobench.core.engine.results import Results
from mammobench.core.methods import catalogue
from mammobench.core.studies.ranking import FOLD_COLUMNS
from mammobench.core.studies.spread import MEASURES, baseline

from . import sweep, theme

PUBLISHED = "#D98E04"
OFF_SCALE = 0.7  # a rate this low would squash the others, which lie above 0.9
_AXES = {"n_features": "Feature count", "trees": "Trees", "max_features": "Max features", "C": "C"}
_SYMBOLS = ("circle", "square", "triangle-up", "diamond")
_WORDS: dict[str, Any] = {"mode": "text", "showlegend": False, "hoverinfo": "skip", "hovertemplate": None}
_COLOURS = (theme.GREY, theme.ACCENT, "#009E73", "#CC79A7")


def _panels(rows: Sequence[str], titles: Sequence[str], **x_axis: Any) -> dict[str, Any]:
    """A layout of panels side by side, which share a y axis of names."""
    names = {"tickvals": list(range(len(rows))), "ticktext": [theme.text(row) for row in rows]}
    layout: dict[str, Any] = {
        "yaxis": theme.axis(range=[len(rows) - 0.5, -0.7], zeroline=False, fixedrange=True, **names),
        "legend": theme.legend_above(itemclick=False, itemdoubleclick=False),
    }
    gap = 0.04
    width = (1 + gap) / len(titles)
    for place, title in enumerate(titles):
        domain = [place * width, min((place + 1) * width - gap, 1)]
        look = {"domain": domain, "anchor": "y", "showgrid": True, "zeroline": False, "tickangle": 0}
        layout[f"xaxis{_number(place)}"] = theme.axis(title, **(look | {"nticks": 6} | x_axis))
    return layout


def _number(place: int) -> str:
    return str(place + 1) if place else ""


def _marks(x: Any, y: Any, name: str, place: int, **more: Any) -> dict[str, Any]:
    points = {"x": np.asarray(x, float).tolist(), "y": np.asarray(y, float).tolist()}
    on = {"xaxis": f"x{_number(place)}", "name": name, "legendgroup": name, "cliponaxis": False}
    return {"type": "scatter", "mode": "markers", "hovertemplate": "%{x:.1%}"} | points | on | more


def _named_once(traces: list[dict[str, Any]]) -> list[dict[str, Any]]:
    seen: set[str] = set()
    traces = [trace for trace in traces if len(trace["x"])]
    for trace in traces:
        trace.setdefault("showlegend", trace["name"] not in seen)
        seen.add(trace["name"])
    return traces


def beside(table: pd.DataFrame) -> go.Figure:
    """Of `verdicts.beside`: a panel for each measure."""
    rows, metrics = list(table["row"].unique()), list(table["metric"].unique())
    table = table.assign(y=table["row"].map(rows.index))
    layout = _panels(rows, [MEASURES[name] for name in metrics])
    traces, notes = [], []
    for place, metric in enumerate(metrics):
        cells = table[table["metric"] == metric]
        is_off = (cells["published"] < OFF_SCALE) & (not metric.endswith("error"))
        notes += [_off_scale(cell, place) for _, cell in cells[is_off].iterrows()]
        cells = cells[~is_off]
        traces += _ours(cells.drop_duplicates("row").dropna(subset="rerun_mean"), place)
        traces += _theirs(cells, place)
        drawn = cells[["published", "rerun_low", "rerun_high"]]
        low, high = drawn.min(axis=None), drawn.max(axis=None)
        layout[f"xaxis{_number(place)}"] |= _share_axis(low, high, len(metrics))
    return theme.figure(_named_once(traces), height=110 + 72 * len(rows), annotations=notes, **layout)


def _share_axis(low: float, high: float, panels: int) -> dict[str, Any]:
    """Room for labels at both ends, and whole per cents for ticks."""
    room = 0.09 * (high - low) + 0.002
    step = next(
        step for step in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5) if high - low <= step * max(11 / panels, 3)
    )
    ticks = np.arange(0, 1 + step / 2, step).tolist()
    return {"range": [low - room, high + room], "tickvals": ticks, "tickformat": ".0%"}


def _ours(cells: pd.DataFrame, place: int) -> list[dict[str, Any]]:
    band = {
        "type": "bar",
        "orientation": "h",
        "base": cells["rerun_low"].tolist(),
        "width": 0.26,
        "marker": {"color": theme.faint(theme.ACCENT, 0.35)},
        "customdata": cells["rerun_high"].tolist(),
        "hovertemplate": "%{base:.1%} to %{customdata:.1%}",
    }
    widths = _marks(cells["rerun_high"] - cells["rerun_low"], cells["y"], "Our range", place, **band)
    tick = {"symbol": "line-ns", "size": 19, "line": {"color": theme.ACCENT, "width": 4}}
    # Plotly would set a label against the tick, so the labels are a trace of their own.
    label = _WORDS | {
        "text": [f"{mean:.1%}" for mean in cells["rerun_mean"]],
        "textfont": {"size": theme.FONT_SIZE},
    }
    return [
        widths,
        _marks(cells["rerun_mean"], cells["y"], "Our mean", place, marker=tick),
        _marks(cells["rerun_mean"], cells["y"] + 0.33, "Our mean, written", place, **label),
    ]


def _theirs(cells: pd.DataFrame, place: int) -> list[dict[str, Any]]:
    is_outside = ~cells["within_range"].fillna(True).astype(bool)
    return [
        _marks(
            rows["published"],
            rows["y"] - 0.06,
            name,
            place,
            mode="markers+text",
            marker={"symbol": symbol, "size": 15, "color": colour, "line": {"color": theme.INK, "width": 1}},
            text=[f"<b>{value:.1%}</b>" for value in rows["published"]],
            textposition="top center",
            textfont={"size": theme.FONT_SIZE},
        )
        for rows, name, symbol, colour in (
            (cells[~is_outside], "Published", "diamond", PUBLISHED),
            (cells[is_outside], "Published, outside our range", "x", theme.DISEASE),
        )
    ]


def _off_scale(cell: pd.Series, place: int) -> dict[str, Any]:
    colour = theme.DISEASE if cell["within_range"] is False else PUBLISHED
    words = f"<span style='color:{colour}'>◀</span> <b>published {cell['published']:.1%}</b>"
    if pd.notna(cell["rerun_mean"]):
        words += f"<br>ours {cell['rerun_mean']:.1%}" + ": outside" * (cell["within_range"] is False)
    at = {"x": 0, "xref": f"x{_number(place)} domain", "y": cell["y"], "xanchor": "left", "align": "left"}
    return {"text": words, "showarrow": False, "font": {"size": theme.FONT_SIZE}} | at


def gains(table: pd.DataFrame) -> go.Figure:
    """Of `ranking.beside`: the gain over each side's own baseline, in the paper's order of merit."""
    table = table.sort_values("published_rank", kind="stable", ignore_index=True)
    sides = (("published", "Published", PUBLISHED), ("rerun", "Our rerun", theme.ACCENT))
    titles, traces, reach = [], [], [0.0]
    for place, (side, name, colour) in enumerate(sides):
        rows = table.dropna(subset=f"{side}_mean")
        over = f"<br>points over {rows[f'{side}_baseline'].iloc[0]:.1%}" if len(rows) else ""
        titles.append(f"<b>{name}</b>{over}")
        folds = 100 * rows[FOLD_COLUMNS[side]].sub(rows[f"{side}_baseline"], axis=0).to_numpy(float)
        bars = {"type": "bar", "orientation": "h", "marker": {"color": theme.faint(colour, 0.55)}}
        hover = {"hovertemplate": "%{x:+.1f} points"}
        dots = {"marker": {"color": colour, "size": 7}, "showlegend": False}
        labels = [
            f"  {mean:.1%}" + ("" if pd.isna(rank) else f" <b>#{rank}</b>")
            for mean, rank in zip(rows[f"{side}_mean"], rows[f"{side}_rank"], strict=True)
        ]
        words = _WORDS | {
            "text": labels,
            "textposition": "middle right",
            "textfont": {"size": theme.FONT_SIZE},
        }
        traces += [
            _marks(100 * rows[f"{side}_gain"], rows.index, name, place, **bars, **hover),
            _marks(folds.ravel(), rows.index.repeat(folds.shape[1]), name, place, **dots, **hover),
            _marks(folds.max(axis=1, initial=0), rows.index, name, place, **words),
        ]
        reach += folds.ravel().tolist()
    low, high = min(reach), max(reach)
    step = 10 if high - low < 30 else 20
    scale = {  # with room for the labels
        "range": [low - 0.04 * (high - low), high + 0.8 * (high - low)],
        "tickvals": [tick for tick in range(-100, 100, step) if low <= tick <= high + step / 2],
    }
    zero = {"zeroline": True, "zerolinecolor": theme.GREY, "zerolinewidth": 2}
    layout = _panels(table["method"].tolist(), titles, side="top", **scale, **zero)
    layout["yaxis"] |= {"showgrid": False}
    return theme.figure(
        _named_once(traces), height=100 + 29 * len(table), barmode="overlay", showlegend=False, **layout
    )


def variants(table: pd.DataFrame) -> go.Figure:
    """Of a `PaperFigure` with no x: each classifier's means under each variant."""
    models, metrics = list(table["classifier"].unique()), list(table["metric"].unique())
    lines, traces = list(table["line"].unique()), []
    for (line, metric), rows in table.groupby(["line", "metric"], sort=False):
        style = lines.index(line)
        y = rows["classifier"].map(models.index) + 0.15 * (style - (len(lines) - 1) / 2)
        marker = {"symbol": _SYMBOLS[style], "color": _COLOURS[style], "size": 14}
        traces.append(_marks(rows["rerun_mean"], y, str(line), metrics.index(metric), marker=marker))
    labels = [catalogue.classifier(name).label for name in models]
    scale = _share_axis(table["rerun_mean"].min(), table["rerun_mean"].max(), len(metrics))
    # Five panels leave no room for a per cent sign on every tick.
    scale["ticktext"] = [f"{100 * tick:.0f}" for tick in scale["tickvals"]]
    layout = _panels(labels, [f"{MEASURES[name]}, %" for name in metrics], **scale)
    return theme.figure(_named_once(traces), height=130 + 56 * len(models), **layout)


def curves(table: pd.DataFrame, along: str, metric: str, results: Results, bands: bool) -> go.Figure:
    """Of a `PaperFigure` with an x, as a sweep: lines, or a heat map if they differ only in their count."""
    rows = table[table["metric"] == metric].reset_index(drop=True)
    names = {"rerun_mean": metric, "rerun_low": f"{metric}_low", "rerun_high": f"{metric}_high"}
    points = rows.rename(columns=names | _AXES | {"line": "method"})
    if "method" not in points:
        return sweep.surface(points, _axis(along, rows), _axis("n_features", rows), metric)
    level = baseline(results, next(iter(results.splits)), metric)
    points.loc[BASELINE, ["method", metric]] = f"Baseline: always {results.cohort.negative}", level
    figure = sweep.lines(points, _axis(along, rows), metric, bands=bands, training=False)
    if rows["reducer"].nunique() > 1:  # one classifier, and so one colour
        for line, reducer in rows.groupby("line")["reducer"].first().items():
            selector = {"name": line, "mode": "lines+markers"}
            figure.update_traces({"line": {"dash": theme.dash(reducer)}}, selector)
    return figure


def _axis(column: str, rows: pd.DataFrame) -> Axis:
    stops = tuple(sorted(rows[column].unique()))
    ends = stops[0], stops[-1]
    return Axis(
        name=column, label=_AXES[column], help="", positions=stops, usual=ends, phrase="", log=column == "C"
    )
