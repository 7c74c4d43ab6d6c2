"""Each method alone, the added columns alone, and both."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from . import theme

MOST_METHODS = 8
CAPTION = "Bars are 95% intervals. They can overlap though a gain is clear, since the test is paired."


def added_value(table: pd.DataFrame, columns: str) -> go.Figure:
    """Of one protocol's `added_table`. `columns` names what was added."""
    rows = table.head(MOST_METHODS)

    def points(part: str, name: str, shift: float, colour: str, symbol: str) -> dict[str, Any]:
        value, low, high = (rows[part + end] for end in ("", "_low", "_high"))
        bars = {"array": list(high - value), "arrayminus": list(value - low), "color": colour, "width": 0}
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": list(value),
            "y": [place + shift for place in range(len(rows))],
            "marker": {"color": colour, "size": 12, "symbol": symbol},
            "error_x": bars | {"thickness": 2.5},
            "hovertemplate": "AUC %{x:.3f}",
        }

    return theme.figure(
        [
            points("alone", "The method", -0.22, theme.HEALTHY, "circle"),
            points("columns", f"Only {theme.short(columns, 30)}", 0, theme.GREY, "square"),
            points("both", "Both", 0.22, theme.DISEASE, "diamond"),
        ],
        height=120 + 64 * len(rows),
        xaxis=theme.axis("AUC", showgrid=True, zeroline=False),
        yaxis=theme.names_axis(
            [theme.text(name).replace(" + ", " +<br>") for name in rows["method"]],
            down=True,
            ticklabelstandoff=12,
        ),
        legend=theme.legend_above(),
    )
