"""A case's films side by side, with their outlines and a detector's prompts."""

import base64
import io
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from PIL import Image

from mammobench.core.mammography.cases import Film
from mammobench.core.mammography.froc import HIT, RATES, Froc
from mammobench.core.mammography.viewing import Box, Picture, title, windowed

from . import theme

_GAP_MM = 3
# Lighter than the theme's colours: films are dark on any page.
_COLOURS = {"malignant": "#FF7A33", "benign": "#56B4E9", None: "#C9A7F0"}
_PROMPTS = {True: ("True prompt", "#00E0A0", "cross"), False: ("False prompt", "#F0E442", "x")}
_INK = "#E8E8E8"


class _LightBox:
    """Places the films in a row, in millimetres, so that one zoom serves them all."""

    def __init__(self, films: Sequence[Film]) -> None:
        self.films = {film.name: film for film in films}
        self.sizes = np.array([np.flip(film.shape) * film.microns / 1000 for film in films])
        ends = np.cumsum(self.sizes[:, 0] + _GAP_MM)
        self.lefts = dict(zip(self.films, [0, *ends], strict=False))
        self.whole = np.array([[0, 0], [ends[-1] - _GAP_MM, self.sizes[:, 1].max()]])

    def place(self, film: str, points: Any) -> np.ndarray:
        return (np.reshape(points, (-1, 2)) + 0.5) * self.films[film].microns / 1000 + [self.lefts[film], 0]

    def corners(self, film: str, box: Box) -> np.ndarray:
        return self.place(film, np.subtract(box, 0.5))


def case_figure(
    films: Sequence[Film],
    pictures: Sequence[Picture],
    window: tuple[float, float],
    outlines: bool,
    prompts: pd.DataFrame,
    zoom: tuple[str, Box] | None = None,
) -> go.Figure:
    """Later pictures cover earlier ones. `prompts` are rows of `Froc.prompts`; `zoom` is a part of a film."""
    box = _LightBox(films)
    (left, top), (right, bottom) = box.corners(*zoom) if zoom else box.whole
    hidden = {"visible": False, "zeroline": False, "showgrid": False}
    frame = {
        "x": box.whole[:, 0].tolist(),
        "y": box.whole[:, 1].tolist(),
        "mode": "none",
        "hoverinfo": "skip",
    }
    traces = [frame | {"showlegend": False}, *(_outlines(box) if outlines else ()), *_prompts(box, prompts)]
    return theme.figure(
        [{"type": "scatter"} | trace for trace in traces],
        height=470,
        images=[_image(box, picture, window) for picture in pictures],
        annotations=_labels(box, {picture.film for picture in pictures}),
        xaxis={"range": [left, right], **hidden},
        yaxis={"range": [bottom, top], "scaleanchor": "x", **hidden},
        paper_bgcolor="black",
        plot_bgcolor="black",
        margin={"l": 8, "r": 8, "t": 34, "b": 40},
        showlegend=True,
        legend={
            "orientation": "h",
            "x": 0.5,
            "xanchor": "center",
            "y": 0,
            "yanchor": "top",
            "font": {"size": theme.FONT_SIZE, "color": _INK},
        },
        modebar={"bgcolor": "black", "color": theme.GREY, "activecolor": _INK},
    )


def _image(box: _LightBox, picture: Picture, window: tuple[float, float]) -> dict[str, Any]:
    file = io.BytesIO()
    Image.fromarray(windowed(picture.pixels, *window)).save(file, "JPEG", quality=95)
    (left, top), (right, bottom) = box.corners(picture.film, picture.box)
    return {
        "source": f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}",
        **{"xref": "x", "x": left, "sizex": right - left, "yref": "y", "y": top, "sizey": bottom - top},
        **{"sizing": "stretch", "layer": "below"},
    }


def _labels(box: _LightBox, pictured: set[str]) -> list[dict[str, Any]]:
    labels = []
    for (name, film), width in zip(box.films.items(), box.sizes[:, 0], strict=True):
        style = {"x": box.lefts[name] + width / 2, "showarrow": False, "font": {"color": _INK}}
        labels.append(style | {"text": theme.text(title(film)), "y": 1, "yanchor": "bottom"})
        if name not in pictured:
            labels.append(style | {"text": "No image", "y": 20, "font": {"color": theme.GREY}})
    return labels


def _outlines(box: _LightBox) -> list[dict[str, Any]]:
    """One trace for each legend entry, with gaps between its outlines."""
    points = defaultdict(list)
    hovers: dict[tuple[str | None, bool], list[str]] = defaultdict(list)
    for name, film in box.films.items():
        for finding in film.findings:
            words = [f"Finding {finding.number}: {' and '.join(finding.kinds)}", *finding.keywords]
            for number, outline in enumerate((finding.outline, *finding.cores)):
                if outline is not None:
                    closed = box.place(name, np.vstack([outline, outline[:1], [np.nan] * 2]))
                    points[finding.label, number > 0].append(closed.round(2))
                    hovers[finding.label, number > 0] += ["<br>".join(map(theme.text, words))] * len(closed)
    return [
        {
            "x": np.vstack(parts)[:, 0],
            "y": np.vstack(parts)[:, 1],
            "mode": "lines",
            "name": f"{(label or 'unproven').capitalize()} {'core' if core else 'finding'}",
            "line": {"color": _COLOURS[label], "width": 2 if core else 3, "dash": "dot" if core else "solid"},
            "hovertext": hovers[label, core],
            "hoverinfo": "text",
        }
        for (label, core), parts in points.items()
    ]


def _prompts(box: _LightBox, prompts: pd.DataFrame) -> list[dict[str, Any]]:
    traces = []
    for true, (name, colour, symbol) in _PROMPTS.items():
        rows = prompts[prompts["outcome"].eq(HIT) == true]
        if not rows.empty:
            x, y = np.vstack([box.place(row.film, (row.x, row.y)) for row in rows.itertuples()]).T
            marker = {"symbol": symbol, "size": 13, "color": colour, "line": {"color": "black", "width": 1}}
            hovers = [f"{name}, score {score:.3g}" for score in rows["score"]]
            traces.append(
                {"x": x, "y": y, "mode": "markers", "name": name, "marker": marker}
                | {"hovertext": hovers, "hoverinfo": "text"}
            )
    return traces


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
