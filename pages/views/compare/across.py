"""The Compare page's view across datasets: the sidebar's methods and splits, on other datasets too."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from mammobench.core.analysis.compare import across_words as words
from mammobench.core.analysis.compare.across import Across, across, common_metric
from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.analysis.compare.leaderboard import leaderboard, ranked_by
from mammobench.core.analysis.compare.narrow import narrowed
from mammobench.core.analysis.compare.stacked import of_each
from mammobench.core.data import registry
from mammobench.core.engine.results import Results
from mammobench.core.engine.settings import Settings
from mammobench.core.errors import InputError
from mammobench.core.memory import remembered
from mammobench.core.plots.across import critical_differences, dataset_map, heat_map_key
from mammobench.core.report.across import across_to_html
from mammobench.core.stats.metrics import METRICS
from mammobench.core.workspace import workspace
from mammobench.pages.widgets import keys, show
from mammobench.pages.widgets.live import Request, results_of
from mammobench.pages.widgets.source import Entry, all_sources
from mammobench.pages.widgets.visitor import runner

from .tabs import config_button

LEADING, MOST_DATASETS = 12, 20
_across, _narrowed = remembered(across), remembered(narrowed)


def show_across(request: Request, results: Results, metric: str) -> None:
    entries, is_table = all_sources(), results.cohort.kind == "table"
    chosen = st.multiselect(
        "Other datasets",
        list(entries),
        key=keys.ACROSS,
        max_selections=MOST_DATASETS,
        placeholder="The tables that come with mammobench" if is_table else "Choose datasets",
        help="The sidebar's methods and splits run on each. From five in all, the ranks are tested.",
        **keys.KEPT,
    ) or [table.label for table in registry.shipped().values() if is_table]
    others = {label: entries[label] for label in chosen if label != st.session_state[keys.DATASET]}
    several = (results, *_results_on(others, request.settings))
    if len(several) < 2:
        st.info("Choose at least one other dataset, to see whether the same methods lead there.")
        return
    if len({ranked_by(each) for each in several}) > 1 and metric == ranked_by(results):  # none was chosen
        metric = st.selectbox(
            "Rank all by",
            list(METRICS),
            list(METRICS).index(common_metric(several)),
            lambda name: METRICS[name].label,
            key=keys.ACROSS_METRIC,
            help="On their own, these datasets are ranked by different metrics. AUC suits them all.",
            width=260,
            **keys.KEPT,
        )
    found = _across(several, metric)
    said, unfinished = words.across_headline(found), any(each.pending for each in several)
    show.say(Headline("So far: " * unfinished + said.answer, said.lead), words.BEHIND)
    _show_charts(found)
    lines = [*words.across_remarks(found), *words.datasets_in_words(found)]
    st.caption("\n".join(f"- {show.plain(line)}" for line in lines))
    _show_exports(found, several)


def _results_on(others: dict[str, Entry], settings: Settings) -> list[Results]:
    """A dataset that cannot meet the request is left out, with the reason."""
    found, place = [], st.container(gap=None)  # so that it takes no room once all have finished
    for number, (label, entry) in enumerate(others.items()):
        with place.container(gap=None):
            heading = st.empty()
            try:
                source = entry.open()
                if isinstance(source, Results):
                    source = _narrowed(source, next(iter(source.splits)), frozenset(settings.methods))
                slot = f"{keys.WATCH_ACROSS} {number}"
                found.append(results_of(Request(source, settings.without_columns()), slot=slot))
            except InputError as error:
                st.warning(show.plain(f"{label} is left out. {error}"), icon=":material/info:")
            else:
                if found[-1].pending:
                    heading.caption(show.plain(label))
    return found


def _show_charts(found: Across) -> None:
    count, most = len(found.methods), None
    if count > LEADING:
        help_ = f"Otherwise the charts show the {LEADING} with the best mean ranks."
        is_all = st.toggle(f"Show all {count} methods", key=keys.ACROSS_ALL, help=help_, **keys.KEPT)
        most = None if is_all else LEADING
    show.chart(dataset_map(found, most), found.table, "across-datasets", heat_map_key(found, "**bold**"))
    if found.friedman:
        ranks = found.ranks.assign(critical_difference=found.friedman.critical_difference)
        show.chart(critical_differences(found, most), ranks, "critical-difference", words.CRITICAL)


def _show_exports(found: Across, several: Sequence[Results]) -> None:
    finish = partial(workspace().finish, visitor=runner())
    with st.container(horizontal=True):
        st.download_button(
            "Report",
            lambda: across_to_html(found, found.metric, finish=finish),
            "report.html",
            "text/html",
            key="download report across",
            on_click="ignore",
            icon=":material/description:",
            help="One HTML file that opens offline, with this view and then each dataset's own report.",
        )
        show.csv_button(
            "All leaderboards",
            lambda: of_each(several, lambda each: [leaderboard(each, found.metric)]),
            "leaderboards",
            help="A row for each dataset and combination.",
        )
        config_button(several, found.metric)
