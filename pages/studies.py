"""Studies: do the published results hold?"""

import streamlit as st

from mammobench.core.studies.catalogue import STUDIES
from mammobench.core.studies.spec import PRACTICES
from mammobench.pages.views.studies.study import show_study
from mammobench.pages.widgets import keys, show

with st.sidebar:
    study = STUDIES[
        st.radio(
            "Study", list(STUDIES), format_func=lambda name: STUDIES[name].label, key=keys.STUDY, **keys.KEPT
        )
    ]
    practice = st.radio(
        "Rerun",
        list(PRACTICES),
        format_func=PRACTICES.__getitem__,
        key=keys.PRACTICE,
        help="Today's practice scales the features, fills gaps from the training part, and keeps each "
        "patient on one side of a split. The published figures stay as they are.",
        **keys.KEPT,
    )
    more_controls = st.container()
    st.markdown(show.plain(study.protocol[practice]))
    st.caption(show.plain(f"Source: {study.source}"))

with show.plain_errors():
    show_study(study, practice, more_controls)
