"""The lessons. Each is one `@lesson` below: a question, one control, one chart and one takeaway."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.analysis.inspect import prevalence
from mammobench.core.engine.results import Results
from mammobench.core.errors import InputError
from mammobench.core.plots import lessons as plots
from mammobench.core.plots.thresholds import thousand_women
from mammobench.core.stats.metrics import METRICS
from mammobench.core.studies.lessons import leaks, readings
from mammobench.core.studies.spec import Part
from mammobench.core.studies.spread import is_complete
from mammobench.pages.widgets import keys

from .studies.parts import computed


@dataclass(frozen=True)
class Shown:
    said: Headline
    figure: go.Figure
    table: pd.DataFrame
    caption: str


@dataclass(frozen=True, kw_only=True)
class Lesson:
    title: str
    question: str
    terms: str
    in_class: str  # how to run it
    takeaway: str
    run: Callable[[], Shown | None]  # draws the control in the sidebar; None while models are being fitted


LESSONS: dict[str, Lesson] = {}  # by number and title, in the order of this file


def lesson(**words: str) -> Callable[[Callable[[], Shown | None]], Lesson]:
    return lambda run: LESSONS.setdefault(f"{len(LESSONS) + 1}: {words['title']}", Lesson(run=run, **words))


def _terms(*metrics: str) -> str:
    return "\n\n".join(f"**{METRICS[name].label}.** {METRICS[name].help}" for name in metrics)


def _fitted(part: Part, practice: str = "published") -> Results | None:
    results = computed(part, practice, practice)
    for outcome in results.outcomes:
        if outcome.status == "failed":
            raise InputError(outcome.note)
    return results if is_complete(results) else None


@lesson(
    title="Accuracy misleads",
    question="Can a test be mostly right, and find no cancer at all?",
    terms=_terms(*readings.RATES),
    takeaway="Accuracy rewards the common answer. Read it beside the baseline and the sensitivity.",
    in_class="Ask whether the class would trust these accuracies, then point to the sensitivity. Add a"
    " second cluster to see a test that works.",
)
def _accuracy() -> Shown | None:
    help_ = "K-Means groups the cases without their diagnoses. The SVM is told only each case's group."
    clusters = st.sidebar.slider(
        "Clusters", 1, readings.MOST_CLUSTERS, 1, key=keys.CLUSTERS, help=help_, **keys.KEPT
    )
    if not (results := _fitted(readings.clustered(clusters))):
        return None
    table, said = readings.blind_spots(results)
    caption = (
        "Left: worked out from the study's **published** class counts. Right: fitted here, on five folds."
    )
    return Shown(said, plots.blind_spots(table), table, caption)


@lesson(
    title="Selecting before splitting",
    question="Can random numbers predict cancer?",
    terms="**Feature selection** keeps the columns that follow the outcome best. A **leak** is any way "
    f"in which the test cases help to build the model.\n\n{_terms('accuracy')}",
    takeaway="Choosing features is part of training. Do it inside each split, without the test cases.",
    in_class="Start at 10 features, and move right. The data never holds any information, yet one "
    "score climbs.",
)
def _selection() -> Shown:
    help_ = "The more there are, the more of them follow the outcome by chance."
    features = st.sidebar.select_slider(
        "Random features to choose from", leaks.NOISE_FEATURES, key=keys.NOISE, help=help_, **keys.KEPT
    )
    table, said = leaks.noise(features)
    caption = f"Each dot is one of {leaks.DRAWS} tables of fresh random numbers, and each bar their mean."
    return Shown(said, plots.wrong_and_right(table), table, caption)


@lesson(
    title="Splitting images, not patients",
    question="Does the model recognise the disease, or the patient?",
    terms="Each **fold** is tested once, by a model trained on the others. Folds drawn by image put one "
    f"patient on both sides.\n\n{_terms('accuracy')}",
    takeaway="Keep a patient's images on one side of the split: the next patient will be a new one.",
    in_class="Start at one image a patient, where both ways agree. Add a second, and ask what the "
    "model has learned.",
)
def _patients() -> Shown:
    help_ = "A patient's images show the same tissue and mass, a little turned and shifted."
    views = st.sidebar.slider(
        "Images of each patient", 1, leaks.MOST_VIEWS, 1, key=keys.VIEWS, help=help_, **keys.KEPT
    )
    table, said = leaks.shared_patients(views)
    caption = (
        f"**Synthetic.** Each dot is one of {leaks.SHUFFLES} shuffles, and each bar their mean. "
        "These views are more alike than real ones."
    )
    return Shown(said, plots.wrong_and_right(table), table, caption)


@lesson(
    title="The seed lottery",
    question="Would the best method still win on another shuffle?",
    terms=f"A **seed** fixes a random shuffle, and so which cases are tested.\n\n{_terms('accuracy')}",
    takeaway="One split cannot rank close methods. Repeat it, and report the range.",
    in_class="Start at two shuffles, and ask which method the class would publish. Then add shuffles "
    "one by one.",
)
def _lottery() -> Shown | None:
    most, help_ = readings.MOST_SHUFFLES, "Each shuffle holds out another 30% of the cases."
    shuffles = st.sidebar.slider("Shuffles", 1, most, 2, key=keys.SHUFFLES, help=help_, **keys.KEPT)
    if not (results := _fitted(readings.SHUFFLED)):
        return None
    table, said = readings.lottery(results, shuffles)
    caption = "Accuracy, in per cent, on the Wisconsin diagnostic table. ★ wins; tinted cells tie for first."
    return Shown(said, plots.lottery(table), table, caption)


@lesson(
    title="Scaling",
    question="Xu and Xu found LinearSVC the worst of five models. Was it the model's fault?",
    terms="**Test error** is the share of held-out cases called wrongly. A **solver** searches for a "
    "model's weights, and **converges** when they stop changing. Here areas run into the thousands, and "
    "other features stay below one. As in their day, the forest has ten trees.",
    takeaway="A model that did not converge has had no fair test. Scale, and read the warnings.",
    in_class="Ask the class to rank the three models. Then scale the features, and ask again.",
)
def _scaling() -> Shown | None:
    help_ = "Gives each feature the same spread, as measured on the training part."
    scale = st.sidebar.toggle("Scale the features", key=keys.LESSON_SCALE, help=help_, **keys.KEPT)
    # Both are fitted, so that the axis holds still and the switch answers at once.
    unscaled = _fitted(readings.SCALING)
    if not (unscaled and (scaled := _fitted(readings.SCALING, "today"))):
        return None
    table, said = readings.errors(scaled if scale else unscaled)
    reach = readings.errors(unscaled)[0]["test_error"].max()
    caption = (
        f"Each mark is one of {readings.SCALING_SPLITS} splits of the Wisconsin diagnostic table, and each "
        "bar their mean. **×** is a solver that did not converge."
    )
    return Shown(said, plots.errors(table, reach), table, caption)


@lesson(
    title="Screening prevalence",
    question=f"A test finds {readings.SENSITIVITY:.0%} of cancers and clears {readings.SPECIFICITY:.0%} "
    "of healthy women. If it flags you, do you have cancer?",
    terms=_terms("sensitivity", "specificity", "ppv", "npv"),
    takeaway="The rarer the disease, the likelier it is that an alarm is false, even from a good test.",
    in_class="Start at 40%, near the Wisconsin tables. Move left to screening's 0.5%, and count the "
    "false alarms.",
)
def _screening() -> Shown:
    stops = {f"{100 * each:g}%": each for each in prevalence.PREVALENCES if each <= 0.5}
    chosen = st.sidebar.select_slider(
        "Prevalence: the share of women with cancer",
        list(stops),
        "40%",
        key=keys.LESSON_PREVALENCE,
        help="Screening finds a few cancers in a thousand women. The Wisconsin tables hold over a third.",
        **keys.KEPT,
    )
    screening = prevalence.Screening(readings.SENSITIVITY, readings.SPECIFICITY, stops[chosen])
    table = prevalence.women_table(screening)
    caption = (
        "Each mark is one woman; PPV and NPV come from the counts before rounding. The rates are assumed."
    )
    chart = thousand_women(table).update_layout(height=plots.HEIGHT)
    return Shown(prevalence.in_words(screening), chart, table, caption)


@lesson(
    title="Tuning on the test folds",
    question="If you try enough settings, will one of them work?",
    terms="**Tuning** tries several settings and keeps the best. **Nested** tuning judges them on **inner "
    f"folds** of each training part, and only then tests the winner.\n\n{_terms('accuracy')}",
    takeaway="Choosing settings is part of training. Choose on inner folds, and test the choice once.",
    in_class="Start at one setting, where both ways agree. Move right, and ask which score the class "
    "would get on new patients.",
)
def _tuning() -> Shown:
    help_ = "The more you try, the luckier the luckiest of them is."
    settings = st.sidebar.select_slider(
        "Settings to choose from", leaks.SETTINGS, key=keys.SETTINGS_TRIED, help=help_, **keys.KEPT
    )
    table, said = leaks.tuning(settings)
    caption = (
        f"Each dot is one of {leaks.TUNING_DRAWS} tables of fresh random numbers, and each bar their mean."
    )
    return Shown(said, plots.wrong_and_right(table), table, caption)
