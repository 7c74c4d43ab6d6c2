import numpy as np
import pytest
from scipy.stats import bootstrap, mannwhitneyu

from mammobench.core.stats.resampling import MOST_UNITS, PatientBootstrap
from tests.analysis.examples import from_scores, with_errors


@pytest.mark.parametrize("cases", [500, 10 * MOST_UNITS + 7])
def test_accuracy_spreads_binomially_even_in_bundles_of_a_sorted_file(cases):
    resampled = PatientBootstrap(with_errors(cases, range(cases // 5)), "accuracy")
    assert resampled.in_bag.std() == pytest.approx((0.2 * 0.8 / cases) ** 0.5, rel=0.08)


def test_the_first_order_auc_spreads_as_the_exact_one():
    rng = np.random.default_rng(0)
    truth = np.arange(150) < 50
    scores = rng.normal(size=150) + truth
    exact = bootstrap(
        (scores[truth], scores[~truth]),
        lambda sick, well, axis: mannwhitneyu(sick, well, axis=axis).statistic / (50 * 100),
        n_resamples=2000,
        method="percentile",
        rng=rng,
    )
    spread = PatientBootstrap(from_scores(truth, scores), "auc").in_bag.std()
    assert spread == pytest.approx(exact.standard_error, rel=0.08)
