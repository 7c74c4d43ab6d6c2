"""A study's page: its answer, one of its tables beside our rerun, and its tabs."""

from collections.abc import Callable, Mapping
from functools import partial, singledispatch

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mammobench.core.analysis.compare.headline import conditions
from mammobench.core.analysis.compare.narrow import cases_used
from mammobench.core.data import registry
from mammobench.core.plots import studies as plots
from mammobench.core.stats.metrics import METRICS
from mammobench.core.studies import ranking, shipped, verdicts
from mammobench.core.studies.ranking import RoiStudy
from mammobench.core.studies.spec import Study
from mammobench.core.studies.spread import MEASURES, RANGE, explain
from mammobench.core.studies.verdicts import PrintedTable, TableStudy
from mammobench.core.workspace import workspace
from mammobench.pages.widgets import keys, show
from mammobench.pages.widgets.origin import show_origin

from .figures import show_claims, show_figures
from .parts import address, computed, link, results_for, saved_address

SHIPPED = "The saved comparison"
_GAIN = "The mean accuracy less the baseline's, in percentage points."
_BASELINE = "The **baseline** is the accuracy of always giving the commoner answer."
_TOOLTIPS = {
    "Published": "As printed in the paper. It was not computed here.",
    "Our mean": "The mean over all our splits.",
    "Our range": RANGE,
    "Ours − published": "Our mean, or the same end of our range, less the published figure, in points.",
    "Verdict": "Whether the published figure lies in our range, allowing for its rounding.",
    "Published folds, %": "As printed in the paper. They were not computed here.",
    "Published mean": "The average as printed.",
    "Published gain": f"{_GAIN} The baseline follows from the paper's class counts.",
    "Published rank": "Among the paper's eleven methods.",
    "Our folds, %": "The accuracy on each of our five folds, which are not the paper's.",
    "Our gain": _GAIN,
    "Our rank": "Among those of the paper's eleven methods that have a result.",
}


@singledispatch
def show_study(study: Study, practice: str, controls: DeltaGenerator) -> None:
    """Each kind of study has its view below, which may add `controls` to the sidebar."""
    raise NotImplementedError


@show_study.register
def _on_a_table(study: TableStudy, practice: str, _: DeltaGenerator) -> None:
    parts = dict.fromkeys(table.part for table in study.tables)
    results = {part: results_for(study, part, practice) for part in parts}
    found = study.beside(results)
    first = results[study.tables[0].part]
    show.context(cases_used(first), *conditions(first), *["saved results"] * bool(first.origin))
    said = verdicts.summary(found)
    show.answer(said.answer, said.lead)

    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        table = _choose_table(study)
        own = table.part.settings(practice).but(  # less the methods of other tables
            reducers=[each.reducer for each in table.printed],
            classifiers=[each.classifier for each in table.printed],
        )
        link(*address(table.part.data(), own))
    rows = found[table]
    splits = results[table.part].settings.n_repeats
    caption = f"Amber is **published**; blue is **ours**, the central 95% of {splits} splits. "
    caption += show.plain(table.remark)
    show.chart(plots.beside(rows), rows, f"{study.name}-{table.name.split()[1].strip(',')}", caption)

    def show_numbers() -> None:
        _show_table(verdicts.readable(rows))
        show.csv_button("All tables as CSV", lambda: pd.concat(found.values()), study.name)
        st.caption(show.plain(f"{shipped.provenance(results.values())} To fit every model of the study:"))
        st.code(shipped.command(study, practice), "shell")

    _show_tabs(
        study,
        {
            "Numbers": show_numbers,
            "Figures": lambda: show_figures(study, practice),
            "Claims": lambda: show_claims(study, practice),
        },
    )


def _choose_table(study: TableStudy) -> PrintedTable:
    tables = {f"{table.name}: {table.title}": table for table in study.tables}
    measures = dict.fromkeys(each.metric for table in study.tables for each in table.printed)
    terms = [f"**{MEASURES[name]}.** {explain(name)}" for name in measures]
    st.markdown("**Table**", width="content", help="\n\n".join([f"**Our range.** {RANGE}", *terms]))
    return tables[
        st.selectbox("Table", list(tables), key=keys.STUDY_TABLE, label_visibility="collapsed", **keys.KEPT)
    ]


@show_study.register
def _on_rois(study: RoiStudy, practice: str, controls: DeltaGenerator) -> None:
    with controls:
        tables = {f"{table.name}: {table.task}": table for table in study.tables}
        help_ = "**Abnormality** is masses against normal tissue; **malignancy** is cancers against benign."
        table = tables[st.radio("Table", list(tables), key=keys.STUDY_TASK, help=help_, **keys.KEPT)]
        sets = {each.label: each for each in registry.listed() if each.task == table.task}
        help_ = "A saved comparison opens at once. On a set of ROIs, the models are fitted here."
        chosen = st.selectbox("ROIs", [SHIPPED, *sets], key=keys.STUDY_ROIS, help=help_, **keys.KEPT)
    if chosen != SHIPPED:
        parts = table.lineup.parts(workspace().dataset(sets[chosen]), practice)
        runs = [computed(part, practice) for part in parts]
    elif not (runs := table.shipped()):
        st.info(f"The saved comparison `{table.stand_in}` is not here, so only the published side is shown.")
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
    show.chart(plots.gains(found), found, f"{study.name}-{table.task}", caption)
    for note, methods in found[found["note"] != ""].groupby("note", sort=False)["method"] if runs else ():
        st.caption(f"**{show.plain(', '.join(methods))}**: {show.plain(note)}")
    if runs:
        grid = table.lineup.grid(practice)
        page, query = saved_address(runs[0], grid) if chosen == SHIPPED else address(parts[0].data(), grid)
        link(page, query | {keys.METRIC: METRICS["accuracy"].label})  # which is what the paper ranks by
        show_origin(runs[0])
    # Together, the columns are wider than a projector.
    shown = ranking.readable(found)
    views = {"Fold by fold": "Method|folds", "Means": "Method|mean", "Gains and ranks": "Method|gain|rank"}
    _show_tabs(study, {name: partial(_show_table, shown.filter(regex=kept)) for name, kept in views.items()})


def _show_table(table: pd.DataFrame) -> None:
    config = {name: st.column_config.TextColumn(help=help_) for name, help_ in _TOOLTIPS.items()}
    config["Ours − published"] = st.column_config.TextColumn("Difference", help=_TOOLTIPS["Ours − published"])
    config["Method"] = st.column_config.TextColumn(width=240)  # left alone, it fits only the first rows
    st.dataframe(table, column_config=config, hide_index=True, height="content")


def _show_tabs(study: Study, views: Mapping[str, Callable[[], None]]) -> None:
    def show_errata() -> None:
        st.markdown("\n".join(f"- {show.plain(each)}" for each in study.errata))

    views = {**views, "Gaps and errors in the paper": show_errata}
    show.tabs(views, keys.STUDY_TAB)
