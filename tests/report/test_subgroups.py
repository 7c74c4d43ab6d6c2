import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from mammobench.core.analysis.compare.exports import score_table
from mammobench.core.analysis.compare.leaderboard import leaderboard
from mammobench.core.analysis.compare.subgroups import columns_of, grouping, subgroup_headline, subgroup_table
from mammobench.core.api import load
from mammobench.core.data.second_file import with_second
from mammobench.core.errors import InputError
from mammobench.core.plots.comparison import forest
from tests.report.cohorts import two_hospitals, written

FIRST, SECOND = two_hospitals()


def split_by(results, by):
    return subgroup_table(results, leaderboard(results), grouping(results.cohort, by))


def test_each_band_has_the_metrics_of_its_own_scores(run_here, tmp_path):
    results = run_here(
        load(written(FIRST, tmp_path / "a.csv")), reducers="none", classifiers=["lda", "knn"], repeats=2
    )
    table, scores = split_by(results, "age:65,50"), score_table(results)
    assert list(table["subgroup"][:4]) == ["All cases", "under 50", "50 to under 65", "65 or more"]
    age = FIRST["age"].to_numpy()[scores["case"]]
    for name, rows in table.groupby("classifier"):
        own, row = scores[(scores["classifier"] == name) & (age >= 50) & (age < 65)], rows.iloc[2]
        aucs = [
            roc_auc_score(p["truth"], p["score"]) for _, p in own.groupby("split") if p["truth"].nunique() > 1
        ]
        assert row["cases"] == 2 * row["patients"] == own["case"].nunique()
        assert row["accuracy"] == pytest.approx((own["truth"] == own["predicted"]).mean())
        assert row["auc"] == pytest.approx(np.mean(aucs))
        assert rows["tp"].iloc[1:].sum() == rows["tp"].iloc[0]
        whole = leaderboard(results).set_index("classifier").loc[name]
        assert rows["auc_low"].iloc[0] == whole["auc_low"]
    quartiles = grouping(results.cohort, "texture")
    assert np.bincount(quartiles.codes) == pytest.approx([40] * 4, abs=6)
    assert (grouping(results.cohort, quartiles.spelled).codes == quartiles.codes).all()


def test_small_and_one_class_subgroups_are_empty_with_a_reason(run_here, tmp_path):
    second = SECOND.assign(ward=SECOND["diagnosis"].map({"malignant": "<b>east", "benign": ""}))
    dataset = with_second(load(written(FIRST, tmp_path / "a.csv")), written(second, tmp_path / "b.csv"))
    results = run_here(dataset, reducers="none", classifiers="lda")
    assert columns_of(dataset) == ["site", "density", "size", "age", "texture"]
    assert grouping(dataset, "density").labels == ["dense", "fatty", "mixed"]
    sites = split_by(results, "site")
    north = sites.set_index("subgroup").loc["north"]
    assert north[["accuracy", "auc", "accuracy_low"]].isna().all()
    assert north["note"] == "Only 4 patients; a subgroup needs 10."
    assert subgroup_headline(sites, "auc").answer.startswith("Fewer than two subgroups")
    wards = split_by(results, "ward")
    assert list(wards["subgroup"]) == ["All cases", "<b>east", "(missing)"]
    assert wards["sensitivity"].iloc[1] == wards["sensitivity"].iloc[0]
    assert wards[["specificity", "auc"]].iloc[1].isna().all()
    assert "Specificity is empty: no case without the disease" in wards["note"].iloc[1]
    layout = forest(wards, "auc").to_dict()["layout"]
    assert layout["yaxis"]["ticktext"][1].startswith("&lt;b&gt;east")
    assert layout["yaxis2"]["ticktext"][1] == "no test set held both classes"


def test_a_row_number_is_the_last_column_offered(tmp_path):
    dataset = load(written(FIRST.reset_index(), tmp_path / "a.csv"))
    assert columns_of(dataset) == ["density", "size", "age", "texture", "index"]


@pytest.mark.parametrize(("by", "spelled"), [("3:60", "age:60"), ("5", "density"), ("Density", "density")])
def test_a_column_is_named_as_in_the_other_options(by, spelled, tmp_path):
    first = load(written(FIRST, tmp_path / "a.csv"))
    assert grouping(first, by).spelled == spelled
    assert grouping(with_second(first, written(SECOND, tmp_path / "b.csv")), by).spelled == spelled


@pytest.mark.parametrize(("by", "message"), [("density:3", "holds words"), ("age:old", "at numbers")])
def test_bad_cuts_are_refused(by, message, tmp_path):
    with pytest.raises(InputError, match=message):
        grouping(load(written(FIRST, tmp_path / "a.csv")), by)


def test_a_left_out_column_with_thousands_is_cut_as_numbers(tmp_path):
    mass = np.resize([600, 950, 1200, 2400], len(FIRST))
    file = written(FIRST.assign(mass=[f"{each:,}" for each in mass]), tmp_path / "a.csv")
    found = grouping(load(file, drop=["mass"]), "mass:1000")
    assert found.labels == ["under 1000", "1000 or more"]
    assert (found.codes == (mass >= 1000)).all()
