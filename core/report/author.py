"""What a paper on a prediction model must say, and no program can know."""

from mammobench.core.data.dataset import Dataset
from mammobench.core.engine.results import Results


def to_add(results: Results) -> dict[str, str]:
    """By topic, in the order of a paper."""
    cohort, first = results.cohort, next(iter(results.splits))
    has_reference = any(not outcome.competes for outcome in results.outcomes)
    may_have_gaps = bool(cohort.incomplete.any()) if isinstance(cohort, Dataset) else cohort.kind == "table"
    predictors = (
        "How and when each was measured, its unit, what its codes mean, and why it was a candidate."
        if cohort.kind == "table"
        else "How the images were acquired, and who chose and cut the regions."
    )
    patients = " Whether one patient can have several cases, since no column names her." * (
        cohort.groups is None
    )
    topics = {
        "Purpose": "The clinical question, who would use the model, and at what point of care.",
        "Source": "The study's design, setting and centres, and the dates of its first and last cases.",
        "Participants": "Who was eligible, any treatment, and who was left out before the data was read."
        + patients,
        "Outcome": f"How and when “{cohort.positive}” was established, and whether its assessors were "
        "blind to the predictors.",
        "Predictors": f"{predictors} Whether all of it was known before the outcome, and blind to it.",
        "Reference": "Who gave it, with what experience and knowledge, and whether it decided which cases "
        "had their outcome verified." * has_reference,
        "Sample size": "How it was arrived at, and why it is enough.",
        "Missing values": "Why they are missing." * may_have_gaps,
        "Choices": "Which methods, metric and threshold were fixed beforehand, and what else was tried on "
        "these data. This report knows of one run.",
        "Fairness": "The groups in which performance must hold, such as by age, ethnicity or breast density.",
        "Other settings": "How the test cases differ from the training cases in place, time and eligibility."
        if first.is_given
        else "Whether the model was tested on data from elsewhere. Nothing in this report is such a test.",
        "Limitations": "What the results do not show, and what must come before any clinical use.",
        "Declarations": "Ethical approval and consent; the protocol and registration; funding and "
        "conflicts of interest; where the data and code are; and how patients and the public were involved.",
    }
    return {topic: words for topic, words in topics.items() if words}
