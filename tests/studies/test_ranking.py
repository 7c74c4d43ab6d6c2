from dataclasses import replace

import numpy as np
import pytest

from mammobench.core import api
from mammobench.core.engine.splits import Protocol
from mammobench.core.studies import ranking
from mammobench.core.studies.papers import ddsm

MALIGNANCY = ddsm.TABLES[1]


@pytest.fixture(scope="module")
def results(small_rois):
    return api.run(
        small_rois, jobs=1, reducers="pca", classifiers=["lda", "knn", "random-forest", "logistic"]
    )


def test_folds_gains_and_ranks(results):
    found = ranking.beside(MALIGNANCY, [results], "published").set_index("method")
    (splits,) = results.splits.values()
    truth, fits = results.cohort.truth, results.outcomes[0].fits
    folds = [np.mean(fit.predicted == truth[split.test]) for fit, split in zip(fits, splits, strict=True)]
    row = found.loc["PCA + LDA"]
    assert list(row[ranking.FOLD_COLUMNS["rerun"]]) == pytest.approx(folds)
    assert row["rerun_gain"] == pytest.approx(np.mean(folds) - max(truth.mean(), 1 - truth.mean()))
    assert list(row[ranking.FOLD_COLUMNS["published"]]) == [0.566, 0.561, 0.586, 0.505, 0.528]
    assert found.loc["CNN", "published_rank"] == 1
    assert found.loc["CNN", "published_gain"] == pytest.approx(0.625 - 1115 / 2003)
    assert found["rerun_rank"].idxmin() == found["rerun_mean"].idxmax()
    assert "within_range" not in found


def test_missing_and_failed_rows_say_why(results):
    failed = replace(results.outcomes[0], status="failed", note="Out of memory.", fits=())
    found = ranking.beside(MALIGNANCY, [replace(results, outcomes=(failed, *results.outcomes[1:]))], "today")
    assert ranking.summary(found).answer.startswith("Of the 2 methods with a result, PCA + ")
    found = found.set_index("method")
    assert len(found) == 14
    assert found.loc["PCA + LDA", "note"] == "Out of memory."
    assert found.loc["CNN", "note"] == "No five-fold result for this method."
    assert found.loc[["PCA + LDA", "CNN"]].filter(like="rerun").isna().all(axis=None)


def test_the_papers_settings_are_preferred_and_others_are_named(results):
    usual, knn = results.outcomes[:2]
    other = replace(knn, combination=replace(usual.combination, n_features=3))

    def row(*outcomes):
        return ranking.beside(MALIGNANCY, [replace(results, outcomes=outcomes)], "published").iloc[0]

    assert row(other, usual).equals(row(usual))
    assert row(other)["note"] == "Run with other settings than the paper's."
    five_hold_outs = replace(usual.combination, protocol=Protocol("holdout", test_size=0.3, repeats=5))
    assert row(replace(usual, combination=five_hold_outs))["note"] == "No five-fold result for this method."


def test_a_tie_has_no_leader():
    found = ranking.beside(MALIGNANCY, [], "published").assign(rerun_mean=0.6, rerun_gain=0.1)
    assert ranking.summary(found).answer == "PCA + LDA shares the lead on malignancy with 10 others here."


def test_with_no_rerun_only_the_paper_speaks():
    said = ranking.summary(ranking.beside(MALIGNANCY, [], "published"))
    assert said.answer.startswith("There is no rerun for malignancy yet")
    assert "the paper's best, CNN, gains 6.8 points" in said.answer


def test_the_papers_own_order_correlates_at_one():
    found = ranking.beside(MALIGNANCY, [], "published")
    said = ranking.summary(found.assign(rerun_mean=found["published_mean"] + 0.1, rerun_gain=0.2))
    assert said.answer == "CNN leads on malignancy here as in the paper."
    assert "correlate at 1.00" in said.lead


@pytest.mark.parametrize("table", ddsm.TABLES, ids=lambda table: table.stand_in)
def test_the_saved_comparisons_hold_the_papers_methods_on_grouped_folds(table):
    if not (runs := table.shipped()):
        pytest.skip(f"there is no saved comparison {table.stand_in}")
    (results,) = runs
    assert results.cohort.options["task"] == table.task
    found = ranking.beside(table, [results], "published")
    assert found["rerun_mean"].notna().all(), found["note"].tolist()
    assert set(found["note"]) == {""}
    assert found["rerun_grouped"].all()
