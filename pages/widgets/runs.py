"""The bar at the foot of every page that shows this visitor's runs. With none, there is no bar."""

from urllib.parse import urlencode

import streamlit as st

from mammobench.core.engine.jobs.job import Job
from mammobench.core.engine.jobs.runs import Needing, Run
from mammobench.core.engine.plan import Plan
from mammobench.core.words import plural
from mammobench.core.workspace import workspace

from . import keys
from .show import plain, plain_errors
from .visitor import runner

TICK_SECONDS = 1.0
MOST_ROWS, ROWS_PIXELS = 2, 220  # more rows scroll, so that the page stays in view


def show_runs() -> None:
    """It polls only while something can change by itself. The page, drawn next, marks its runs afresh."""
    runs, place = workspace().runs_of(runner()), st.container()
    if runs:
        with st.bottom if (listed := _listed(runs)) else place:
            polls = any(run.job or run.is_resuming for run in runs)
            st.fragment(_bar, run_every=TICK_SECONDS if polls else None)(_outline(listed))
    st.session_state[keys.ON_SHOW] = {}


def _listed(runs: list[Run]) -> list[Run]:
    return [run for run in runs if run.key not in st.session_state.get(keys.ON_SHOW, {}).values()]


def _outline(runs: list[Run]) -> list[object]:
    return [(run.key, run.state, run.is_resuming) for run in runs]


def _bar(outline: list[object]) -> None:
    if _outline(runs := _listed(workspace().runs_of(runner()))) != outline:
        st.rerun()  # which moves, stops or removes the bar
    if runs:
        with st.container(height=ROWS_PIXELS if len(runs) > MOST_ROWS else "content", border=False):
            for run in runs:
                _row(run)


def _row(run: Run) -> None:
    runs, title = workspace().runs, f"**{plain(run.title)}**"
    with st.container(
        border=True, horizontal=True, wrap=False, vertical_alignment="center", key=f"run {run.key}"
    ):
        if run.job:
            show_progress(run.job, f"{title}  \n")
        elif run.state == "finished":
            st.markdown(f":material/check_circle: {title}  \nFinished.", width="stretch")
        else:
            said = "The server's restart cut it short."
            st.markdown(f":material/pause_circle: {title}  \n{said}", width="stretch")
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
                st.toast(cancelled(runs.cancel(runner(), run.job)), icon=":material/stop:")
            st.rerun()


def show_progress(job: Job, lead: str = "") -> None:
    """`lead` is Markdown."""
    manager, total = workspace().manager, job.plan.n_fits
    place = manager.place(job)
    doing = [f"waiting for a worker, number {place} in the queue"] if place else manager.activity(job)
    words = " · ".join([f"{total - job.units_left:,} of {total:,} fits", *doing])
    st.progress(1 - job.units_left / total, lead + plain(words))


def mark_on_show(slot: str, key: str | None) -> None:
    """The key of the run that the page itself draws in this slot, which the bar leaves out."""
    st.session_state.setdefault(keys.ON_SHOW, {})[slot] = key


def start_run(plan: Plan) -> Job:
    """Its link is this page's address."""
    query = urlencode({key: st.query_params.get_all(key) for key in st.query_params}, doseq=True)
    address = f"./{st.session_state.get(keys.PAGE, '')}?{query}"
    return workspace().runs.start(runner(), plan, address)


def cancelled(needing: Needing) -> str:
    who = [plural(needing.others, "other visitor")] * bool(needing.others)
    who += ["another run of yours"] * bool(needing.own)
    goes_on = f" Some of its fits go on for {' and '.join(who)}." if who else ""
    return f"Cancelled; what had finished is kept.{goes_on}"
