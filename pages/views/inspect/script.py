"""The Inspect page's scikit-learn script."""

import streamlit as st

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.analysis.inspect.subject import Subject
from mammobench.core.data.dataset import Dataset
from mammobench.core.engine import script
from mammobench.pages.widgets import show
from mammobench.pages.widgets.live import Request, plan_of
from mammobench.pages.widgets.show import say


def show_script(request: Request, subject: Subject) -> None:
    dataset, combination = request.source, subject.combination
    if reason := script.why_no_script(subject.cohort.kind, combination):
        st.info(f"{reason} The Compare page's Export tab has the command that repeats the comparison.")
        return
    if not isinstance(dataset, Dataset):
        st.info("A script needs the data, which a saved comparison does not hold. Import it, then choose it.")
        return
    source, needs_file = script.script(plan_of(request), combination), script.needs_data_file(dataset)
    where = (
        f"Save it beside {script.DATA_FILE}, and run it with Python." if needs_file else "Run it with Python."
    )
    say(
        Headline(
            "This script gives the leaderboard's numbers without mammobench.",
            f"{where} It uses the usual threshold, {subject.usual_threshold:g}.",
        ),
        "It draws the same splits, and fits every step on the training part only. "
        "Other versions of the libraries can move the last digits.",
    )
    with st.container(horizontal=True):
        st.download_button(
            "script.py", source, "script.py", "text/x-python", on_click="ignore", icon=":material/download:"
        )
        if needs_file:
            name = script.DATA_FILE.removesuffix(".csv")
            help_ = "The table as it was read, with numbers in place of the patients' ids."
            show.csv_button(script.DATA_FILE, lambda: script.data_table(dataset), name, help=help_)
    st.code(source, "python")
