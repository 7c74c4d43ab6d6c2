"""The Inspect page's missed cases, as rows or as ROIs."""

import math
from pathlib import PurePath

import pandas as pd
import streamlit as st

from mammobench.core.analysis.compare.headline import Headline, counted_noun, diseased
from mammobench.core.analysis.inspect.mistakes import Kind, deciding, mistakes, with_features
from mammobench.core.analysis.inspect.subject import Subject
from mammobench.core.data.dataset import Dataset
from mammobench.core.words import plural
from mammobench.pages.widgets import keys, show
from mammobench.pages.widgets.gallery import show_gallery
from mammobench.pages.widgets.show import say

KINDS: dict[str, Kind] = {
    "Missed": "missed",
    "False alarms": "false alarms",
    "Most methods get wrong": "hard",
}
ROIS_A_PAGE = 20


def show_mistakes(subject: Subject, threshold: float | None) -> None:
    top, n_methods = st.container(), len(deciding(subject.results, subject.combination.protocol))
    chosen = st.segmented_control(
        "Cases",
        list(KINDS),
        default="Missed",
        required=True,
        key=keys.MISTAKES,
        label_visibility="collapsed",
        **keys.KEPT,
    )
    kind, cohort = KINDS[chosen], subject.cohort
    table = mistakes(subject, threshold, kind)
    if kind == "hard" and n_methods < 2:
        st.info("Choose more methods in the sidebar to see which cases most of them get wrong.")
        return
    with top:
        say(
            _in_words(subject, table, kind, n_methods),
            "A case tested several times counts as wrong if it was wrong at least half of them. "
            "The other methods are judged at the leaderboard's thresholds.",
        )
    if table.empty:
        return
    exported = table.assign(**subject.about)
    if not isinstance(cohort, Dataset):
        _show_rows(table, n_methods)
        st.caption("A saved comparison holds no measurements or images. To see the cases, you need the data.")
    elif cohort.kind == "images":
        _show_rois(cohort, table, n_methods)
    else:
        _show_rows(with_features(table, cohort), n_methods)
        exported = with_features(exported, cohort)
    show.csv_button("CSV", lambda: exported, "mistakes", type="tertiary", help="All of these cases.")


def _in_words(subject: Subject, table: pd.DataFrame, kind: Kind, n_methods: int) -> Headline:
    cohort, count = subject.cohort, len(table)
    if kind == "hard":
        sick = int(cohort.truth[table.index].sum())
        return Headline(
            f"More than half of the {n_methods} methods get {plural(count, counted_noun(cohort))} wrong.",
            f"{sick:,} {cohort.positive} and {count - sick:,} {cohort.negative}. "
            "Such cases may be unusual, or have the wrong label."
            if count
            else "The methods make different mistakes, if any.",
        )
    answer = (
        f"It misses {count:,} of the {diseased(cohort)}."
        if kind == "missed"
        else f"It raises {plural(count, 'false alarm')}."
    )
    if subject.combination.protocol.repeats > 1:  # the matrix has means, which no list of cases can match
        who = (
            f"{count:,} of the {diseased(cohort)}"
            if kind == "missed"
            else plural(count, f"healthy {counted_noun(cohort)}")
        )
        answer = f"It {'misses' if kind == 'missed' else 'flags'} {who} in at least half of their tests."
    shared = int((2 * table["Methods wrong"] > n_methods).sum())
    lead = "The surest mistakes come first." if count else "Move the threshold to see which would come first."
    if subject.combination.protocol.repeats > 1:
        lead = f"The matrix above counts the mistakes of an average repeat instead. {lead}"
    if count and n_methods > 1:
        lead += f" Most of the methods in the sidebar get {shared:,} of these wrong."
    return Headline(answer, lead)


def _show_rows(table: pd.DataFrame, n_methods: int) -> None:
    column = st.column_config
    config = {
        "Case": column.Column(help="The row of the data, counted from 0.", pinned=True),
        "Score": column.NumberColumn(
            help="Higher points to the disease. The mean of its tests.", format="%.3f"
        ),
        "Methods wrong": column.ProgressColumn(
            help="How many of the sidebar's methods get this case wrong.",
            format=f"%d of {n_methods}",
            max_value=n_methods,
        ),
    }
    st.dataframe(table, column_config=config, hide_index=True, placeholder="–")


def _show_rois(dataset: Dataset, table: pd.DataFrame, n_methods: int) -> None:
    rois, pages = st.container(), math.ceil(len(table) / ROIS_A_PAGE)
    page = st.pagination(pages, key=keys.MISTAKES_PAGE) if pages > 1 else 1
    rows = table.iloc[(page - 1) * ROIS_A_PAGE : page * ROIS_A_PAGE]
    captions = [
        f"{PurePath(row['Case']).name}\n{row['Truth']}, score {row['Score']:.2f}"
        + (f"\n{row['Methods wrong']} of {n_methods} methods wrong" if n_methods > 1 else "")
        for row in rows.to_dict("records")
    ]
    with rois:
        show_gallery(dataset, rows.index.to_numpy(), captions)
