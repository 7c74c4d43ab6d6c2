from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mammobench.core.studies import figures, verdicts
from mammobench.core.studies.papers import jamal, xu
from mammobench.core.studies.shipped import shipped
from mammobench.core.studies.spec import PRACTICES


def tables_of(study, practice):
    return {table: verdicts.beside(table, shipped(study, table.part, practice)) for table in study.tables}


def test_one_cluster_finds_no_cancer_and_jamals_other_figures_hold():
    found = tables_of(jamal.STUDY, "published")
    rows = pd.concat(found.values())
    assert set(rows["splits"]) == {100}
    one = rows[rows["row"] == "1 cluster"].set_index("metric")[["rerun_low", "rerun_high"]]
    assert (one.loc["sensitivity"] == 0).all(axis=None)
    assert (one.loc["specificity"] == 1).all(axis=None)
    assert rows.loc[rows["row"] != "1 cluster", "within_range"].all()
    said = verdicts.summary(found)
    assert said.answer == "106 of the 108 published figures lie within our range over 100 splits."
    assert said.lead == "Outside it: accuracy for 1 cluster in Table 1; accuracy for 1 cluster in Table 2."


def test_xus_test_errors_come_back_and_scaling_rescues_linear_svc():
    for table, rows in tables_of(xu.STUDY, "published").items():
        for row in rows[rows["metric"] == "test_error"].itertuples():
            assert abs(row.rerun_mean - row.published) < (
                0.03 if row.classifier == "linear-svc" else 0.015
            ), table.name
    today = pd.concat(tables_of(xu.STUDY, "today").values())
    assert today.query("metric == 'test_error' and classifier == 'linear-svc'")["rerun_mean"].max() < 0.04


def test_the_range_is_the_central_95_per_cent_of_the_splits():
    table = xu.STUDY.tables[0]
    results = shipped(xu.STUDY, table.part, "published")
    (splits,) = results.splits.values()
    fits = results.outcomes[0].fits
    errors = [
        np.mean(fit.predicted != results.cohort.truth[split.test])
        for fit, split in zip(fits, splits, strict=True)
    ]
    row = verdicts.beside(table, results).query("classifier == 'logistic' and metric == 'test_error'").iloc[0]
    assert list(row[["rerun_mean", "rerun_low", "rerun_high"]]) == pytest.approx(
        [np.mean(errors), *np.percentile(errors, [2.5, 97.5])]
    )


@pytest.mark.parametrize(("printed", "within"), [(0.650, True), (0.649, False), (0.651, False)])
def test_a_verdict_allows_for_rounding_and_no_more(printed, within):
    table = jamal.STUDY.tables[0]  # whose first accuracy is 147 / 226 = 0.65044 on every split
    table = replace(table, printed=(replace(table.printed[0], value=printed),))
    assert (
        verdicts.beside(table, shipped(jamal.STUDY, table.part, "published"))["within_range"].item() == within
    )


def test_published_numbers_never_fill_in_for_a_missing_rerun():
    table = xu.STUDY.tables[0]
    results = shipped(xu.STUDY, table.part, "published")
    pending = [replace(each, status="pending", note="", fits=()) for each in results.outcomes]
    rows = verdicts.beside(table, replace(results, outcomes=tuple(pending)))
    assert rows["published"].notna().all()
    assert set(verdicts.readable(rows)["Note"]) == {"Not computed yet."}
    assert rows.filter(regex="rerun|within").isna().all(axis=None)
    assert verdicts.summary({table: rows}).answer == "Do the published results hold?"
    rows = verdicts.beside(table, replace(results, outcomes=(results.outcomes[0], *pending[1:])))
    assert verdicts.summary({table: rows}).answer.startswith("So far: All 2 ")


def test_claims_are_judged_on_the_rerun():
    def verdict(practice, words):
        table = figures.claim_table(
            xu.STUDY.figures, {part: shipped(xu.STUDY, part, practice) for part in xu.STUDY.parts}
        )
        return table.loc[table["published_claim"].str.contains(words), "verdict"].item()

    assert verdict("published", "Many principal") == "Does not hold"
    assert verdict("today", "Many principal") == "Holds"
    assert verdict("published", "seven features") == "Holds in part"
    assert verdict("published", "97.8%") == "Holds in part"  # on one split in 40, and not on average
    assert verdict("published", "far better") == "Does not hold"


@pytest.mark.parametrize("practice", PRACTICES)
@pytest.mark.parametrize("study", [jamal.STUDY, xu.STUDY], ids=lambda study: study.name)
def test_no_verdict_contradicts_the_digits_beside_it(study, practice):
    shown = pd.concat(map(verdicts.readable, tables_of(study, practice).values()))
    assert "Note" not in shown
    for published, ends, verdict in shown[["Published", "Our range", "Verdict"]].to_numpy():
        low, high = map(float, ends.replace("%", "").split(" to "))
        assert (low <= float(published[:-1]) <= high) == (verdict == "Within"), (published, ends)
