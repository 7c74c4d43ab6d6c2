"""The FROC curve: findings found against false prompts a film."""

import numpy as np
import plotly.graph_objects as go

from mammobench.core.mammography.froc import RATES, Froc

from . import theme


def froc_curve(froc: Froc, rate: float) -> go.Figure:
    """Drawn as steps, which is how it is read, with a dot at `rate` false prompts a film."""
    reach = max(*RATES, rate)
    curve = froc.curve[froc.curve["false_prompts_per_film"] <= reach]
    steps = curve.drop_duplicates("tp")  # the corners: a big collection has a row for each of 200,000 prompts
    found = froc.at(rate)["sensitivity"]
    line = {
        "x": np.r_[steps["false_prompts_per_film"], reach],
        "y": np.r_[steps["sensitivity"], froc.at(reach)["sensitivity"]],
        "mode": "lines",
        "line": {"color": theme.ACCENT, "width": 3, "shape": "hv"},
        "hovertemplate": "Finds %{y:.0%} at %{x:.2f} false prompts a film<extra></extra>",
    }
    chosen = {
        "x": [rate],
        "y": [found],
        "mode": "markers+text",
        "text": [f"<b>{found:.0%}</b>"],
        "textposition": "top center",
        "marker": {"color": theme.DISEASE, "size": 14},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    return theme.figure(
        [{"type": "scatter"} | trace for trace in (line, chosen)],
        xaxis=theme.axis(
            "False prompts a film", range=[-0.01 * reach, 1.02 * reach], showgrid=True, zeroline=False
        ),
        yaxis=theme.axis("Findings found (sensitivity)", range=[0, 1.08], tickformat=".0%", zeroline=False),
        showlegend=False,
    )
