"""What the Compare page says of a second file: what it shares with the first, and its bare scores."""

import streamlit as st

from mammobench.core.analysis.compare.exports import score_parts
from mammobench.core.analysis.compare.gather import gather
from mammobench.core.analysis.compare.headline import counted_noun
from mammobench.core.analysis.compare.second_file import overlap
from mammobench.core.analysis.compare.views import who_is
from mammobench.core.data.second_file import findings_of
from mammobench.core.engine.results import Results
from mammobench.core.words import plural
from mammobench.pages.widgets import show
from mammobench.pages.widgets.board import board, show_problems

PREVIEW_ROWS = 1000


def show_overlap(results: Results) -> None:
    cohort = results.cohort
    if not cohort.second:
        return
    shared = overlap(results)
    if cohort.second.seen:
        st.warning(show.plain(shared), icon=":material/group:")
    lines = [shared] if shared and not cohort.second.seen else []
    lines += [f"{found.summary} {found.advice}" for found in findings_of(cohort) or ()]
    if lines := [*lines, *cohort.notes]:
        with st.expander("How the two files were read and matched"):
            st.markdown("\n".join(f"- {show.plain(line)}" for line in lines))


def show_scores(results: Results) -> None:
    """In the place of the comparison, when the second file has no outcomes."""
    cohort, done = results.cohort, results.finished()
    (protocol,) = results.splits
    scored = gather(results, protocol, []).case
    show.context(cohort)
    show.answer(
        f"{plural(len(done), 'method')} scored {plural(len(scored), counted_noun(cohort))} "
        "of the second file.",
        f"It has no outcomes, so nothing can be judged. A higher score leans towards “{cohort.positive}”. "
        "To see which method to trust, remove the second file and compare them on the first.",
    )
    show_overlap(results)
    table = board(results, "accuracy")
    show_problems(table)
    if not done:
        return
    show.csv_button("Scores", lambda: score_parts(results), "scores", type="primary")
    shown = who_is(cohort, scored[:PREVIEW_ROWS])
    for place, method in table.loc[table["status"] == "ok", "method"].items():
        shown[method] = (
            gather(results, protocol, [results.outcomes[place]], whole=True).scores[0, :PREVIEW_ROWS].round(3)
        )
    st.dataframe(shown, hide_index=True)
    cut = f" These are the first {PREVIEW_ROWS:,} cases; the CSV has all." * (len(scored) > PREVIEW_ROWS)
    st.caption(f"SVMs give margins, which call a case positive above 0; the rest give probabilities.{cut}")
