"""The Compare page's tab on tuning, and the table of each split's choices, which Inspect shows too."""

import streamlit as st

from mammobench.core.analysis.compare import tuning
from mammobench.core.analysis.stats.metrics import METRICS
from mammobench.core.engine.results import Outcome, Results
from mammobench.core.memory import remembered
from mammobench.core.words import spell
from mammobench.pages.widgets import keys, show

TERMS = (
    "**Untuned** is the same method with its default values, on the same splits. Tuning chooses on **inner "
    "folds** of each training part, so each split can choose differently, and a choice can turn out worse "
    "on the test cases. A value on an **edge** is the smallest or the largest that was tried."
)
_table = remembered(tuning.tuning_table)


def show_tuning(results: Results) -> None:
    if (table := _table(results).sort_values("gain", ascending=False, kind="stable")).empty:
        st.info("No finished method has anything to tune. A network tunes only over lists that you give it.")
        return
    show.say(tuning.tuning_headline(table), TERMS)
    label = METRICS[table["metric"].iloc[0]].label
    helps = {
        "Untuned": f"{label} with the default values.",
        "Tuned": f"{label} with the values that each split chose.",
        "Gain (95% interval)": "How much better the tuned method is, on the same patients.",
        "Chosen": "Each value, with the number of splits that chose it.",
        "On an edge": "A better value may lie beyond those that were tried.",
    }
    config = {name: st.column_config.TextColumn(help=help_) for name, help_ in helps.items()}
    height = min(38 + 35 * len(table), 388)
    st.dataframe(tuning.printed(table), column_config=config, hide_index=True, height=height)
    show.csv_button("CSV", lambda: table, "tuning", type="tertiary")
    places = dict(zip(table["method"], table.index, strict=True))
    name = st.selectbox("What each split chose for", sorted(places), key=keys.CHOICES_OF, **keys.KEPT)
    show_choices(results.outcomes[places[name]])


def show_choices(outcome: Outcome) -> None:
    st.dataframe(tuning.choices_by_split(outcome).reset_index(), hide_index=True, width="content")
    lists = [
        f"{tuning.short(name)} {', '.join(map(spell, values))}" for name, values in outcome.combination.space
    ]
    if lists:
        st.caption(show.plain(f"Tried, in the order that wins ties: {'; '.join(lists)}."))
