"""The published figures are typed in by hand, so their own arithmetic checks them, and the errata too."""

import numpy as np
import pytest

from mammobench.core.engine.spaces import spaces
from mammobench.core.errors import InputError
from mammobench.core.studies.catalogue import STUDIES, study
from mammobench.core.studies.papers import ddsm, jamal, xu


def fits_whole_cases(row, cases, decimals):
    """The counts of cancers in a test set of this size with which all three rates can occur."""

    def near(top, bottom, metric):
        return abs(top / bottom - row[metric]) <= 0.51 * 10**-decimals

    found = []
    for sick in range(round(0.25 * cases), round(0.45 * cases)):
        tp, tn = round(row["sensitivity"] * sick), round(row["specificity"] * (cases - sick))
        if (
            near(tp, sick, "sensitivity")
            and near(tn, cases - sick, "specificity")
            and near(tp + tn, cases, "accuracy")
        ):
            found.append(sick)
    return found


def test_jamals_rows_fit_683_cases_once_swapped_back_except_those_in_the_errata():
    misfits = []
    for table in jamal.STUDY.tables:
        for name in dict.fromkeys(each.row for each in table.printed):
            cells = [each for each in table.printed if each.row == name]
            share = cells[0].test_size
            if cells[0].reducer == "pca" and share == 0.33:
                share = 0.3
            row = {each.metric: each.value for each in cells}
            if not fits_whole_cases(row, int(np.ceil(share * 683)), table.decimals):
                misfits.append((table.name, name))
    assert misfits == [
        ("Table 4", "70–30 split"),
        ("Table 4", "80–20 split"),
        ("Table 5", "3 components"),
        ("Table 5", "4 components"),
        ("Table 7", "67–33 split"),
    ]


def test_no_count_of_171_cases_gives_xus_headline():
    assert xu.BEST_ACCURACY not in np.round(np.arange(172) / 171, 3)


def test_the_ddsm_folds_give_the_printed_averages_except_those_in_the_errata():
    misfits = {
        (table.name, method): round(np.mean(row[:5]), 1)
        for table in ddsm.TABLES
        for method, row in zip(ddsm.LINEUP.methods, table.rows, strict=True)
        if abs(np.mean(row[:5]) - row[5]) > 0.1
    }
    assert misfits == {
        ("Table 2", ("nmf", "lda")): 88.2,
        ("Table 2", ("nmf", "random-forest")): 83.8,
        ("Table 2", ("stda", "knn")): 84.2,
    }


def test_the_ddsm_baselines():
    abnormality, malignancy = ddsm.TABLES
    assert (round(abnormality.baseline, 3), round(malignancy.baseline, 3)) == (0.821, 0.557)
    assert sum(row[5] < 100 * malignancy.baseline for row in malignancy.rows) == 6


@pytest.mark.parametrize("practice", ["published", "today"])
def test_the_ddsm_parts_are_exactly_its_methods_at_the_papers_settings(small_rois, practice):
    experiments = [part.experiment(practice) for part in ddsm.LINEUP.parts(small_rois, practice)]
    found = {
        (each.reducer.name, each.classifier.name): each
        for one in experiments
        for each in [space.row for space in spaces(one, 999)]
    }
    assert set(found) == set(ddsm.LINEUP.under(practice))
    assert {each.settings.groups for each in experiments} == {practice == "today"}
    assert found["pca", "knn"].params["pca.variance"] == 0.9
    assert found["pca", "knn"].params["knn.neighbours"] == 5
    assert (found["nmf", "lda"].n_features, found["stda", "lda"].n_features) == (30, 10)


def test_an_unknown_study_names_the_known():
    with pytest.raises(InputError, match=", ".join(STUDIES)):
        study("jamal")
