"""What every study's page has: its parts' results, lazy tabs, and the paper's errors."""

from collections.abc import Callable, Mapping

import pandas as pd
import streamlit as st

from mammobench.core.engine.results import Results
from mammobench.core.studies.shipped import shipped
from mammobench.core.studies.spec import Part, Study
from mammobench.pages.widgets import keys, show
from mammobench.pages.widgets.live import Request, results_of


def request_for(part: Part, practice: str) -> Request:
    return Request(part.data(), part.experiment(practice).settings)


def computed(part: Part, practice: str, place: str = "") -> Results:
    """All that is known now. Each `place` that shows a part has its own progress bar or Run button."""
    return results_of(request_for(part, practice), slot=f"{keys.WATCH} {part.name} {place}")


def results_for(study: Study, part: Part, practice: str, place: str = "") -> Results:
    return shipped(study, part, practice) or computed(part, practice, place)


def show_table(table: pd.DataFrame, tooltips: Mapping[str, str]) -> None:
    config = {name: st.column_config.TextColumn(help=help_) for name, help_ in tooltips.items()}
    config["Method"] = st.column_config.TextColumn(width=240)  # left alone, it fits only the first rows
    st.dataframe(table, column_config=config, hide_index=True, height="content")


def show_tabs(study: Study, views: Mapping[str, Callable[[], None]]) -> None:
    def show_errata() -> None:
        st.markdown("\n".join(f"- {show.plain(each)}" for each in study.errata))

    views = {**views, "Gaps and errors in the paper": show_errata}
    show.tabs(views, keys.STUDY_TAB)
