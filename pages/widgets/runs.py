"""The bar at the foot of every page that shows this visitor's runs. With none, there is no bar."""

import time
from urllib.parse import urlencode

import streamlit as st

from mammobench.core.engine.jobs.job import Job
from mammobench.core.engine.jobs.runs import Needing, Run
from mammobench.core.engine.plan import Plan
from mammobench.core.words import plural
from mammobench.core.workspace import workspace

from . import keys
from .show import plain, plain_errors
from .visitor import visitor

TICK_SECONDS = 1.0
ON_SHOW_SECONDS = 2.0  # since the page last drew a run's progress itself


def show_runs() -> None:
    """It polls only while something can change by itself."""
    if runs := workspace().runs_of(visitor()):
        with st.bottom:
            st.fragment(_bar, run_every=TICK_SECONDS if _is_live(runs) else None)(_is_live(runs))


def _is_live(runs: list[Run]) -> bool:
    return any(run.job or run.is_resuming for run in runs)


def _bar(polls: bool) -> None:
    runs = workspace().runs_of(visitor())
    if not runs or _is_live(runs) != polls:
        st.rerun()
    for run in runs:
        page, when = st.session_state.get(keys.ON_SHOW, {}).get(run.key, (None, 0))
        if page != st.session_state.get(keys.PAGE, "") or time.monotonic() - when > ON_SHOW_SECONDS:
            _row(run)


def _row(run: Run) -> None:
    runs, title = workspace().runs, f"**{plain(run.title)}**"
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"run {run.key}"):
        if run.job:
            show_progress(run.job, f"{title} · ")
        elif run.state == "finished":
            st.markdown(f":material/check_circle: {title} · Finished.", width="stretch")
        else:
            said = "The server's restart cut it short; what had finished is kept."
            st.markdown(f":material/pause_circle: {title} · {said}", width="stretch")
        # A new tab is a new session, so the controls here keep their places.
        if run.state == "cut short":
            st.link_button(
                "Go on",
                run.address,
                key=f"resume {run.key}",
                on_click=runs.resume,
                args=(run,),
                type="primary",
                icon=":material/play_arrow:",
                help="Opens its page in a new tab, and fits the rest.",
            )
        else:
            st.link_button("Open", run.address, icon=":material/open_in_new:", help="Its page, in a new tab.")
        if not run.job:
            st.button("Dismiss", f"dismiss {run.key}", on_click=runs.dismiss, args=(run,))
        elif st.button("Cancel", f"cancel {run.key}", icon=":material/stop:"):
            with plain_errors():
                st.toast(cancelled(runs.cancel(visitor(), run.job)), icon=":material/stop:")
            st.rerun()


def show_progress(job: Job, lead: str = "") -> None:
    """`lead` is Markdown."""
    manager, total = workspace().manager, job.plan.n_fits
    place = manager.place(job)
    doing = [f"waiting for a worker, number {place} in the queue"] if place else manager.activity(job)
    words = " · ".join([f"{total - job.units_left:,} of {total:,} fits", *doing])
    st.progress(1 - job.units_left / total, lead + plain(words))


def mark_on_show(key: str) -> None:
    """The page itself is drawing the run with this key, so the bar leaves it out."""
    st.session_state.setdefault(keys.ON_SHOW, {})[key] = st.session_state.get(keys.PAGE, ""), time.monotonic()


def start_run(plan: Plan) -> Job:
    """Its link is this page's address."""
    query = urlencode({key: st.query_params.get_all(key) for key in st.query_params}, doseq=True)
    address = f"./{st.session_state.get(keys.PAGE, '')}?{query}"
    return workspace().runs.start(visitor(), plan, address)


def cancelled(needing: Needing) -> str:
    who = [plural(needing.others, "other visitor")] * bool(needing.others)
    who += ["another run of yours"] * bool(needing.own)
    goes_on = f" Some of its fits go on for {' and '.join(who)}." if who else ""
    return f"Cancelled; what had finished is kept.{goes_on}"
