"""Gets a request's results for a page: at once if stored, else as they finish, with progress and Cancel."""

import logging
import time
from typing import NamedTuple

import streamlit as st

from mammobench.core.data.dataset import Dataset
from mammobench.core.engine.combinations import Combination
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.results import Outcome, Results
from mammobench.core.engine.settings import Settings
from mammobench.core.words import plural
from mammobench.core.workspace import Watch, workspace

from . import keys
from .show import plain

PATIENCE_SECONDS = 0.4  # work that ends sooner is drawn once, whole
REDRAW_SECONDS = 1.2
# When work ends, one last tick of `_progress` may be on its way. Streamlit rightly drops it, but logs that.
logging.getLogger("streamlit.runtime.app_session").addFilter(
    lambda record: "does not exist anymore" not in str(record.msg)
)


class Request(NamedTuple):
    """What a page asks for: settings on a dataset, or saved results."""

    source: Dataset | Results
    settings: Settings


def results_of(request: Request, prefetch: bool = False, slot: str = keys.WATCH) -> Results:
    """All that is known now. With `prefetch`, the sliders' next stops are computed while the server is idle.

    A page that waits for several requests at once gives each its own `slot` in the session's state.
    """
    source, settings = request
    if isinstance(source, Results):
        return source
    results = _results(plan := workspace().plan(source, settings), slot)
    if prefetch and workspace().finished(plan):
        workspace().prefetch(source, settings)
    return results


def plan_of(request: Request) -> Plan:
    assert isinstance(request.source, Dataset)
    return workspace().plan(request.source, request.settings)


def closer_look(request: Request, combination: Combination) -> Outcome:
    """The combination refitted on its first split, with what it learned among the fit's diagnostics."""
    return _results(workspace().closer_look(plan_of(request), combination), keys.WATCH_REFIT).outcomes[0]


def _results(plan: Plan, slot: str) -> Results:
    with st.container():  # always there, so that what follows keeps its place and is not drawn anew
        if (results := workspace().finished(plan)) is None:
            return _follow(plan, slot)
    _release(slot, unless=plan)
    return results


def _release(slot: str, unless: Plan) -> None:
    watch = st.session_state.get(slot)
    if watch and watch.plan is not unless:
        workspace().leave(st.session_state.pop(slot))


def _follow(plan: Plan, slot: str) -> Results:
    watch = st.session_state.get(slot)
    if not watch or watch.plan is not plan or (watch.job.cancelled and not watch.stopped):
        watch = workspace().watch(plan)
        _release(slot, unless=plan)  # only now, so that work common to both goes on
        st.session_state[slot] = watch
        watch.job.wait(PATIENCE_SECONDS)
    has_ended, units_left = watch.job.wait(0), watch.job.units_left
    results = workspace().so_far(watch)
    if not has_ended:
        _progress(watch, slot, time.monotonic(), units_left)
    elif results.pending:
        _offer_run(watch, results.pending, slot)
    return results


def _offer_run(watch: Watch, pending: int, slot: str) -> None:
    def run() -> None:
        st.session_state[slot] = workspace().start(watch.plan)

    with st.container(border=True, horizontal=True, wrap=False, vertical_alignment="center"):
        label = f"Run ({duration(workspace().manager.estimate(watch.plan))})"
        st.button(label, f"run {slot}", type="primary", icon=":material/play_arrow:", on_click=run)
        stopped = "Cancelled; what had finished is kept. " if watch.stopped else ""
        st.markdown(f"{stopped}{plural(pending, 'combination')} to go. A run goes on if you close this tab.")


@st.fragment(run_every=0.4)
def _progress(watch: Watch, slot: str, drawn_at: float, drawn_units_left: int) -> None:
    job = watch.job
    is_due = time.monotonic() - drawn_at > REDRAW_SECONDS and job.units_left != drawn_units_left
    if job.wait(0) or is_due:
        st.rerun()
    total = job.plan.n_fits
    words = " · ".join([f"{total - job.units_left:,} of {total:,} fits", *workspace().manager.activity(job)])
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.progress(1 - job.units_left / total, plain(words))
        st.button(
            "Cancel", f"cancel {slot}", icon=":material/stop:", on_click=workspace().stop, args=(watch,)
        )


def duration(seconds: float) -> str:
    """As rough as the estimate is."""
    if seconds < 90:
        return f"about {max(5, 5 * round(seconds / 5))} s"
    return f"about {seconds / 60:.0f} min" if seconds < 5400 else f"about {seconds / 3600:.0f} h"
