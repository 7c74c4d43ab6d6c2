"""One case on the light box, with the controls that choose it and how it is shown."""

import pandas as pd
import streamlit as st

from mammobench.core.errors import InputError
from mammobench.core.mammography import viewing
from mammobench.core.mammography.cases import Case, Film
from mammobench.core.memory import remembered
from mammobench.core.plots.films import case_figure
from mammobench.pages.widgets import keys, show

from .sidebar import Selection

_ALL_VIEWS = "All views"
_MARKS = ("Outlines", "Prompts")
_previews = remembered(viewing.previews)
_close_up = remembered(viewing.close_up)
Zoom = tuple[Film, viewing.Box] | None


def show_case(selection: Selection, rate: float) -> tuple[Case, tuple[float, float]]:
    """Returns the chosen case, and the window's black and white points."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        case = _choose_case(selection.cases)
        zoom = _choose_zoom(case)
        black, white = st.slider(
            "Window",
            value=(0, 100),
            format="%d%%",
            key=keys.FILM_WINDOW,
            help="The range of brightness that is spread from black to white. Narrow it for more contrast.",
            **keys.KEPT,
        )
        marks = st.pills(
            "Show",
            _MARKS,
            selection_mode="multi",
            default=_MARKS,
            key=keys.FILM_MARKS,
            help="Outlines mark the known findings, and prompts the places that the detector suspects.",
            **keys.KEPT,
        )
    pictures, caption = (
        _previews(selection.collection, case),
        "Drag to zoom in, and double-click to zoom out.",
    )
    if zoom and pictures:
        try:
            pictures = pictures + _close_up(*zoom)
        except InputError:
            caption += " The original file cannot be read, so this is the reduced preview."
    prompts, window = prompts_on(selection, case, rate), (black / 100, white / 100)
    shown = prompts if "Prompts" in marks else prompts[:0]
    figure = case_figure(
        viewing.hung(case), pictures, window, "Outlines" in marks, shown, zoom and (zoom[0].name, zoom[1])
    )
    show.chart(figure, viewing.marks_table(case, prompts), "case", caption)
    return case, window


def prompts_on(selection: Selection, case: Case, rate: float) -> pd.DataFrame:
    if selection.evaluation is None:
        return pd.DataFrame(columns=["film", "x", "y", "score", "outcome", "finding"])
    froc = selection.evaluation.froc
    on_case = froc.prompts[froc.prompts["film"].isin([film.name for film in case.films])]
    return on_case[on_case["score"] >= froc.at(rate)["threshold"]]


def _choose_case(cases: list[Case]) -> Case:
    labels = {f"{case.name} ({case.volume.replace('_', ' ')})": case for case in cases}
    order = list(labels)
    help_ = "One woman's films from one visit."
    label = st.selectbox("Case", order, key=keys.CASE, help=help_, width=200, **keys.KEPT)
    for step, name, icon in ((-1, "previous", "chevron_left"), (1, "next", "chevron_right")):
        st.button(
            f":material/{icon}:",
            key=f"{name} case",
            help=f"The {name} case",
            on_click=st.session_state.update,
            args=({keys.CASE: order[(order.index(label) + step) % len(order)]},),
        )
    return labels[label]


def _choose_zoom(case: Case) -> Zoom:
    zooms: dict[str, Zoom] = {_ALL_VIEWS: None}
    for film in viewing.hung(case):
        title = viewing.title(film)
        zooms[title] = film, viewing.whole(film)
        for finding in film.findings:
            if finding.outline is not None:
                zooms[f"{title} #{finding.number}"] = film, viewing.box_around(film, finding)
    help_ = "A film, or a numbered finding on it. CC is the view from above, and MLO that from the side."
    return zooms[st.selectbox("Zoom", list(zooms), key=keys.FILM_ZOOM, help=help_, **keys.KEPT)]
