"""The leaderboard that the pages share, and the controls that pick a metric or a method from it."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from mammobench.core.analysis.compare import names
from mammobench.core.analysis.compare.leaderboard import leaderboard, remarks
from mammobench.core.analysis.compare.sweep import Axis, sweep_table
from mammobench.core.analysis.stats.metrics import METRICS
from mammobench.core.engine.results import Results
from mammobench.core.memory import remembered
from mammobench.core.words import some

from . import keys
from .show import plain

INTERVAL_HELP = "A **95% interval** is where the value on new patients is likely to lie."
NOTHING_RAN = "None of these methods could run.", "The reasons are below. Choose others in the sidebar."


@remembered
def board(results: Results, metric: str) -> pd.DataFrame:
    """The leaderboard, shared by all visitors: do not change it."""
    return leaderboard(results, metric)


@remembered
def swept(results: Results, axes: tuple[Axis, ...]) -> pd.DataFrame:
    return sweep_table(results, axes)


def choose_metric(options: Sequence[str] = tuple(METRICS), key: str = keys.METRIC) -> str:
    return st.segmented_control(
        "Metric",
        options,
        default="accuracy",
        required=True,
        format_func=lambda metric: METRICS[metric].label,
        key=key,
        label_visibility="collapsed",
        **keys.KEPT,
    )


def method_choices(results: Results) -> dict[str, int]:
    """Names to choose by, with their places. They leave out the count, so a choice outlives a slider move."""
    possible = {
        place: each.combination for place, each in enumerate(results.outcomes) if each.status != "skipped"
    }
    varied = names.varied_params(possible.values())
    short = {names.method_label(each, varied, sized=False): place for place, each in possible.items()}
    if len(short) == len(possible):
        return short
    return {names.method_label(each, varied): place for place, each in possible.items()}


def show_problems(table: pd.DataFrame) -> None:
    """Why combinations have no result, each reason once."""
    lines = [(status, f"**{plain(some(who, 1))}**: {plain(note)}") for status, who, note in remarks(table)]
    failed, skipped = ([line for status, line in lines if status == kind] for kind in ("failed", "skipped"))
    if failed:
        st.error("  \n".join(failed), icon=":material/error:")
    if skipped:
        st.caption("  \n".join(f"Skipped {line}" for line in skipped))
