"""The view across datasets: its ranks, the methods that some lack, its metric and its words."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mammobench.core.analysis.compare.across import across
from mammobench.core.analysis.compare.across_words import across_headline, across_remarks, side_by_side
from mammobench.core.data.dataset import Dataset
from mammobench.core.engine.combinations import Combination
from mammobench.core.engine.results import Elsewhere, Fit, Outcome, Results
from mammobench.core.engine.settings import Settings
from mammobench.core.engine.splits import Protocol
from mammobench.core.engine.stored_splits import splits_of
from mammobench.core.errors import InputError
from mammobench.core.methods.spec import Choice
from mammobench.core.plots.across import critical_differences, dataset_map

FOLDS = Protocol("kfold", folds=5)


def planted(seed, share=0.5, count=None, **skills):
    """Results in which each classifier's scores lie this many standard deviations apart for the classes."""
    random = np.random.default_rng(seed)
    truth = (random.random(300) < share).astype(np.int8)
    about = {"kind": "table", "positive": "malignant", "negative": "benign", "truth": truth}
    data = Dataset(name=f"site{seed}", label=f"Site {seed}", features=random.random((300, 2)), **about)
    splits, outcomes = splits_of(data, FOLDS, 0, True, "impute"), []
    for name, skill in skills.items():
        row = Combination(FOLDS, Choice("pca" if count else "none"), count, Choice(name))
        scores = stats.norm.cdf((skill or 0) * (truth - 0.5) + random.normal(size=300))
        facts = {"train_counts": [1, 1, 1, 1], "train_auc": 0.5, "seconds": 0.0, "n_inputs": 2}
        fits = tuple(
            Fit(scores=scores[each.test], predicted=scores[each.test] > 0.5, **facts) for each in splits
        )
        outcomes.append(
            Outcome(row, "failed", "It broke.") if skill is None else Outcome(row, "ok", fits=fits)
        )
    return Results(data, Settings(), {FOLDS: splits}, tuple(outcomes))


@pytest.fixture(scope="module")
def five():
    return across([planted(seed, knn=0.5, lda=1.5, logistic=3.5) for seed in range(5)])


def test_a_method_that_always_leads_is_found_and_tested(five):
    assert five.ranks[["method", "mean_rank", "times_behind"]].to_numpy().tolist() == [
        ["Logistic regression", 1, 0],
        ["LDA", 2, 5],
        ["kNN", 3, 5],
    ]
    values = five.table.dropna(subset="rank").pivot(index="method", columns="dataset", values="value")
    assert five.friedman.p_value == pytest.approx(stats.friedmanchisquare(*values.to_numpy()).pvalue)
    said = across_headline(five)
    assert said.answer == (
        "Logistic regression has the best mean rank across the 5 datasets, "
        "and it alone is never shown to be behind."
    )
    assert "(χ² = 10.0 on 2 degrees of freedom, p = 0.007), and 1 method is behind the first" in said.lead
    assert across_remarks(five) == []


def test_the_figures_hold_the_tables_numbers(five):
    first = dataset_map(five).data[0]
    expected = five.table.query("dataset == 'site0' and classifier != 'majority'")["value"]
    assert [row[0] for row in first.z[1:]] == expected.tolist()
    points = critical_differences(five, 2).data[0]
    assert (list(points.x), points.error_x.value) == ([1, 2], pytest.approx(2.343 * (2 / 5) ** 0.5 / 2, 1e-3))


def test_a_method_that_one_dataset_lacks_is_shown_but_moves_no_rank():
    found = across(
        [
            planted(0, lda=1, knn=3, logistic=2),
            planted(1, lda=1, knn=None, logistic=2),
            planted(2, lda=1, logistic=2),
        ]
    )
    assert found.ranks.set_index("method")["mean_rank"].to_dict() == {"Logistic regression": 1, "LDA": 2}
    assert found.friedman is None
    assert across_remarks(found) == ["Not ranked, for want of a value on Site 1 and Site 2: kNN."]
    assert side_by_side(found).loc["kNN"].tolist()[1:] == ["–", "–", "", ""]
    assert "every method is shown to be behind on at least one" in across_headline(found).answer
    assert len(dataset_map(found).layout.yaxis.ticktext) == 4


def test_a_reference_stays_in_view_but_is_not_ranked_and_a_name_may_repeat():
    def with_row(results, **about):
        first = results.outcomes[0]
        source = Elsewhere("mine", explanation="", **about)
        row = replace(first, combination=replace(first.combination, classifier=source))
        return replace(results, outcomes=(*results.outcomes, row))

    one, other = planted(0, lda=3, knn=1), planted(1, lda=3, knn=1)
    found = across([with_row(one, label="Grade", competes=False), with_row(other, label="LDA")])
    assert found.methods == ["LDA", "kNN", "LDA (2)"]
    assert found.ranks["mean_rank"].tolist() == [1, 2]
    assert side_by_side(found, 1).index.tolist() == ["Baseline", "Grade", "LDA"]
    assert across_remarks(found)[-1] == "A reference is shown, but not ranked."


def test_nothing_is_ranked_without_two_methods_in_common():
    found = across([planted(0, lda=1), planted(1, knn=1)])
    assert across_headline(found).answer == "No method has a value for accuracy on all 2 datasets."
    assert dataset_map(found).layout.yaxis.ticktext == ("Baseline", "LDA", "kNN")
    with pytest.raises(InputError, match="at least two"):
        across([planted(0, lda=1)])


def test_a_rare_class_anywhere_makes_all_rank_by_auc_and_lower_can_be_better():
    several = [planted(0, lda=1, knn=3), planted(1, share=0.1, lda=1, knn=3)]
    found = across(several)
    assert (found.metric, across(several[:1] * 2).metric) == ("auc", "accuracy")
    assert "Here all are ranked by AUC." in across_remarks(found)[0]
    assert across(several, "brier").ranks["method"].tolist() == ["kNN", "LDA"]


def test_noise_is_not_called_a_lead_and_the_same_cases_twice_are_pointed_out():
    noise = planted(3, lda=0, knn=0)
    found = across([noise, replace(noise)])
    assert (
        across_headline(found).answer == "No method can be told from the baseline on any of the 2 datasets."
    )
    assert list(found.results) == ["Site 3 (1)", "Site 3 (2)"]
    assert "the ranks count them twice" in across_remarks(found)[0]
    assert pd.isna(found.table["behind"]).all()


def test_a_count_that_follows_from_a_datasets_width_does_not_part_a_method():
    def methods(*counts):
        return across([planted(seed, count=count, lda=1) for seed, count in enumerate(counts)]).ranks[
            "method"
        ]

    assert (methods(5, 5).tolist(), methods(5, 4).tolist()) == (["PCA (5) + LDA"], ["PCA + LDA"])
