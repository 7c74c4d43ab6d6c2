"""The Compare page's answer to "do the images add to what is already known?"."""

import streamlit as st

from mammobench.core.analysis.compare import added
from mammobench.core.engine.results import Results
from mammobench.core.memory import remembered
from mammobench.core.plots.added import CAPTION, MOST_METHODS, added_value
from mammobench.core.words import columns_in_words
from mammobench.pages.widgets import show

TERMS = (
    "A method is **fused** with the columns by a logistic model, fitted on scores that were held out within "
    "each training part. **Paired** means that both sides are judged on the same patients. "
    "The columns are taken as they were recorded: unless they come from a blinded reading, this does not "
    "set a model against a clinician."
)
_table, _headline = remembered(added.added_table), remembered(added.added_headline)


def show_added(results: Results) -> None:
    if not (said := _headline(results, *results.splits)):
        st.info("No fused method has a result yet.")
        return
    table = _table(results)
    show.say(said, TERMS)
    show.chart(added_value(table, columns_in_words(results.settings.add)), table, "added-value", CAPTION)
    height = "content" if len(table) <= MOST_METHODS else 460
    st.table(added.printed(table).map(show.plain), hide_index=True, height=height)  # type: ignore[arg-type]
    st.caption(added.CAPTION)
