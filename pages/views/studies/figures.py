"""The papers' figures, drawn again from our reruns, and their claims."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from mammobench.core.analysis.describe.columns import correlations
from mammobench.core.analysis.inspect import thresholds
from mammobench.core.analysis.inspect.learned import Refit
from mammobench.core.analysis.inspect.subject import Subject
from mammobench.core.data.wisconsin import wdbc
from mammobench.core.methods import catalogue
from mammobench.core.plots import learned
from mammobench.core.plots import studies as plots
from mammobench.core.plots.correlation import correlation_map
from mammobench.core.plots.thresholds import threshold_panel
from mammobench.core.studies import figures, jamal, xu
from mammobench.core.studies.spec import Figure, Part, Study
from mammobench.core.studies.spread import RANGE
from mammobench.pages.widgets import keys, show
from mammobench.pages.widgets.live import closer_look

from . import links
from .parts import computed, request_for, results_for

_BADGES = {"Holds": "green", "Holds in part": "orange", "Does not hold": "red"}
_OURS = "Drawn from our rerun, not copied from the paper."
_WAITING = "This appears once its models are fitted."


def show_figures(study: Study, practice: str) -> None:
    views: dict[str, Callable[[str], None]] = dict(_PICTURES[study])
    views |= {figure.name: partial(_show_figure, study, figure) for figure in figures.FIGURES[study]}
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


def show_claims(study: Study, practice: str) -> None:
    claimed = figures.FIGURES[study]
    parts = dict.fromkeys(part for figure in claimed for part in figure.parts)
    table = figures.claim_table(claimed, {part: results_for(study, part, practice, "tab") for part in parts})
    if table.empty:
        st.caption(_WAITING)
        return
    _show_claims(table)
    show.csv_button("Claims as CSV", lambda: table, f"{study.name}-claims")


def _show_claims(table: pd.DataFrame) -> None:
    """Of `figures.claim_table`."""
    cells = {
        "**Published claim**": table["published_claim"].map(show.plain),
        "**Verdict**": [f":{_BADGES[verdict]}-badge[{verdict}]" for verdict in table["verdict"]],
        "**Our rerun**": table["rerun"].map(show.plain),
    }
    st.table(pd.DataFrame(cells), border="horizontal", hide_index=True)
    st.caption(figures.CAVEAT)


def _heading(words: str, terms: str, part: Part, practice: str) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.markdown(f"#### {show.plain(words)}", help=terms, anchors=False, width="stretch")
        links.link(*links.address(part.data(), part.settings(practice)))


def _terms(part: Part, practice: str) -> str:
    """The methods, and the parameters that vary."""
    settings = part.experiment(practice).settings
    entries = [catalogue.method(name) for name in settings.methods if name != "none"]
    terms = {entry.label: entry.explanation for entry in entries}
    for entry in entries:
        terms |= {
            each.label: each.help
            for each in entry.params
            if len(settings.params.get(f"{entry.name}.{each.name}", ())) > 1
        }
    return "\n\n".join(f"**{label}.** {words}" for label, words in terms.items())


def _show_figure(study: Study, figure: Figure, practice: str) -> None:
    runs = [results_for(study, part, practice, "tab") for part in figure.parts]
    linked = figure.linked or figure.parts[0]
    _heading(figure.title, _terms(linked, practice), linked, practice)
    if not all(map(figures.is_complete, runs)):
        st.caption(_WAITING)
        return
    table, name = figure.table(*runs), figure.name.partition(":")[0].lower().replace(" ", "-")
    caption = f"{_OURS} Means of {table['splits'].min()} splits."
    if figure.x is None:
        show.chart(plots.variants(table), table, f"figure-{name}", caption)
    else:
        bands = "line" in table and st.toggle("Our range", key=keys.STUDY_BANDS, help=RANGE, **keys.KEPT)
        for metric, rows in table.groupby("metric", sort=False):
            chart = plots.curves(rows, figure.x, str(metric), runs[0], bands)
            show.chart(chart, rows, f"figure-{name}-{metric}", caption)
    _show_claims(figures.claim_table([figure], dict(zip(figure.parts, runs, strict=True))))


def _subject(part: Part, practice: str) -> Subject | None:
    results = computed(part, practice)
    if not figures.is_complete(results):
        st.caption(show.plain(results.outcomes[0].note or _WAITING))
        return None
    return Subject(results, results.outcomes[0], part.name)


def _refit(part: Part, practice: str) -> Refit | None:
    if subject := _subject(part, practice):
        outcome = closer_look(request_for(part, practice), subject.combination)
        if outcome.status == "ok":
            return Refit(subject, part.data(), outcome.fits[0])
        st.caption(show.plain(outcome.note or _WAITING))
    return None


def _show_projection(part: Part, title: str, axes: int, practice: str) -> None:
    terms = (
        "A **projection** flattens the nine grades onto their leading principal components, the directions "
        "in which the cases vary most. A **centroid** is the mean of a cluster."
    )
    _heading(title, terms, part, practice)
    if refit := _refit(part, practice):
        cases = refit.cases("points", refit.subject.usual_threshold)
        chart = learned.projection(cases, refit.dataset, refit.projection_axes[:axes])
        how = "Faint marks trained the SVM; solid marks tested it." + " Drag to turn it." * (axes == 3)
        show.chart(chart, cases, "projection", f"{_OURS} {how}")


def _show_scree(practice: str) -> None:
    terms = "A **scree plot** shows how much of the differences between cases each component carries."
    _heading("The variance that each principal component holds", terms, xu.SCREE, practice)
    if refit := _refit(xu.SCREE, practice):
        table = refit.scree()
        caption = (
            f"{_OURS} The components left of the line hold 95%. The paper finds that many are needed, which "
            "depends on scaling: in their own units, the areas swamp every other feature."
        )
        show.chart(learned.scree(table), table, "scree", caption)


def _show_correlations(_: str) -> None:
    terms = (
        "The **correlation** r is 1 when two features rise exactly together, and 0 when they are unrelated."
    )
    st.markdown("#### How the ten mean features move together", help=terms, anchors=False)
    matrix = correlations(wdbc()).filter(like="mean").filter(like="mean", axis=0)
    caption = (
        "Computed here from all the cases. The paper groups radius with perimeter and area, and concavity "
        "with concave points, and keeps one of each: seven features."
    )
    show.chart(correlation_map(matrix), matrix.reset_index(names="feature"), "correlations", caption)


def _show_confusion(practice: str) -> None:
    terms = "A **confusion matrix** counts the cases by what they are and by what they were called."
    _heading("A forest on five selected features, on one split", terms, xu.CONFUSION, practice)
    if subject := _subject(xu.CONFUSION, practice):
        point = thresholds.operating_point(subject, subject.usual_threshold)
        caption = f"{_OURS} Beside the matrix are its scores and ROC curve."
        show.chart(
            threshold_panel(subject, point), thresholds.panel_table(subject, point), "confusion", caption
        )


_PICTURES: dict[Study, dict[str, Callable[[str], None]]] = {
    jamal.STUDY: {
        "2: PCA in 2-D": partial(_show_projection, jamal.TWO_COMPONENTS, "The cases on two components", 2),
        "3: PCA in 3-D": partial(
            _show_projection, jamal.THREE_COMPONENTS, "The cases on three components", 3
        ),
        "4: Three clusters": partial(_show_projection, jamal.THREE_CLUSTERS, "Three K-Means centroids", 2),
    },
    xu.STUDY: {
        "1: Scree": _show_scree,
        "2: Correlations": _show_correlations,
        "3: Confusion matrix": _show_confusion,
    },
}
