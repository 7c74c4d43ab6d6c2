"""What a report says of the data. A report is passed on, so it holds no patient id and no case's values.

The reader's notes and the checks' summaries quote cells, ids and file names, and no search could tell those
from the words around them. So none of that text is printed. All that is said here is made of headings,
counts and a check's fixed advice.
"""

from dataclasses import dataclass

from mammobench.core.analysis.compare.headline import case_noun
from mammobench.core.data.checks import Concern
from mammobench.core.data.dataset import Cohort, Dataset
from mammobench.core.data.second_file import findings_of
from mammobench.core.words import plural, quoted, some

MOST_COLUMNS = 1000


@dataclass(frozen=True)
class Check:
    found: str
    advice: str


def checks(cohort: Cohort) -> list[Check] | None:
    """None for a saved comparison, which lacks the data."""
    findings = findings_of(cohort)
    return None if findings is None else [Check(_found(each, cohort), each.advice) for each in findings]


def _found(concern: Concern, cohort: Cohort) -> str:
    extent = [plural(len(concern.cases), case_noun(cohort))] * bool(concern.cases)
    extent += [some(map(quoted, concern.columns))] * bool(concern.columns)
    name = concern.check.replace("_", " ").capitalize()
    return f"{name}: {'; '.join(extent)}." if extent else f"{name}."


def reading(cohort: Cohort) -> list[str]:
    """The part that each column plays, but for the predictors."""
    if not isinstance(cohort, Dataset):
        return []
    roles = {"target": "The outcome is the column", "group": "Patients are told apart by the column"}
    named = {option: cohort.options.get(option) for option in roles}
    sentences = [
        f"{roles[option]} {quoted(name)}." for option, name in named.items() if name in cohort.headings
    ]
    if cohort.categories:
        names = (quoted(cohort.feature_names[place]) for place in cohort.categories)
        sentences.append(f"Read as categories: {some(names, MOST_COLUMNS)}.")
    if cohort.left_out:
        columns = (f"{quoted(name)} ({why})" for name, why in cohort.left_out.items())
        sentences.append(f"Left out: {some(columns, MOST_COLUMNS)}.")
    if cohort.notes:
        sentences.append(
            f"The terminal and the dashboard show {plural(len(cohort.notes), 'note')} on what was assumed or "
            "left out. Notes can quote cells, file names and ids, so they are not printed here."
        )
    return sentences
