"""The DDSM study, from the saved comparisons that ship or on any set of ROIs."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mammobench.core.analysis.compare.headline import conditions
from mammobench.core.data import registry
from mammobench.core.engine.results import Results
from mammobench.core.plots import studies as plots
from mammobench.core.studies import ddsm, ranking, readable
from mammobench.core.workspace import workspace
from mammobench.pages.widgets import keys, show
from mammobench.pages.widgets.origin import show_origin
from mammobench.pages.widgets.source import label_of_saved

from . import links as study_links
from .parts import computed, show_table, show_tabs

SHIPPED = "The saved comparison"
_GAIN = "The mean accuracy less the baseline's, in percentage points."
_BASELINE = "The **baseline** is the accuracy of always giving the commoner answer."
_TOOLTIPS = {
    "Published folds, %": "As printed in the paper. They were not computed here.",
    "Published mean": "The average as printed.",
    "Published gain": f"{_GAIN} The baseline follows from the paper's class counts.",
    "Published rank": "Among the paper's eleven methods.",
    "Our folds, %": "The accuracy on each of our five folds, which are not the paper's.",
    "Our gain": _GAIN,
    "Our rank": "Among those of the paper's eleven methods that have a result.",
}


def show_roi_study(practice: str, controls: DeltaGenerator) -> None:
    with controls:
        tables = {f"{table.name}: {table.task}": table for table in ddsm.TABLES}
        help_ = "**Abnormality** is masses against normal tissue; **malignancy** is cancers against benign."
        table = tables[st.radio("Table", list(tables), key=keys.STUDY_TASK, help=help_, **keys.KEPT)]
        sets = {each.label: each for each in registry.listed() if each.task == table.task}
        help_ = "A saved comparison opens at once. On a set of ROIs, the models are fitted here."
        chosen = st.selectbox("ROIs", [SHIPPED, *sets], key=keys.STUDY_ROIS, help=help_, **keys.KEPT)
    runs, links = _saved(table) if chosen == SHIPPED else _on_rois(sets[chosen], practice)
    found = ranking.beside(table, runs, practice)
    if runs:
        show.context(runs[0].cohort, *conditions(runs[0]))
    said = ranking.summary(found)
    show.answer(said.answer)
    st.markdown(show.plain(said.lead or "Choose a set of ROIs in the sidebar, and run it."), help=_BASELINE)
    st.markdown(f":orange-badge[Other images] {ranking.NOT_THE_PAPERS}")
    caption = "Bars are means and dots are folds. Labels give the accuracy, and the rank among the eleven."
    if chosen == SHIPPED and practice == "published":
        caption += " The saved comparison keeps patients apart under either practice."
    if runs and not runs[0].cohort.has_repeated_patients:
        caption += " These ROIs name no patient twice, so there are none to keep apart."
    show.chart(plots.gains(found), found, f"{ddsm.STUDY.name}-{table.task}", caption)
    for note, methods in found[found["note"] != ""].groupby("note", sort=False)["method"] if runs else ():
        st.caption(f"**{show.plain(', '.join(methods))}**: {show.plain(note)}")
    if links:
        study_links.link(*links)
    if runs:
        show_origin(runs[0])
    # Together, the columns are wider than a projector.
    shown = readable.folds(found)
    views = {"Fold by fold": "Method|folds|mean", "Gains and ranks": "Method|gain|rank"}
    show_tabs(
        ddsm.STUDY,
        {name: partial(show_table, shown.filter(regex=wanted), _TOOLTIPS) for name, wanted in views.items()},
    )


Link = tuple[str, study_links.Query]


def _saved(table: ddsm.FoldTable) -> tuple[list[Results], Link | None]:
    results = ddsm.shipped(table)
    if results is None:
        st.info(f"The saved comparison `{table.shipped}` is not here, so only the published side is shown.")
        return [], None
    return [results], ("Compare", {keys.DATASET: label_of_saved(results)})


def _on_rois(listed: registry.Listed, practice: str) -> tuple[list[Results], Link]:
    rois = workspace().dataset(listed)
    parts = ddsm.parts(rois, practice)
    runs = [computed(part, practice) for part in parts]
    return runs, study_links.address(rois, parts[0].settings(practice))
