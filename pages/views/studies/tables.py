"""A study on a Wisconsin table: each published figure against our range."""

import pandas as pd
import streamlit as st

from mammobench.core.analysis.compare.headline import conditions
from mammobench.core.engine.settings import Settings
from mammobench.core.plots import studies as plots
from mammobench.core.studies import readable, shipped, verdicts
from mammobench.core.studies.spec import Study, Table
from mammobench.core.studies.spread import MEASURES, RANGE, explain
from mammobench.pages.widgets import keys, show

from . import links
from .figures import show_claims, show_figures
from .parts import results_for, show_table, show_tabs

_TOOLTIPS = {
    "Published": "As printed in the paper. It was not computed here.",
    "Our mean": "The mean over all our splits.",
    "Our range": RANGE,
    "Ours − published": "Our mean, or the same end of our range, less the published figure, in points.",
    "Verdict": "Whether the published figure lies in our range, allowing for its rounding.",
}


def show_table_study(study: Study, practice: str) -> None:
    results = {
        part: results_for(study, part, practice) for part in dict.fromkeys(t.part for t in study.tables)
    }
    found = {table: verdicts.beside(table, results[table.part]) for table in study.tables}
    first = results[study.tables[0].part]
    show.context(first.cohort, *conditions(first), *["saved results"] * bool(first.origin))
    said = verdicts.summary(found)
    show.answer(said.answer, said.lead)

    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        table = _choose_table(study)
        links.link(*links.address(table.part.data(), _own_settings(table, practice)))
    rows = found[table]
    splits = results[table.part].settings.n_repeats
    caption = f"Amber is **published**; blue is **ours**, the central 95% of {splits} splits. "
    caption += show.plain(table.remark)
    show.chart(plots.beside(rows), rows, f"{study.name}-{table.name.split()[1].strip(',')}", caption)

    def show_numbers() -> None:
        show_table(readable.verdicts(rows), _TOOLTIPS)
        show.csv_button("All tables as CSV", lambda: pd.concat(found.values()), study.name)
        st.caption(show.plain(f"{shipped.provenance(results.values())} To fit every model of the study:"))
        st.code(shipped.command(study, practice), "shell")

    show_tabs(
        study,
        {
            "Numbers": show_numbers,
            "Figures": lambda: show_figures(study, practice),
            "Claims": lambda: show_claims(study, practice),
        },
    )


def _choose_table(study: Study) -> Table:
    tables = {f"{table.name}: {table.title}": table for table in study.tables}
    measures = dict.fromkeys(each.metric for table in study.tables for each in table.printed)
    terms = [f"**{MEASURES[name]}.** {explain(name)}" for name in measures]
    st.markdown("**Table**", width="content", help="\n\n".join([f"**Our range.** {RANGE}", *terms]))
    return tables[
        st.selectbox(
            "Table", list(tables), key=keys.STUDY_TABLE, label_visibility="collapsed", width=520, **keys.KEPT
        )
    ]


def _own_settings(table: Table, practice: str) -> Settings:
    """Its part's, less the methods of other tables."""
    return table.part.settings(practice).but(
        reducers=[each.reducer for each in table.printed],
        classifiers=[each.classifier for each in table.printed],
    )
