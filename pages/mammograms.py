"""Mammograms: what do the films and their findings look like, and can a detector find them?"""

import streamlit as st

from mammobench.core.mammography.collection import collection_names
from mammobench.core.words import plural
from mammobench.pages.views.mammograms import tabs
from mammobench.pages.views.mammograms.sidebar import choose_selection
from mammobench.pages.views.mammograms.viewer import show_case
from mammobench.pages.widgets import keys, show

with show.plain_errors():
    selection, rate = choose_selection()
collection, cases = selection.collection, selection.cases

matching = f"{len(cases):,} of " * (len(cases) < len(collection.cases)) + plural(
    len(collection.cases), "case"
)
show.provenance(f"{matching} · {collection.source}", collection.synthetic)
if not cases:
    show.answer("No case matches this search.", "Remove a condition in the sidebar.")
    show.stop()
if selection.evaluation:
    show.answer(selection.evaluation.headline(rate), selection.remark)
else:
    show.answer("These cases can be browsed, but there is nothing to score yet.", selection.remark)
if not collection_names():
    st.markdown(
        "For real films, run `mammobench download mias`, or see **Source** below for other collections."
    )

with show.plain_errors():
    case, window = show_case(selection, rate)
details = {
    "Findings and ROIs": lambda: tabs.show_findings(selection, case, rate, window),
    "FROC curve": lambda: tabs.show_froc(selection, rate),
    "All cases": lambda: tabs.show_cases(cases),
    "Source": lambda: tabs.show_source(collection),
}
show.tabs(details, keys.FILM_TAB)
