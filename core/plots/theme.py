"""One look for every figure. The colours read on light and dark pages, and with colour blindness."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mammobench.core.analysis.stats.metrics import METRICS
from mammobench.core.methods import catalogue

FONT_SIZE = 15
GREY = "#8A8F98"
DISEASE = "#D55E00"
HEALTHY = "#2B8CC4"
ACCENT = "#2B8CC4"
INK = "#10222E"  # for text on the colours below, which are all light enough for it
SEQUENTIAL = ["#F6F4EC", "#DDEBE6", "#B9DCE3", "#8CC7E0", "#5BAEDB"]
DIVERGING = [HEALTHY, "#F4F4F2", DISEASE]

# Mostly Okabe and Ito's colours and Paul Tol's. Methods that often share a chart differ the most.
_PALETTE = (
    *("#2B8CC4", "#E69F00", "#009E73", "#CC79A7", "#A6761D", "#8E7CDB", "#D55E00"),
    *("#999933", "#AA4499", "#EE3377", "#7B6FE8", "#EE7733", "#CC6677"),
)
_DASHES = (
    "solid",
    "dash",
    "dot",
    "dashdot",
    "longdash",
    "longdashdot",
    "2px,6px",
    "12px,3px,2px,3px,2px,3px",
)
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "triangle-down", "star", "cross")


def colour(classifier: str) -> str:
    """A classifier keeps its colour everywhere, and the baseline is grey."""
    names = list(catalogue.CLASSIFIERS)
    return _PALETTE[names.index(classifier) % len(_PALETTE)] if classifier in names else GREY


def dash(reducer: str) -> str:
    return _DASHES[_style(reducer)]


def symbol(reducer: str) -> str:
    return _SYMBOLS[_style(reducer)]


def _style(reducer: str) -> int:
    # The reducers for ROIs take the styles of the last three, which are for tables only.
    place = list(catalogue.REDUCERS).index(reducer)
    return place if place < len(_DASHES) else place - 3


def faint(hex_colour: str, opacity: float = 0.15) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def text(value: object) -> str:
    """Users' words stay words: Plotly would draw tags in them."""
    return html.escape(str(value), quote=False)


def short(name: str, most: int = 18) -> str:
    """A user's name for a column or a class, cut to fit a figure."""
    return text(name if len(name) <= most else f"{name[: most - 1]}…")


def number_format(metric: str, decimals: int = 1) -> str:
    return f".{decimals}%" if METRICS[metric].share else f".{decimals + 2}f"


def axis(title: str = "", /, **more: Any) -> dict[str, Any]:
    font = {"size": FONT_SIZE}
    return {"title": {"text": title, "font": font}, "tickfont": font, "automargin": True, **more}


def heat(values: np.ndarray) -> dict[str, Any]:
    """A heat map of a metric, whose cells carry their own numbers."""
    known = values[np.isfinite(values)]
    # One very poor cell must not make all the others look alike, nor a tiny gap look large.
    ends = (
        {"zmin": min(np.quantile(known, 0.05), known.max() - 0.03), "zmax": known.max()} if len(known) else {}
    )
    return ends | {
        "type": "heatmap",
        "z": values.tolist(),
        "colorscale": [[place / 4, shade] for place, shade in enumerate(SEQUENTIAL)],
        "textfont": {"size": FONT_SIZE, "color": INK},
        "showscale": False,
        "hoverongaps": False,
        "xgap": 3,
        "ygap": 3,
    }


def figure(traces: Sequence[dict[str, Any]], height: int = 440, **layout: Any) -> go.Figure:
    """From plain dicts, unchecked: Plotly's validation costs more than all else on a slider move."""
    base = {
        "height": height,
        "template": {"layout": {}},
        "font": {"size": FONT_SIZE},
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "legend": {"font": {"size": FONT_SIZE}},
        "hoverlabel": {"font": {"size": FONT_SIZE - 1}, "align": "left", "namelength": -1},
    }
    return go.Figure({"data": list(traces), "layout": base | layout}, _validate=False)


def legend_above(**more: Any) -> dict[str, Any]:
    return {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "font": {"size": FONT_SIZE}} | more


def upright_line(x: float) -> dict[str, Any]:
    """A shape that marks a place on the x axis."""
    line = {"color": GREY, "width": 2.5, "dash": "dash"}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}
