"""The Inspect page's tabs that need only the held-out scores."""

import pandas as pd
import streamlit as st

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.analysis.inspect import prevalence, probabilities, set_sensitivity, thresholds
from mammobench.core.analysis.inspect.subject import Subject
from mammobench.core.data.dataset import Dataset
from mammobench.core.engine.repeating import script
from mammobench.core.engine.results import scorer_of
from mammobench.core.plots import thresholds as plots
from mammobench.core.plots.thresholds import predictive_curves, thousand_women
from mammobench.pages.widgets import address, keys, show
from mammobench.pages.widgets.live import Request, plan_of
from mammobench.pages.widgets.show import say


def _has_both_classes(subject: Subject) -> bool:
    if not subject.has_both_classes:
        st.info("Only one class was tested. Test more patients, or use folds.")
    return subject.has_both_classes


def _has_probabilities(subject: Subject, what: str) -> bool:
    if subject.has_own_scale:
        st.info(show.plain(f"The scores of {subject.label} are not probabilities, so it has no {what}."))
    elif not subject.gives_probabilities:
        label = scorer_of(subject.combination).label
        st.info(
            f"{label} gives margins, which say how far a case lies from the boundary but not how likely "
            f"the disease is. So it has no {what}. Choose a method that gives probabilities, "
            "such as logistic regression."
        )
    return subject.gives_probabilities and _has_both_classes(subject)


@address.fragment
def show_women(subject: Subject, point: pd.Series) -> None:
    if not _has_both_classes(subject):
        return
    own = float(subject.held_out.truth.mean())
    stops = {f"{100 * each:.3g}%": each for each in sorted({*prevalence.PREVALENCES, own})}
    top = st.container()
    chosen = st.select_slider(
        f"Prevalence: the share of women with the disease (in this dataset, {100 * own:.3g}%)",
        list(stops),
        f"{100 * prevalence.SCREENING_PREVALENCE:.3g}%",
        key=keys.PREVALENCE,
        help="Screening finds cancer in a few women in a thousand. Datasets of biopsies hold far more.",
        **keys.KEPT,
    )
    screening = prevalence.Screening(point["sensitivity"], point["specificity"], stops[chosen])
    with top:
        say(
            prevalence.in_words(screening),
            "**PPV** and **NPV** are the positive and negative predictive values: how far a flag, or an "
            "all-clear, can be trusted. They are exact; the women are rounded.",
        )
    women = prevalence.women_table(screening).assign(**subject.about)
    caption = (
        "This supposes that the sensitivity and specificity above hold for other women, "
        "which a dataset of lesions already under suspicion cannot show."
    )
    show.chart(thousand_women(women), women, "thousand-women", caption)
    if st.toggle("PPV and NPV at every prevalence", key=keys.PREDICTIVE_CURVES, **keys.KEPT):
        values = prevalence.predictive_values(
            screening.sensitivity, screening.specificity, list(stops.values())
        )
        caption = "The rarer the disease, the more of the flags are false."
        figure = predictive_curves(values, screening.prevalence)
        show.chart(figure, values.assign(**subject.about), "predictive-values", caption)


@address.fragment
def show_set_sensitivity(subject: Subject) -> None:
    if not set_sensitivity.can_pick(subject.held_out):
        st.info("This needs two tested patients with the disease, and one without. Test more, or use folds.")
        return
    top = st.container()
    target = st.slider(
        "Sensitivity to aim for",
        int(set_sensitivity.TARGETS[0]),
        int(set_sensitivity.TARGETS[-1]),
        value=95,
        format="%d%%",
        key=keys.TARGET,
        help="The share of cases with the disease that must be found. It sets its own threshold.",
        **keys.KEPT,
    )
    with top:
        say(
            set_sensitivity.in_words(subject, target),
            "**Specificity** is the share of cases without the disease that are cleared.",
        )
    table = set_sensitivity.trade_off(subject)
    caption = (
        f"The patients are dealt into {set_sensitivity.PARTS} parts, and each part is judged at a threshold "
        "picked on the others. So the sensitivity reached can fall short, as it would on new patients."
    )
    show.chart(plots.trade_off(subject, table, target), table, "set-sensitivity", caption)


def show_precision(subject: Subject, point: pd.Series) -> None:
    if not _has_both_classes(subject):
        return
    say(
        thresholds.precision_in_words(subject, point),
        "**Precision** (PPV) is the share of flagged cases that have the disease, and **recall** "
        "(sensitivity) the share of the disease that is found. **Average precision** is the curve's area.",
    )
    caption = "All splits pooled. Unlike the ROC curve, this one sinks where the disease is rarer."
    table = thresholds.path(subject).assign(**subject.about)
    show.chart(plots.precision_recall(subject, point), table, "precision-recall", caption)


def show_calibration(subject: Subject) -> None:
    if not _has_probabilities(subject, "calibration curve"):
        return
    say(
        probabilities.calibration_in_words(subject),
        "A method is **calibrated** if, of the cases it gives 30%, about 30% have the disease. "
        "The **Brier score** is the mean squared gap between probability and outcome.",
    )
    table = probabilities.calibration(subject)
    caption = (
        "A point for each tenth of the scale, sized by its patients, with a 95% interval. "
        "Below the diagonal, the method overstates the risk."
    )
    show.chart(plots.calibration(subject, table), table, "calibration", caption)


def show_benefit(subject: Subject, threshold: float) -> None:
    if not _has_probabilities(subject, "decision curve"):
        return
    say(
        Headline(
            probabilities.benefit_in_words(subject),
            "A threshold says what a false alarm costs: acting at 10% accepts nine for each case found.",
        ),
        "**Net benefit** is the cases found, less the false alarms at that cost, for each case tested. "
        "A **decision curve** shows it at every threshold; higher is better.",
    )
    table = probabilities.net_benefit(subject)
    caption = f"The decision curve at this dataset's prevalence, {subject.held_out.truth.mean():.1%}."
    show.chart(plots.decision_curve(subject, table, threshold), table, "decision-curve", caption)


def show_script(request: Request, subject: Subject) -> None:
    dataset, combination = request.source, subject.combination
    if reason := script.why_no_script(subject.cohort.kind, combination):
        st.info(f"{reason} The Compare page's Export tab has the command that repeats the comparison.")
        return
    if not isinstance(dataset, Dataset):
        st.info("A script needs the data, which a saved comparison does not hold. Import it, then choose it.")
        return
    if subject.cohort.unit:
        st.info(show.plain("A script judges each case by itself. Set `unit=` back to see it."))
        return
    source, needs_file = script.script(plan_of(request), combination), script.needs_data_file(dataset)
    where = (
        f"Save it beside {script.DATA_FILE}, and run it with Python." if needs_file else "Run it with Python."
    )
    say(
        Headline(
            "This script gives the leaderboard's numbers without mammobench.",
            f"{where} It uses the leaderboard's threshold, wherever the slider stands.",
        ),
        "It draws the same splits, and fits and chooses on the training part only. "
        "Other versions of the libraries can move the last digits.",
    )
    with st.container(horizontal=True):
        st.download_button(
            "script.py", source, "script.py", "text/x-python", on_click="ignore", icon=":material/download:"
        )
        if needs_file:
            name = script.DATA_FILE.removesuffix(".csv")
            help_ = "The table as it was read, with numbers in place of the patients' ids."
            show.csv_button(
                script.DATA_FILE,
                lambda: script.data_table(dataset, request.settings.split_by),
                name,
                help=help_,
            )
    st.code(source, "python")
