"""The Compare page's details: ROC curves, two methods head to head, and the exports."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from mammobench.core.analysis.compare import views
from mammobench.core.analysis.compare.exports import fold_parts, score_parts, split_table
from mammobench.core.analysis.compare.headline import counted_noun
from mammobench.core.analysis.compare.leaderboard import finished_rows, leaderboard, leading
from mammobench.core.analysis.compare.pairs import pair_of
from mammobench.core.engine import saved
from mammobench.core.engine.command import command_for
from mammobench.core.engine.repeating.config import config_for
from mammobench.core.engine.results import Results
from mammobench.core.plots.comparison import roc_curves
from mammobench.core.report.document import to_html
from mammobench.core.report.latex import to_latex
from mammobench.core.words import plural
from mammobench.core.workspace import workspace
from mammobench.pages.widgets import keys, show
from mammobench.pages.widgets.board import method_choices
from mammobench.pages.widgets.show import say
from mammobench.pages.widgets.visitor import runner

from .subgroups import last_grouping, last_method

LEADING = 5


def show_roc(results: Results, table: pd.DataFrame) -> None:
    choices, rows = method_choices(results), finished_rows(table)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.multiselect(
            "Methods",
            list(choices),
            key=keys.CURVES,
            placeholder=f"The {LEADING} leading methods",
            help="An ROC curve sets cases found against false alarms, at every threshold.",
            **keys.KEPT,
        )
        crowded = bool(rows["auc"].max() > 0.95)
        help_ = "Good methods' curves crowd there, at many cases found and few false alarms."
        zoom = st.toggle("Zoom on the top-left corner", crowded, key=keys.ZOOM, help=help_, **keys.KEPT)
    rows = (
        rows[rows.index.isin([choices[name] for name in chosen])]
        if chosen
        else leading(results, table, LEADING)
    )
    rows = rows[rows["auc"].notna()]
    if rows.empty:
        st.info("None of these methods has a curve yet.")
        return
    curves = views.roc_table(results, rows)
    averaged = "Each curve averages the splits' curves, so the area under it is the AUC in the leaderboard."
    caption = (
        "The area under each curve is the AUC in the leaderboard."
        if next(iter(results.splits)).is_given
        else averaged
    )
    show.chart(roc_curves(curves, zoom), curves, "roc-curves", caption)


def show_head_to_head(results: Results, table: pd.DataFrame, metric: str) -> None:
    choices, rows = method_choices(results), finished_rows(table)
    if len(rows) < 2:
        st.info("Choose at least two methods in the sidebar to set them head to head.")
        return
    left, right = st.columns(2)
    first = left.selectbox(
        "One method", list(choices), None, key=keys.FIRST, placeholder="The best", **keys.KEPT
    )
    second = right.selectbox(
        "Another", list(choices), None, key=keys.SECOND, placeholder="The best of the rest", **keys.KEPT
    )
    free = (
        place for place in rows.index if place not in (choices.get(first or ""), choices.get(second or ""))
    )
    places = [choices[name] if name else next(free) for name in (first, second)]
    if places[0] == places[1] or not set(places) <= set(rows.index):
        st.info("Choose two different methods that have results.")
        return
    labels, pair = list(rows.loc[places, "method"]), pair_of(results, rows.loc[places], metric)
    say(
        pair.said,
        "**Paired** means that both are judged on the same patients. **p** is how often two equally good "
        "methods would differ by this much or more; below 0.05, one is said to beat the other.",
    )
    if not pair.both_decide:
        return
    found = pair.found
    cases = np.concatenate([found.only_first_right, found.only_second_right])
    if not len(cases):
        st.caption("They give the same answer on every case.")
        return
    st.markdown(
        show.plain(
            f"They disagree on {plural(len(cases), counted_noun(results.cohort))}: {labels[0]} is right on "
            f"{len(found.only_first_right):,}, and {labels[1]} on {len(found.only_second_right):,}."
        )
    )
    disagreements = views.case_table(results, cases, places, labels)
    st.dataframe(disagreements, hide_index=True)
    show.csv_button("CSV", lambda: disagreements, "disagreements", type="tertiary")


def show_exports(results: Results, table: pd.DataFrame, metric: str) -> None:
    if (table["status"] == "pending").any():
        st.caption("Some combinations have not finished, so these files are not yet whole.")
    finish = partial(workspace().finish, visitor=runner())
    by, split_up = last_grouping(results), last_method(results)
    st.caption(
        "For a paper" + (show.plain(f", with the subgroups of “{by.column}” in the report") if by else "")
    )
    with st.container(horizontal=True):
        st.download_button(
            "Report",
            lambda: to_html(results, metric, by, split_up, finish),
            "report.html",
            "text/html",
            on_click="ignore",
            type="primary",
            icon=":material/description:",
            help="One HTML file that opens offline: the table, the figures as SVG, the data checks, "
            "a methods paragraph and the command that reruns it.",
        )
        st.download_button(
            "LaTeX table",
            lambda: to_latex(results, table, metric),
            "leaderboard.tex",
            "application/x-tex",
            on_click="ignore",
            icon=":material/table:",
            help="The leaderboard with its intervals and a caption, for the booktabs package.",
        )
    st.caption("The numbers")
    with st.container(horizontal=True):
        show.csv_button(
            "Leaderboard",
            lambda: leaderboard(results, metric),
            "leaderboard",
            help="A row for each combination.",
        )
        show.csv_button(
            "Per split", lambda: split_table(results), "splits", help="Each split's metrics and fit time."
        )
        show.csv_button("Per case", lambda: score_parts(results), "scores", help="Every held-out score.")
        help_ = "Which cases each split trains on and tests, for using the same splits in another program."
        show.csv_button("Folds", lambda: fold_parts(results), "folds", help=help_)
        st.download_button(
            "Saved comparison",
            lambda: saved.to_bytes(results),
            f"comparison{saved.SUFFIX}",
            "application/zip",
            on_click="ignore",
            icon=":material/save:",
            help="One file that opens here again, without the data.",
        )
    st.caption("The same comparison on the command line:")
    st.code(command_for(results.cohort, results.settings), "shell", wrap_lines=True)
    config_button([results], metric)


def config_button(several: Sequence[Results], metric: str) -> None:
    st.download_button(
        "Config file",
        lambda: config_for(several, metric, csv="study-results.csv", report="study-report.html"),
        "study.toml",
        "application/toml",
        on_click="ignore",
        icon=":material/settings:",
        help="These choices in one file to keep or edit. `mammobench run --config study.toml` reruns it.",
    )
