"""The Inspect page's two main controls: which method, and at what threshold."""

import streamlit as st

from mammobench.core.analysis.compare.leaderboard import finished_rows
from mammobench.core.analysis.inspect.subject import Subject
from mammobench.core.engine.results import Results
from mammobench.core.memory import remembered
from mammobench.pages.widgets import keys, show
from mammobench.pages.widgets.board import board, method_choices, show_problems

_QUESTION = "What does one method get wrong, and what did it learn?"


def choose_subject(results: Results) -> Subject | None:
    """Or None, once the page says why there is nothing to inspect yet."""
    table, choices = board(results, "accuracy"), method_choices(results)
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.markdown(
            "**Method**", width="content", help="Any combination of the sidebar's reducers and classifiers."
        )
        name = st.selectbox(
            "Method",
            list(choices),
            None,
            key=keys.INSPECTED,
            placeholder="The most accurate (or choose another)",
            label_visibility="collapsed",
            **keys.KEPT,
        )
    rows = table.loc[[choices[name]]] if name else table
    if not (done := finished_rows(rows)).empty:
        return _subject(results, done.index[0], done["method"].iloc[0])
    if (rows["status"] == "pending").any():
        show.answer(_QUESTION, "The answer appears once the method has run on every split.")
    else:
        show.answer(
            _QUESTION, "There is no result to inspect. Choose another method, here or in the sidebar."
        )
        show_problems(rows)
    return None


@remembered
def _subject(results: Results, place: int, label: str) -> Subject:
    return Subject(results, results.outcomes[place], label)


def choose_threshold(subject: Subject) -> float | None:
    """None stands for the thresholds of the leaderboard, where the sidebar has set or aimed them."""
    is_set = subject.results.settings.threshold is not None
    if subject.has_own_thresholds if subject.outcome.elsewhere else is_set:
        help_ = "Turn this off to try other thresholds, the same one in every split."
        if st.toggle(
            "Use the leaderboard's threshold", True, key=keys.OWN_THRESHOLD, help=help_, **keys.KEPT
        ):
            st.caption(_own_thresholds(subject))
            return None
    stops, positive = subject.thresholds.tolist(), show.plain(subject.cohort.positive)
    if subject.gives_probabilities:
        key, label = keys.THRESHOLD, f"Threshold: flag a case when its probability of {positive} is above"
        help_ = "The usual threshold is 0.5."
    elif subject.has_own_scale:
        key = f"{keys.SCORE_PREFIX}{stops[0]:g}_{subject.usual_threshold:g}_{stops[-1]:g}"  # one a scale
        label = f"Threshold: flag a case as {positive} when its score is above"
        help_ = (
            f"It starts {'at the cut' if subject.outcome.decides else 'in the middle, as there is no cut'}."
        )
    else:
        key, label = keys.MARGIN, f"Threshold: flag a case as {positive} when its margin is above"
        help_ = (
            "A margin says how far a case lies from the boundary of its own split's model. "
            "The usual threshold is 0, and this moves every split by the same amount from there."
        )
    help_ += (
        " Lower finds more of the disease, with more false alarms. A threshold chosen by looking at these "
        "cases flatters the method: **Set sensitivity** gives the fair figure."
    )
    value = st.slider(
        label,
        stops[0],
        stops[-1],
        subject.usual_threshold,
        subject.step,
        "%g",
        key=key,
        help=help_,
        **keys.KEPT,
    )
    return round(value, 9)  # a score of exactly 0.6 must not fall on either side by the browser's rounding


def _own_thresholds(subject: Subject) -> str:
    low, high = (f"{end(subject.outcome.thresholds):.3g}".replace("-", "−") for end in (min, max))
    if low == high:
        return f"A case is flagged when its score is above {low}."
    if subject.outcome.elsewhere:
        return "A case is flagged as it was where its score was made."
    return (
        f"Each split chose its own on its training cases, from {low} to {high}. The charts mark their median."
    )
