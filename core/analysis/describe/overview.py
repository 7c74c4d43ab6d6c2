"""The answer to "what is in this dataset?", in plain sentences, and the cases that a check concerns."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.headline import Headline, diseased, named_patients
from mammobench.core.analysis.compare.views import who_is
from mammobench.core.data.checks import Concern
from mammobench.core.data.dataset import Cohort, Dataset
from mammobench.core.words import plural

from .columns import judged_file

_ABOUT_TWINS = ("duplicates", "conflicting_labels")


def overview(cohort: Cohort, findings: Sequence[Concern]) -> Headline:
    truth = cohort.truth[(file := judged_file(cohort)).cases]
    sick, cases = int(truth.sum()), len(truth)
    held = plural(cases, "ROI" if cohort.kind == "images" else "case")
    if 0 < (count := named_patients(cohort, file.cases)) < cases:
        held += f" of {plural(count, 'patient')}"
    if isinstance(cohort, Dataset) and cohort.kind == "table":
        held += f", with {plural(len(cohort.feature_names), 'feature')} each"
    commoner = cohort.positive if 2 * sick > cases else cohort.negative
    lead = [
        f"Always answering “{commoner}” would be right {max(sick, cases - sick) / cases:.1%} of the time."
    ]
    if not isinstance(cohort, Dataset):
        lead.append("A saved comparison holds outcomes and patients, but no measurements or images.")
    else:
        if gaps := int(cohort.incomplete.sum()):
            lead.append(f"{plural(gaps, 'case has', 'cases have')} a missing value.")
        lead.append(findings[0].summary if findings else "The data checks found nothing.")
        if findings:
            lead.append("See Checks" + (f" for {len(findings) - 1} more." if findings[1:] else "."))
    it = file.label if len(cohort.files) > 1 else "It"
    return Headline(
        f"{it} holds {held}; {sick:,} ({sick / cases:.1%}) are {diseased(cohort)}.", " ".join(lead)
    )


def about_patients(cohort: Cohort, table: pd.DataFrame) -> Headline:
    """Of a `patient_table`."""
    if cohort.groups is None:
        return Headline(
            "No patient ids are known, so each case counts as a patient of her own.",
            "If a woman has several cases, she can be both trained on and tested, which flatters a method.",
        )
    if not cohort.has_repeated_patients:
        return Headline("Every patient has one case.", "So nobody can be both trained on and tested.")
    several, mixed = table.loc[table["cases_each"] > 1, "patients"].sum(), table["with_both_classes"].sum()
    return Headline(
        f"Of {plural(table['patients'].sum(), 'patient')}, {plural(several, 'has', 'have')} several cases.",
        "All of a patient's cases stay on one side of every split. "
        + (f"{plural(mixed, 'patient has', 'patients have')} cases of both classes." if mixed else ""),
    )


def finding_cases(dataset: Dataset, finding: Concern) -> pd.DataFrame:
    """The cases concerned, indexed by their place. Identical ones come together, as one numbered set."""
    cases = np.array(finding.cases)
    sets: dict[str, np.ndarray] = {}
    if finding.check in _ABOUT_TWINS:
        twins = dataset.first_twins
        cases = np.flatnonzero(np.isin(twins, twins[cases]))
        cases = cases[np.argsort(twins[cases], kind="stable")]
        sets["Set"] = np.unique(twins[cases], return_inverse=True)[1] + 1
    classes = np.array([dataset.negative, dataset.positive])
    table = pd.DataFrame(sets | who_is(dataset, cases) | {"Class": classes[dataset.truth[cases]]}, cases)
    return table if dataset.groups is None else table.astype({"Patient": str})
