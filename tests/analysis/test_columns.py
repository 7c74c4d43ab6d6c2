import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from mammobench.core.analysis.describe import columns
from mammobench.core.analysis.describe.columns import MOST_COLUMNS, correlations, pairs
from mammobench.core.data.dataset import Dataset
from mammobench.core.data.wisconsin import wbc, wdbc

NAN = np.nan


def table(features, truth, **more):
    features = np.array(features, float)
    names = tuple(f"x{place}" for place in range(features.shape[1]))
    facts = {"name": "t", "label": "t", "kind": "table", "positive": "ill", "negative": "well"}
    return Dataset(**facts, truth=np.array(truth, np.int8), features=features, feature_names=names, **more)


def test_each_columns_auc_is_scikit_learns_over_the_cases_with_a_value():
    dataset = wbc()
    found = columns.column_table(dataset).set_index("column")
    for name, values in zip(dataset.feature_names, dataset.features.T, strict=True):
        known = ~np.isnan(values)
        assert found.loc[name, "auc"] == pytest.approx(roc_auc_score(dataset.truth[known], values[known]))
        assert found.loc[name, "missing"] == (~known).sum()


def test_histograms_hold_every_case_even_with_an_outlier():
    values = np.r_[np.linspace(0, 1, 999), 1e9]
    found = columns.distributions(table(values[:, None], np.arange(1000) % 10 == 0), ["x0"])
    assert found.groupby("class")["cases"].sum().to_dict() == {"ill": 100, "well": 900}
    assert found.groupby("class")["share"].sum().tolist() == pytest.approx([1, 1])
    assert found["to"].max() < 1


def test_categories_are_in_natural_order_with_their_gaps():
    dataset = table([[0], [1], [1], [NAN]], [1, 0, 0, 1], categories={0: ("10-14", "5-9")})
    ill = columns.distributions(dataset, ["x0"]).query("truth == 1")
    assert list(zip(ill["value"], ill["cases"], strict=True)) == [("5-9", 0), ("10-14", 1), ("gap", 1)]
    assert columns.column_table(dataset)["auc"].tolist() == [1]


def test_empty_and_constant_columns_have_no_correlation_and_raise_nothing():
    dataset = table([[NAN, 1, 0], [NAN, 1, 1], [NAN, 1, 2]], [0, 1, 1])
    assert columns.column_table(dataset)["auc"].tolist() == pytest.approx([1, 0.5, NAN], nan_ok=True)
    assert columns.distributions(dataset, dataset.feature_names)["cases"].sum() == 9
    assert pairs(correlations(dataset)).empty


def test_correlations_are_numpys():
    dataset = wdbc()
    names = list(dataset.feature_names)
    assert correlations(dataset).loc[names, names].to_numpy() == pytest.approx(
        np.corrcoef(dataset.features.T)
    )


def test_a_wide_table_keeps_the_columns_that_separate():
    truth, features = np.arange(60) % 2, np.random.default_rng(0).normal(size=(60, 5000))
    features[:, 4321] += 5 * truth
    found = correlations(table(features, truth))
    assert found.shape == (MOST_COLUMNS, MOST_COLUMNS)
    assert "x4321" in found
