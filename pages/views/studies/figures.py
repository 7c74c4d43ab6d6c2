"""The papers' figures, drawn again from our reruns, and their claims."""

from functools import partial

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mammobench.core.analysis.describe.columns import correlations
from mammobench.core.analysis.inspect import thresholds
from mammobench.core.analysis.inspect.learned import Refit
from mammobench.core.analysis.inspect.subject import Subject
from mammobench.core.methods import catalogue
from mammobench.core.plots import learned
from mammobench.core.plots import studies as plots
from mammobench.core.plots.dataset import correlation_map
from mammobench.core.plots.thresholds import threshold_panel
from mammobench.core.studies.figures import CAVEAT, OURS, Illustration, PaperFigure, claim_table
from mammobench.core.studies.spec import Part
from mammobench.core.studies.spread import RANGE, is_complete
from mammobench.core.studies.verdicts import TableStudy
from mammobench.pages.widgets import keys, show
from mammobench.pages.widgets.live import closer_look

from .parts import address, computed, link, request_for, results_for

_BADGES = {"Holds": "green", "Holds in part": "orange", "Does not hold": "red"}
_WAITING = "This appears once its models are fitted."


def show_figures(study: TableStudy, practice: str) -> None:
    views = {each.name: partial(_show_picture, each) for each in study.pictures}
    views |= {each.name: partial(_show_figure, study, each) for each in study.figures}
    name = st.pills(
        "Figure",
        list(views),
        default=next(iter(views)),
        required=True,
        key=keys.STUDY_FIGURE,
        label_visibility="collapsed",
        **keys.KEPT,
    )
    views[name](practice)


def show_claims(study: TableStudy, practice: str) -> None:
    parts = dict.fromkeys(part for figure in study.figures for part in figure.parts)
    table = claim_table(study.figures, {part: results_for(study, part, practice, "tab") for part in parts})
    if table.empty:
        st.caption(_WAITING)
        return
    _show_claims(table)
    show.csv_button("Claims as CSV", lambda: table, f"{study.name}-claims")


def _show_claims(table: pd.DataFrame) -> None:
    """Of `claim_table`."""
    cells = {
        "**Published claim**": table["published_claim"].map(show.plain),
        "**Verdict**": [f":{_BADGES[verdict]}-badge[{verdict}]" for verdict in table["verdict"]],
        "**Our rerun**": table["rerun"].map(show.plain),
    }
    st.table(pd.DataFrame(cells), border="horizontal", hide_index=True)
    st.caption(CAVEAT)


def _heading(words: str, terms: str, part: Part, practice: str, beside: Part | None = None) -> None:
    st.markdown(f"#### {show.plain(words)}", help=terms, anchors=False)
    with st.container(horizontal=True):
        link(*address(part.data(), part.settings(practice)))
        if beside:
            settings = beside.settings(practice)
            whose = ", ".join(catalogue.classifier(name).label for name in settings.classifiers or ())
            link(*address(beside.data(), settings), f"Open {whose}")


def _terms(part: Part, practice: str) -> str:
    """The methods, and the parameters that vary."""
    settings = part.experiment(practice).settings
    entries = [catalogue.method(name) for name in settings.methods if name != catalogue.NO_REDUCER]
    terms = {entry.label: entry.explanation for entry in entries}
    for entry in entries:
        terms |= {
            each.label: each.help
            for each in entry.params
            if len(settings.params.get(f"{entry.name}.{each.name}", ())) > 1
        }
    return "\n\n".join(f"**{label}.** {words}" for label, words in terms.items())


def _show_figure(study: TableStudy, figure: PaperFigure, practice: str) -> None:
    runs = [results_for(study, part, practice, "tab") for part in figure.parts]
    _heading(figure.title, _terms(figure.linked, practice), figure.linked, practice, figure.beside)
    if not all(map(is_complete, runs)):
        st.caption(_WAITING)
        return
    table, name = figure.redraw(*runs)[0], figure.name.partition(":")[0].lower().replace(" ", "-")
    caption = f"{OURS} Means of {table['splits'].min()} splits."
    if figure.x is None:
        show.chart(plots.variants(table), table, f"figure-{name}", caption)
    else:
        bands = "line" in table and st.toggle("Our range", key=keys.STUDY_BANDS, help=RANGE, **keys.KEPT)
        for metric, rows in table.groupby("metric", sort=False):
            chart = plots.curves(rows, figure.x, str(metric), runs[0], bands)
            show.chart(chart, rows, f"figure-{name}-{metric}", caption)
    _show_claims(claim_table([figure], dict(zip(figure.parts, runs, strict=True))))


def _show_picture(picture: Illustration, practice: str) -> None:
    if picture.kind == "correlations":  # of the data alone, so there are no settings to link to
        st.markdown(f"#### {show.plain(picture.title)}", help=picture.terms, anchors=False)
        matrix = correlations(picture.part.data()).filter(like="mean").filter(like="mean", axis=0)
        show.chart(
            correlation_map(matrix), matrix.reset_index(names="feature"), picture.kind, picture.caption
        )
        return
    _heading(picture.title, picture.terms, picture.part, practice)
    results = computed(picture.part, practice)
    (outcome,) = results.outcomes
    if outcome.status == "ok":
        outcome = closer_look(request_for(picture.part, practice), outcome.combination)
    if outcome.status != "ok":
        st.caption(show.plain(outcome.note or _WAITING))
        return
    refit = Refit(
        Subject(results, results.outcomes[0], picture.part.name), picture.part.data(), outcome.fits[0]
    )
    show.chart(*_drawn(picture, refit), picture.kind, picture.caption)


def _drawn(picture: Illustration, refit: Refit) -> tuple[go.Figure, pd.DataFrame]:
    subject = refit.subject
    if picture.kind == "confusion":
        point = thresholds.operating_point(subject, subject.usual_threshold)
        return threshold_panel(subject, point), thresholds.panel_table(subject, point)
    if picture.kind == "scree":
        return learned.scree(table := refit.scree()), table
    cases = refit.cases("points", subject.usual_threshold)
    return learned.projection(cases, refit.dataset, refit.projection_axes[: picture.dimensions]), cases
